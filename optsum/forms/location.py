"""Facility location whose entries are worked out when they are needed."""

import copy
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from optsum.forms.arrays import as_items
from optsum.forms.base import Form
from optsum.forms.facilities import Facilities
from optsum.forms.model import Model, check_size
from optsum.forms.separable import Separable
from optsum.forms.shapes import MAX
from optsum.forms.tiles import Tiles
from optsum.jit.kernel import Floats

_MOST_STORED = 1 << 25  # entries; up to this, the kernel and the integer program get the whole matrix
_BATCH = 64


class TiledLocation(Form):
    """`constant` plus the weighted sum over columns of the best chosen entry, or 0 where none is positive."""

    monotone = submodular = True

    def __init__(self, tiles: Tiles, weights: Floats, constant: float = 0.0) -> None:
        self.tiles, self.weights, self.constant = tiles, weights, constant
        self.n, self.size = tiles.n, tiles.n * tiles.width

    def value(self, selected: Iterable[int]) -> float:
        return self.constant + float(self.weights @ self.facilities.kth_best(as_items(selected, self.n), 1))

    @cached_property
    def facilities(self) -> Facilities:
        blank = sparse.csr_array((self.n, self.tiles.width))
        return Facilities(Separable(blank, MAX, self.weights, constant=self.constant), [self.tiles])

    @cached_property
    def _stored(self) -> Separable | None:
        if self.size > _MOST_STORED:
            return None
        entries = self.tiles.entries(np.arange(self.n))
        return Separable(np.maximum(entries, 0, out=entries), MAX, self.weights, constant=self.constant)

    @property
    def separable(self) -> Separable | None:
        return self._stored and self._stored.separable

    @property
    def kernel(self) -> Any:
        return self._stored.kernel if self._stored else _BatchKernel(self.tiles, self.weights)

    def start(self) -> Floats:
        best = np.zeros(self.tiles.width)
        return best if self._stored else np.concatenate([best, np.full(self.n, np.inf), np.zeros(self.n)])

    def formulate(self, model: Model, weight: float = 1.0) -> None:
        if self._stored is None:
            check_size(np.inf)
        else:
            self._stored.formulate(model, weight)

    def _gain_over(self, rows: sparse.csr_array) -> Form:
        tiles = copy.copy(self.tiles)
        tiles.offsets = tiles.offsets - rows.toarray().max(axis=0, initial=0)
        return TiledLocation(tiles, self.weights)


class _BatchKernel:
    """The state is each column's best entry, each item's last known gain, and whether that gain is current.

    One gain alone would wait on memory, so the largest stale gains, which lazy greedy asks for next,
    are renewed with it.
    """

    def __init__(self, tiles: Tiles, weights: Floats) -> None:
        self.tiles, self.weights = tiles, weights

    def _parts(self, state: Floats) -> tuple[Floats, Floats, Floats]:
        width, n = self.tiles.width, self.tiles.n
        return state[:width], state[width : width + n], state[width + n :]

    def gain(self, state: Floats, item: int) -> float:
        best, gains, current = self._parts(state)
        if not current[item]:
            stale = np.flatnonzero(current == 0)
            batch = np.append(stale[np.argsort(-gains[stale], kind="stable")[: _BATCH - 1]], item)
            levels = best + self.tiles.error  # a copy of a chosen item must gain nothing
            gains[batch], current[batch] = self.tiles.excess(levels, self.weights, batch), 1.0
        return gains[item]

    def add(self, state: Floats, item: int) -> None:
        best, _, current = self._parts(state)
        np.maximum(best, self.tiles.entries(np.array([item]))[0], out=best)
        current[:] = 0.0
