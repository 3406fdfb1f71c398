"""Inner products of items, given as a matrix or by the items' vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.arrays import as_matrix, survey
from optsum.jit.kernel import Floats, inlined

# Up to here the products are worked out in advance: a search needs each of them many times.
MOST_STORED = 1500
_STRIP = 64


def as_dense(values: Any, name: str) -> np.ndarray:
    matrix = as_matrix(values, name)
    survey(matrix, name)
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1; a row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    return vectors / np.where(lengths > 0, lengths, 1).astype(vectors.dtype)[:, None]


def symmetric(matrix: Any, name: str) -> Any:
    """The matrix with its rounding errors evened out; any larger difference is refused."""
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be square, but its shape is {matrix.shape}")
    survey(matrix, name)
    matrix = matrix.astype(np.float64, copy=False)
    if not sparse.issparse(matrix) and all((rows == columns.T).all() for rows, columns in _mirrors(matrix)):
        return matrix
    if not matrix.shape[0] or not (difference := matrix - matrix.T).max():
        return matrix
    if difference.max() > 1e-5 * abs(matrix).max():
        i, j = np.unravel_index(difference.argmax(), matrix.shape)
        raise InputError(
            f"{name} must be symmetric: [{i}, {j}] is {matrix[i, j]:g}, [{j}, {i}] {matrix[j, i]:g}"
        )
    return (matrix + matrix.T) / 2


def _mirrors(matrix: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Strips of the upper triangle with their mirror images: a whole transpose would not stay in cache."""
    return ((matrix[i : i + _STRIP, i:], matrix[i:, i : i + _STRIP]) for i in range(0, len(matrix), _STRIP))


def definite(matrix: Floats, shift: float) -> bool:
    """Whether every eigenvalue of a symmetric matrix lies above -shift."""
    from scipy.linalg.lapack import dpotrf

    if not len(matrix) or _near_low_rank(matrix, shift):
        return True
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += shift
    return dpotrf(shifted.T, lower=True, overwrite_a=True, clean=False)[1] == 0


def _near_low_rank(matrix: Floats, distance: float) -> bool:
    """A quick proof for the cosines of many short vectors: a few rows give a factor of the whole."""
    from scipy.linalg import solve_triangular
    from scipy.linalg.lapack import dpstrf

    sample = matrix[::4, ::4]
    upper, pivots, rank, _ = dpstrf(sample)
    if not 0 < rank < len(sample):
        return False
    factor = solve_triangular(upper[:rank, :rank], matrix[4 * (pivots[:rank] - 1)], trans="T").T
    squares = 0.0
    for strip, _ in _mirrors(matrix):
        below = factor[-strip.shape[1] :]
        squares += 2 * float(np.linalg.norm(strip - below[: len(strip)] @ below.T)) ** 2
    return squares < distance**2  # the Frobenius norm bounds how far any eigenvalue moves


def products(vectors: Floats) -> tuple[Floats, bool]:
    """What `add_products` takes: the Gram matrix if it is small, else the vectors; and which it is."""
    stored = len(vectors) <= MOST_STORED
    return np.ascontiguousarray(vectors @ vectors.T if stored else vectors), stored


@inlined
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
