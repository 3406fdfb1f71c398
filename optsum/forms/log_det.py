"""The log-determinant of the chosen items' similarities, with incremental Cholesky gains."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from optsum.errors import InputError
from optsum.forms.base import Form
from optsum.forms.gram import add_products, as_dense, definite, products, symmetric
from optsum.jit.kernel import Floats, frozen

_MOST_FACTOR_ENTRIES = 2**28  # 2 GB, of which only the rows in use are ever touched
_LARGEST = 1e9  # beyond this the identity drowns in the rounding of the similarities


class LogDetKernel(NamedTuple):
    """The state is each item's residual, the number of items chosen, and those items in order.

    The Cholesky rows would make states costly to copy, so all states share `factor`. Its rows belong to
    the items in `owners`, and are redone from where a state's items part from those. Greedy and
    depth-first search never need that.
    """

    matrix: Floats
    stored: bool
    factor: Floats
    owners: Floats

    def gain(self, state: Floats, item: int) -> float:
        return math.log1p(state[item])

    def add(self, state: Floats, item: int) -> None:
        matrix, stored, factor, owners = self
        n = len(matrix)
        size = int(state[n])
        if size == len(factor):
            raise InputError("the Cholesky factor of so many chosen items would take over 2 GB")
        state[n], state[n + 1 + size] = size + 1, item
        for level in range(size + 1):
            pivot, row = int(state[n + 1 + level]), factor[level]
            if owners[level] == pivot:
                continue
            owners[level], owners[level + 1] = pivot, -1
            for other in range(n):
                row[other] = 0.0
            add_products(matrix, stored, pivot, row)
            for earlier in range(level):
                above = factor[earlier]
                share = above[pivot]
                for other in range(n):
                    row[other] -= share * above[other]
            scale = 1 / math.sqrt(1 + row[pivot])
            for other in range(n):
                row[other] *= scale
        row = factor[size]
        for other in range(n):
            state[other] -= row[other] * row[other]


class LogDet(Form):
    """log det(I + K_S). Submodular, and monotone if `similarity` K is positive semidefinite.

    Give K, or `vectors` whose inner products it holds; those need no check and no n x n matrix.
    Checking K can take cubic time; `check=False` vouches that it is symmetric and positive semidefinite.
    """

    def __init__(self, similarity: Any = None, *, vectors: Any = None, check: bool = True) -> None:
        if (similarity is None) == (vectors is None):
            raise InputError("LogDet takes either a similarity matrix or vectors=")
        if vectors is None:
            given = as_dense(similarity, "similarity")
            trusted = not check and given.shape[0] == given.shape[1]
            self.matrix = np.ascontiguousarray(given if trusted else symmetric(given, "similarity"), float)
            self.stored = True
        else:
            self.matrix, self.stored = products(as_dense(vectors, "vectors").astype(np.float64, copy=False))
        self.n = len(self.matrix)
        self.diagonal = self.matrix.diagonal() if self.stored else np.einsum("ij,ij->i", *[self.matrix] * 2)
        largest = self.diagonal.max(initial=0)
        if not largest <= _LARGEST:
            raise InputError(f"an item's similarity to itself is {largest:g}; scale it below {_LARGEST:g}")
        self._monotone = True
        if vectors is None and check:
            rounding = min(self.n * float(np.finfo(given.dtype).eps) * largest, 1e-4)
            self._monotone = definite(self.matrix, max(rounding, 1e-9 * min(largest, 1), 1e-300))
        if not self._monotone and not definite(self.matrix, 1 - 1e-6):
            raise InputError(
                "similarity has an eigenvalue of -1 or less, so its log-determinant is undefined"
            )

    def value(self, selected: Iterable[int]) -> float:
        items = sorted(set(selected))
        inner = (
            self.matrix[np.ix_(items, items)] if self.stored else self.matrix[items] @ self.matrix[items].T
        )
        return float(np.linalg.slogdet(np.eye(len(items)) + inner)[1])

    @property
    def kernel(self) -> LogDetKernel:
        """A new one each time, since it holds the working rows of one run."""
        rows = min(self.n, _MOST_FACTOR_ENTRIES // max(self.n, 1))
        return LogDetKernel(
            frozen(self.matrix), self.stored, np.empty((rows, self.n)), np.full(rows + 1, -1.0)
        )

    def start(self) -> Floats:
        return np.concatenate([self.diagonal, np.zeros(self.n + 1)])

    def gain(self, selected: Iterable[int], item: int) -> float:
        members, kernel, state = set(selected), self.kernel, self.start()
        for member in sorted(members):
            kernel.add(state, member)
        return 0.0 if item in members else kernel.gain(state, item)

    @property
    def monotone(self) -> bool:
        return self._monotone

    @property
    def submodular(self) -> bool:
        return True
