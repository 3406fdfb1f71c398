"""Collections of hashable elements as the rows of a matrix."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.arrays import as_matrix, as_values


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


def numbered(sets: list[list[Any]], weights: Any) -> tuple[dict[Any, int], Any]:
    """Each element's column, and the columns' weights."""
    if hasattr(weights, "keys"):
        elements = list(weights.keys())
        weights = [weights[element] for element in elements]
    elif weights is not None:
        weights = as_values(weights, "weights")
        elements = list(range(len(weights)))
    else:
        try:
            elements = list(dict.fromkeys(chain.from_iterable(sets)))
        except TypeError as error:
            raise InputError(f"the elements of sets must be hashable: {error}") from None
        if any(isinstance(element, float) and np.isnan(element) for element in elements):
            raise InputError("sets holds NaN, which is not an element")
        with suppress(TypeError):  # a set of strings has another order in every process
            elements = sorted(elements)
    return dict(zip(elements, range(len(elements)))), weights


def incidence(sets: list[list[Any]], columns: dict[Any, int]) -> sparse.csr_array:
    """1 where an item holds an element."""
    starts = np.cumsum([0, *map(len, sets)])
    try:
        indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(sets)), np.intp, starts[-1])
    except KeyError as error:
        [element] = error.args
        item = next(item for item, own in enumerate(sets) if element in own)
        raise InputError(
            f"sets[{item}] holds {element!r}, which has none of the {len(columns)} weights"
        ) from None
    matrix = sparse.csr_array((np.ones(len(indices)), indices, starts), shape=(len(sets), len(columns)))
    matrix.sum_duplicates()
    matrix.data[:] = 1.0
    return matrix


def is_indicator(rows: Any, width: int) -> bool:
    """Whether these are rows of such a matrix, not collections of elements."""
    try:
        matrix = as_matrix(rows)
    except InputError:
        return False
    return sparse.issparse(matrix) or (matrix.shape[1] == width and bool(np.all(abs(matrix) <= 1)))
