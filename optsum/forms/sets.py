"""Collections of hashable elements as the rows of a matrix."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.arrays import as_matrix
from optsum.jit.kernel import Ints


def listed(sets: Any, name: str) -> list[list[Any]]:
    """Each item's elements. A row of booleans is a mask of the elements 0, 1, 2, ..."""
    if isinstance(sets, set | frozenset) or sparse.issparse(sets) or not isinstance(sets, Iterable):
        raise InputError(f"{name} must be a list of each item's elements, not a {type(sets).__name__}")
    if (
        isinstance(sets, np.ndarray)
        and sets.dtype != bool
        and sets.shape[1:] > (2,)
        and np.isin(sets, (0, 1)).all()
    ):
        raise InputError(f"{name} is a matrix of zeros and ones, not lists of elements; use Coverage(matrix)")
    rows = []
    for item, own in enumerate(sets.values() if isinstance(sets, Mapping) else sets):
        if type(own) is not list:
            if isinstance(own, str | bytes) or not isinstance(own, Iterable):
                raise InputError(f"{name}[{item}] must be a list or set of elements, not {own!r:.40}")
            own = own.tolist() if hasattr(own, "tolist") else list(own)
        if own and type(own[0]) in (bool, np.bool_) and set(map(type, own)) <= {bool, np.bool_}:
            own = np.flatnonzero(own).tolist()
        rows.append(own)
    return rows


def incidence(
    sets: list[list[Any]], elements: Sequence[Any] | None
) -> tuple[sparse.csr_array, Sequence[Any]]:
    """1 where an item holds an element, and the columns' elements: by default all that occur."""
    starts = np.cumsum([0, *map(len, sets)])
    try:
        columns, elements = _numbered(list(chain.from_iterable(sets)), elements)
    except TypeError as error:
        raise InputError(f"the elements of sets must be hashable: {error}") from None
    except KeyError as error:
        item = next(item for item, own in enumerate(sets) if error.args[0] in own)
        raise InputError(f"sets[{item}] holds {error.args[0]!r}, for which there is no weight") from None
    matrix = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(sets), len(elements)))
    matrix.sum_duplicates()
    matrix.data[:] = 1.0
    return matrix, elements


def _numbered(members: list[Any], elements: Sequence[Any] | None) -> tuple[Ints, Sequence[Any]]:
    with suppress(TypeError, OverflowError):  # integers of 64 bits are quicker in NumPy
        integers = np.asarray(array("q", members))
        if elements is None:
            distinct, columns = np.unique(integers, return_inverse=True)
            return columns, distinct.tolist()
        if isinstance(elements, range) and ((integers >= 0) & (integers < len(elements))).all():
            return integers, elements
    if elements is None:
        elements = list(dict.fromkeys(members))
        if any(element != element for element in elements):
            raise InputError("sets holds NaN, which is not an element")
        with suppress(TypeError):  # a set of strings has another order in every process
            elements = sorted(elements)
    column_of = {element: column for column, element in enumerate(elements)}
    return np.array([column_of[member] for member in members], np.int64), elements


def is_indicator(rows: Any, width: int) -> bool:
    """Whether these are rows of such a matrix, not collections of elements."""
    try:
        matrix = as_matrix(rows)
    except InputError:
        return False
    return sparse.issparse(matrix) or (matrix.shape[1] == width and bool(np.all(abs(matrix) <= 1)))
