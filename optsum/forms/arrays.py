"""Checks that turn callers' matrices and vectors into arrays, never changing or rescaling them."""

from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.jit.kernel import Floats

_BLOCK = 60_000  # entries that fit in a core's cache


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("they are complex")
        return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        lengths = [len(row) for row in values if hasattr(row, "__len__")] if isinstance(values, list) else []
        for row, length in enumerate(lengths):
            if length != lengths[0]:
                raise InputError(f"{name}: row {row} has {length} entries, row 0 has {lengths[0]}") from None
        raise InputError(f"{name} must hold real numbers: {error}") from None


def entries(matrix: Any) -> np.ndarray:
    """The stored numbers of a dense or sparse matrix."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def refuse(matrix: Any, wrong: np.ndarray, name: str, rule: str) -> None:
    """Name the first of `entries(matrix)` that `wrong` marks."""
    if wrong.any():
        first = int(np.argmax(wrong))
        place = (
            np.unravel_index(first, matrix.shape)
            if isinstance(matrix, np.ndarray)
            else [axis[first] for axis in matrix.tocoo().coords]
        )
        raise InputError(f"{name}[{', '.join(map(str, place))}] is {entries(matrix).flat[first]:g}; {rule}")


def as_matrix(values: Any, name: str = "matrix") -> Any:
    """A finite 2-D float array (the caller's own where possible), or a canonical CSR array."""
    matrix = values if sparse.issparse(values) else _numbers(values, name)
    if matrix.ndim != 2:
        raise InputError(f"{name} must have one row for each item, but its shape is {matrix.shape}")
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float64)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
    return matrix


def survey(matrix: Any, name: str = "matrix", signs: bool = True) -> tuple[Floats, bool]:
    """The column sums and, if asked, whether an entry is negative. A NaN or infinity shows in the sums."""
    with np.errstate(all="ignore"):
        if sparse.issparse(matrix) or not matrix.flags.c_contiguous:
            sums, negative = matrix.sum(axis=0, dtype=np.float64), entries(matrix).min(initial=0) < 0
        else:  # a few rows at a time, so that the matrix is fetched from memory once
            sums, negative, ones = (
                np.zeros(matrix.shape[1]),
                False,
                np.ones(_BLOCK // max(matrix.shape[1], 1) + 1),
            )
            for first in range(0, len(matrix), len(ones)):
                block = matrix[first : first + len(ones)]
                negative = negative or (signs and block.min(initial=0) < 0)
                sums += ones[: len(block)] @ block
    if not np.isfinite(sums).all():
        refuse(matrix, ~np.isfinite(entries(matrix)), name, "entries must be finite")
        raise InputError(f"{name}: the entries are too large to add up")
    return sums, bool(negative)


def as_vector(values: Any, length: int, name: str, signed: bool = False) -> Floats:
    """A new finite vector; one number stands for all."""
    vector = _numbers(values, name)
    if vector.ndim and vector.shape != (length,):
        raise InputError(f"{name} must be {length} numbers, but its shape is {vector.shape}")
    vector = np.full(length, vector, dtype=np.float64)
    if length and not (vector.max() < np.inf and (vector.min() > -np.inf if signed else vector.min() >= 0)):
        refuse(vector, ~np.isfinite(vector), name, "it must be finite")
        refuse(vector, vector < 0, name, "it must not be negative")
    return vector
