"""The textbook integer program of each column shape.

Here a matrix has one row for each column of the form and one column for each item.
"""

import numpy as np
from scipy import sparse

from optsum.forms.model import REAL, WHOLE, Model
from optsum.forms.shapes import CAP, MAX, TABLE, derivative, heights
from optsum.jit.kernel import Floats

_BLOCK_ENTRIES = 200_000  # between two looks at the clock


def add_columns(
    model: Model, shape: int, matrix: sparse.csr_array, weights: Floats, parameters: Floats, tables: Floats
) -> None:
    """Add what columns of one shape gain over the empty set."""
    matrix = sparse.csr_array(matrix)
    ends = np.searchsorted(matrix.indptr, np.arange(_BLOCK_ENTRIES, matrix.nnz, _BLOCK_ENTRIES))
    for columns in np.split(np.arange(len(weights)), np.unique(ends[ends < len(weights)])):
        block = matrix[columns]
        block.data[model.upper[block.indices] == 0] = 0.0  # items that cannot be chosen
        block.eliminate_zeros()
        _add_block(model, shape, block, weights[columns], parameters[columns], tables)


def _add_block(
    model: Model, shape: int, matrix: sparse.csr_array, weights: Floats, parameters: Floats, tables: Floats
) -> None:
    if shape == CAP:
        _add_capped(model, matrix, weights, parameters)
    elif shape == MAX:
        _add_levels(model, matrix, weights)
    elif shape == TABLE:
        _add_steps(model, matrix, weights, np.diff(tables)[parameters.astype(int)])
    else:
        _add_tangents(model, shape, matrix, weights, parameters, tables)


def _add_capped(model: Model, matrix: sparse.csr_array, weights: Floats, caps: Floats) -> None:
    """y <= cap and y <= total, with y measured from the lowest possible total."""
    lowest = np.minimum(matrix.minimum(0).sum(axis=1), caps)
    span = np.minimum(matrix.maximum(0).sum(axis=1), caps) - lowest
    model.constant += weights @ (lowest - np.minimum(caps, 0))
    live = np.flatnonzero(span > 0)
    terms, span = matrix[live].tocoo(), span[live]
    # Choosing a positive entry, or leaving out a negative one, gives at most the whole span.
    amounts = np.clip(terms.data, -span[terms.row], span[terms.row])
    # Counts keep their unit, so back ends see a whole objective; other columns are scaled to 1.
    fractional = (np.bincount(terms.row, amounts % 1, len(live)) + span % 1 > 0) | (span > 1e4)
    unit = np.where(fractional, span, 1.0)
    levels = model.variables(weights[live] * unit, np.where(fractional, REAL, WHOLE), span / unit)
    model.rows(
        np.bincount(terms.row, np.maximum(-amounts, 0), len(live)) / unit,
        (np.arange(len(live)), levels, 1.0),
        (terms.row, terms.col, -amounts / unit[terms.row]),
    )


def _add_levels(model: Model, matrix: sparse.csr_array, weights: Floats) -> None:
    """One variable for each distinct entry of a column: is something at least this good chosen?"""
    terms = matrix.maximum(0).tocoo()
    terms.eliminate_zeros()
    order = np.lexsort((-terms.data, terms.row))
    column, item, height = terms.row[order], terms.col[order], terms.data[order]
    opens = (np.diff(column, prepend=-1) != 0) | (np.diff(height, prepend=0) != 0)
    column, height = column[opens], height[opens]
    follows = np.flatnonzero(np.diff(column, prepend=-1) == 0)
    drop = height.copy()
    drop[follows - 1] -= height[follows]
    levels = model.variables(weights[column] * drop)
    model.rows(
        np.zeros(len(levels)),
        (np.arange(len(levels)), levels, 1.0),
        (follows, levels[follows - 1], -1.0),
        (opens.cumsum() - 1, item, -1.0),
    )


def _add_steps(model: Model, matrix: sparse.csr_array, weights: Floats, slopes: Floats) -> None:
    """One variable for each step of a table; concavity makes the program take them in order."""
    totals, terms = matrix.sum(axis=1), matrix.tocoo()
    column, step = np.nonzero(np.arange(slopes.shape[1]) < totals[:, None])
    upper = np.where(step == slopes.shape[1] - 1, totals[column] - step, 1.0)
    steps = model.variables(weights[column] * slopes[column, step], WHOLE, upper)
    for sign in (1.0, -1.0) if (slopes < 0).any() else (1.0,):
        model.rows(np.zeros(len(totals)), (column, steps, sign), (terms.row, terms.col, -sign * terms.data))


def _add_tangents(
    model: Model, shape: int, matrix: sparse.csr_array, weights: Floats, parameters: Floats, tables: Floats
) -> None:
    """Outer approximation: start from the items' own heights, then add a tangent at each set met."""
    live = np.flatnonzero(matrix.sum(axis=1) > 0)
    matrix, parameters = matrix[live], parameters[live]
    tops = heights(shape, parameters, tables, matrix.sum(axis=1))
    levels = model.variables(weights[live] * tops, REAL)

    def cut(columns: np.ndarray, points: Floats) -> None:
        terms, parameter = matrix[columns].tocoo(), parameters[columns]
        slopes = np.array([derivative(shape, p, point) for p, point in zip(parameter, points)])
        intercepts = heights(shape, parameter, tables, points) - slopes * points
        # An entry beyond the tangent point cannot give more than its own height.
        own = heights(shape, parameter[terms.row], tables, terms.data) - intercepts[terms.row]
        amounts = np.where(terms.data > points[terms.row], own, slopes[terms.row] * terms.data)
        model.rows(
            intercepts / tops[columns],
            (np.arange(len(columns)), levels[columns], 1.0),
            (terms.row, terms.col, -amounts / tops[columns][terms.row]),
        )

    def refine(selected: list[int]) -> None:
        chosen = matrix[:, selected]
        shared = np.flatnonzero(np.diff(chosen.indptr) > 1)  # the first cut is exact for the rest
        cut(shared, chosen.sum(axis=1)[shared])

    cut(np.arange(len(live)), np.zeros(len(live)))
    model.refiners.append(refine)
