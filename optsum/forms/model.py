"""The neutral integer program that every back end receives."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from optsum.errors import NotApplicable
from optsum.jit import clock
from optsum.jit.kernel import Floats, Ints

# WHOLE variables are continuous, but take whole values at an optimum once the binaries are fixed.
# A REAL variable has a positive profit, and each row that it is in caps it by binaries alone.
BINARY, WHOLE, REAL = range(3)
MOST_ENTRIES = 5e6  # no larger program is built


def check_size(entries: float) -> None:
    if entries > MOST_ENTRIES:
        raise NotApplicable(f"the integer program would have over {MOST_ENTRIES:,.0f} entries")


def check_deadline(deadline: float) -> None:
    if clock.now() >= deadline:
        raise TimeoutError


class Program(NamedTuple):
    """Maximize profits @ z subject to matrix @ z <= limits and 0 <= z <= upper."""

    profits: Floats
    upper: Floats
    kinds: Ints
    matrix: sparse.csr_array
    limits: Floats


class Model:
    """A program under construction. Its first n variables say which items are chosen.

    Where the objective is not linear the program overestimates it, and each of `refiners` adds
    the rows that make it exact at a given set. Adding rows after the `deadline` raises TimeoutError.
    """

    def __init__(self, n: int, deadline: float = math.inf) -> None:
        self.n, self.deadline = n, deadline
        self.constant = 0.0
        self.profits, self.upper = np.zeros(n), np.ones(n)
        self.kinds = np.full(n, BINARY)
        self.refiners: list[Callable[[list[int]], None]] = []
        self._blocks: list[sparse.csr_array] = []
        self._limits: list[Floats] = []

    def variables(self, profits: ArrayLike, kind: ArrayLike = WHOLE, upper: ArrayLike = 1.0) -> Ints:
        """Add one variable for each profit and return their indices."""
        first, shape = len(self.profits), np.shape(profits)
        self.profits = np.append(self.profits, profits)
        self.upper = np.append(self.upper, np.broadcast_to(upper, shape))
        self.kinds = np.append(self.kinds, np.broadcast_to(kind, shape))
        return np.arange(first, len(self.profits))

    def rows(self, limits: ArrayLike, *terms: tuple[Any, Any, Any]) -> None:
        """Add rows `sum of terms <= limits`; a term is (row, variable, coefficient), broadcast."""
        check_deadline(self.deadline)
        bounds = np.atleast_1d(np.asarray(limits, dtype=float))
        row, variable, coefficient = (
            np.concatenate([part.ravel() for part in parts])
            for parts in zip(*(np.broadcast_arrays(*term) for term in terms))
        )
        entries = (coefficient.astype(float), (row.astype(int), variable.astype(int)))
        self._blocks.append(sparse.csr_array(entries, shape=(len(bounds), len(self.profits))))
        self._limits.append(bounds)

    def forbid(self, selected: list[int]) -> None:
        """Cut off exactly this set of items."""
        self.rows(len(selected) - 1, (0, np.arange(self.n), -1.0), (0, selected, 2.0))

    def program(self) -> Program:
        for block in self._blocks:
            block.resize((block.shape[0], len(self.profits)))
        matrix = sparse.vstack(self._blocks, format="csr")
        matrix.eliminate_zeros()
        matrix.sort_indices()
        self._blocks = [matrix]  # so that a round of cuts stacks only its own
        return Program(self.profits, self.upper, self.kinds, matrix, np.concatenate(self._limits))
