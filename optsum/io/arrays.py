"""NumPy and SciPy matrix files as numeric records. Nothing is unpickled."""

import math
import zipfile
from io import BufferedReader
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from optsum.errors import InputError
from optsum.forms.arrays import looks_like_distances
from optsum.io.numeric import DATA_KEYS, MAX_ELEMENTS

MAX_ARRAY_BYTES = 8 << 30


def read_arrays(stream: BufferedReader) -> dict[str, Any]:
    """The fields of a `.npy` or `.npz` file, named as in numeric JSON."""
    if not stream.peek().startswith(b"PK"):
        return {"objective": "facility-location", "similarity": _unnamed(read_array(stream))}
    with zipfile.ZipFile(stream) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        arrays = {name.removesuffix(".npy"): read_array(archive.open(name)) for name in archive.namelist()}
    if {"format", "shape", "data"} <= set(arrays):
        return {"objective": "facility-location", "similarity": _sparse(stream)}
    fields = {name: a.tolist() if a.ndim == 0 or name == "sets" else a for name, a in arrays.items()}
    if "objective" not in fields and not DATA_KEYS & set(fields):
        matrices = [name for name, array in arrays.items() if array.ndim == 2]
        if len(matrices) != 1:
            raise InputError(f"holds {len(matrices)} matrices; save the one to use as 'similarity'")
        fields["similarity"] = _unnamed(fields.pop(matrices[0]))
    return {"objective": "facility-location"} | fields if "similarity" in fields else fields


def _unnamed(matrix: np.ndarray) -> np.ndarray:
    """A matrix that the file does not call a similarity is taken for one only where that is plain."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        return matrix  # refused with the other fields
    rows, columns = matrix.shape
    if rows != columns or (matrix.min(initial=0) < 0 and not np.allclose(matrix, matrix.T, atol=1e-4)):
        doubt = "may be embeddings, whose similarities are x @ x.T for rows of unit length"
    elif looks_like_distances(matrix):
        doubt = "has a zero diagonal, so it may be distances, whose similarities are d.max() - d"
    else:
        return matrix
    raise InputError(
        f"this {rows:,} x {columns:,} matrix {doubt}. Save similarities by name: np.savez(path, similarity=s)"
    )


def read_array(stream: IO[bytes]) -> np.ndarray:
    """The array of a `.npy` file."""
    try:
        old = npy.read_magic(stream) == (1, 0)
        shape, fortran, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    except (ValueError, SyntaxError, TokenError, TypeError):
        raise InputError("not a NumPy array file") from None
    if dtype.hasobject:
        raise InputError("holds pickled Python objects, which are never loaded; save an array of numbers")
    _check_size(size := math.prod(shape) * dtype.itemsize, shape)
    data = np.empty(size, np.uint8)
    for start in range(0, size, 1 << 22):  # in pieces, since a compressed stream copies what it reads
        piece = data[start : start + (1 << 22)]
        if stream.readinto(piece) != len(piece):  # type: ignore[attr-defined]
            raise InputError("the array is cut short")
    array = data.view(dtype).reshape(shape, order="F" if fortran else "C")
    usable = np.promote_types(dtype, np.float32) if dtype.kind == "f" else dtype.newbyteorder("=")
    return array.astype(usable, copy=False)  # SciPy and Numba take neither float16 nor foreign byte order


def _sparse(stream: BufferedReader) -> Any:
    import scipy.sparse

    stream.seek(0)
    try:
        matrix = scipy.sparse.load_npz(stream)
    except (TypeError, AttributeError) as error:
        raise InputError(f"not a SciPy sparse matrix: {error}") from None
    _check_size(0, matrix.shape)
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # compiled code trusts the indices
    return scipy.sparse.csr_array(matrix)


def _check_size(size: int, shape: tuple[int, ...] = ()) -> None:
    if size > MAX_ARRAY_BYTES or (len(shape) > 1 and max(shape) > MAX_ELEMENTS):
        raise InputError(f"over the limit of {MAX_ARRAY_BYTES >> 30} GB or {MAX_ELEMENTS:,} rows or columns")
