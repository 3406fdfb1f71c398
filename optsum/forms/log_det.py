"""The log-determinant of the chosen items' similarities, with incremental Cholesky gains."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.arrays import as_items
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

    submodular = True
    vectors: Floats | None = None

    def __init__(self, similarity: Any = None, *, vectors: Any = None, check: bool = True) -> None:
        if (similarity is None) == (vectors is None):
            raise InputError("LogDet takes either a similarity matrix or vectors=")
        if vectors is None:
            given = as_dense(similarity, "similarity")
            trusted = not check and given.shape[0] == given.shape[1]
            self.matrix = np.ascontiguousarray(given if trusted else symmetric(given, "similarity"), float)
            self.stored = True
        else:
            self.vectors = as_dense(vectors, "vectors").astype(np.float64, copy=False)
            self.matrix, self.stored = products(self.vectors)
        self.n, self.row_width = (self.matrix if self.vectors is None else self.vectors).shape
        self.diagonal = self.matrix.diagonal() if self.stored else np.einsum("ij,ij->i", *[self.matrix] * 2)
        largest = self.diagonal.max(initial=0)
        if not largest <= _LARGEST:
            raise InputError(f"an item's similarity to itself is {largest:g}; scale it below {_LARGEST:g}")
        self.monotone = True
        if vectors is None and check:
            rounding = min(self.n * float(np.finfo(given.dtype).eps) * largest, 1e-4)
            self.monotone = definite(self.matrix, max(rounding, 1e-9 * min(largest, 1), 1e-300))
        if not self.monotone and not definite(self.matrix, 1 - 1e-6):
            raise InputError(
                "similarity has an eigenvalue of -1 or less, so its log-determinant is undefined"
            )

    def value(self, selected: Iterable[int]) -> float:
        items = as_items(selected, self.n)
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

    def _gain_over(self, rows: sparse.csr_array) -> "LogDet":
        """The Schur complement of the seen items."""
        seen = rows.toarray()
        if self.vectors is not None:
            factor = np.linalg.cholesky(np.eye(seen.shape[1]) + seen.T @ seen)
            return LogDet(vectors=np.linalg.solve(factor, self.vectors.T).T)
        # Only for the matrix's own rows is it known how similar the seen items are to each other.
        matches = [np.isclose(self.matrix, row, rtol=1e-5, atol=0).all(axis=1) for row in seen]
        if not all(match.any() for match in matches):
            raise InputError("seen must be rows of the similarity; for other items, use LogDet(vectors=)")
        items = [match.argmax() for match in matches]
        inner = np.eye(len(items)) + self.matrix[np.ix_(items, items)]
        rest = self.matrix - self.matrix[items].T @ np.linalg.solve(inner, self.matrix[items])
        return LogDet((rest + rest.T) / 2, check=not self.monotone)
