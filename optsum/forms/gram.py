"""Inner products of items, given as a matrix or by the items' vectors."""

from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.arrays import as_matrix, column_sums
from optsum.forms.kernel import Floats, leaf

# Up to here the products are worked out in advance: a search needs each of them many times.
MOST_STORED = 1500


def as_dense(values: Any, name: str) -> np.ndarray:
    matrix = as_matrix(values, name)
    column_sums(matrix, name)
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    return vectors / np.where(lengths > 0, lengths, 1).astype(vectors.dtype)[:, None]


def symmetric(matrix: Any, name: str) -> Any:
    """The matrix with its rounding errors evened out; any larger difference is refused."""
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be square, but its shape is {matrix.shape}")
    column_sums(matrix, name)
    matrix = matrix.astype(np.float64, copy=False)
    if not matrix.shape[0] or not (difference := matrix - matrix.T).max():
        return matrix
    if difference.max() > 1e-5 * abs(matrix).max():
        i, j = np.unravel_index(difference.argmax(), matrix.shape)
        raise InputError(
            f"{name} must be symmetric: [{i}, {j}] is {matrix[i, j]:g}, [{j}, {i}] {matrix[j, i]:g}"
        )
    return (matrix + matrix.T) / 2


def products(vectors: Floats) -> tuple[Floats, bool]:
    """What `add_products` takes: the Gram matrix if it is small, else the vectors; and which it is."""
    stored = len(vectors) <= MOST_STORED
    return np.ascontiguousarray(vectors @ vectors.T if stored else vectors), stored


@leaf
def add_products(matrix: Floats, stored: bool, item: int, totals: Floats) -> None:
    """Add to `totals` the inner product of `item` with every item."""
    if stored:
        for other in range(len(totals)):
            totals[other] += matrix[item, other]
        return
    for other in range(len(totals)):
        product = 0.0
        for axis in range(matrix.shape[1]):
            product += matrix[item, axis] * matrix[other, axis]
        totals[other] += product
