"""Makes a separable problem smaller before the search, without changing any set's value."""

import numpy as np

from optsum.algorithms.problem import Space
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, rise
from optsum.jit.kernel import Floats, Ints, jitable, leaf

# The sections of a row, by how the bound treats their columns.
LINEAR, BEST, CURVED = range(3)


@leaf
def section_of(shape: int) -> int:
    return LINEAR if shape == CAP else BEST if shape == MAX else CURVED


@leaf
def _share(f: SparseKernel, entry: int) -> float:
    """An entry as it acts on its column; a capped column's as the share of the cap that it fills."""
    u = f.columns[entry]
    return min(f.amounts[entry] / f.parameters[u], 1.0) if f.shapes[u] == CAP else f.amounts[entry]


@jitable
def _classes(f: SparseKernel, usable: np.ndarray) -> tuple[Ints, Ints, Floats]:
    """Label equal columns alike, by splitting classes row by row. Also counts and sums each column."""
    width = len(f.shapes)
    labels, counts, masses = np.empty(width, np.int64), np.zeros(width, np.int64), np.zeros(width)
    most = width + 2 + len(f.columns)
    split_by, split_at, split_to = np.empty(most, np.int32), np.empty(most), np.empty(most, np.int32)
    for u in range(width):
        labels[u] = f.shapes[u] if f.shapes[u] <= MAX else u + 2
    fresh = width + 2
    split_by[:fresh] = -1
    for item in range(len(usable)):
        if usable[item]:
            for entry in range(f.starts[item], f.starts[item + 1]):
                u, share = f.columns[entry], _share(f, entry)
                if f.amounts[entry] > 0 and share > 0:
                    counts[u] += 1
                    masses[u] += share
                    old = labels[u]
                    if split_by[old] != item or split_at[old] != share:
                        split_by[old], split_at[old], split_to[old] = item, share, fresh
                        split_by[fresh] = -1
                        fresh += 1
                    labels[u] = split_to[old]
    # Name each class by its first column.
    for u in range(width):
        if split_by[labels[u]] != -2:
            split_by[labels[u]], split_to[labels[u]] = -2, u
        labels[u] = split_to[labels[u]]
    return labels, counts, masses


@jitable
def presolve(f: SparseKernel, space: Space) -> SparseKernel:
    """Drop items that cannot be chosen, merge equal columns, and make additive those that act so.

    In the result every cap is 1, and columns and rows run through the sections in order.
    """
    n, width = len(space.costs), len(f.shapes)
    usable = space.allowed.copy()
    for item in space.forced:
        usable[item] = True
    labels, counts, masses = _classes(f, usable)
    renumbered = np.full(width, -1, np.int64)
    shapes, weights, parameters = np.empty(width, np.int8), np.zeros(width), np.ones(width)
    present, size = np.zeros(3, np.bool_), 0
    for section in range(3):
        for u in range(width):
            shape = f.shapes[u]
            if section_of(shape) == section and counts[u] > 1 and (shape != CAP or masses[u] > 1):
                if labels[u] == u:
                    renumbered[u], shapes[size], present[section] = size, shape, True
                    parameters[size] = 1.0 if shape == CAP else f.parameters[u]
                    size += 1
                else:
                    renumbered[u] = -2
                weights[renumbered[labels[u]]] += f.weights[u] * (f.parameters[u] if shape == CAP else 1.0)
    starts, additive = np.zeros(n + 1, np.uint32), f.additive.copy()
    columns, amounts, filled = np.empty(len(f.columns), np.uint32), np.empty(len(f.columns)), 0
    for item in range(n):
        for section in range(3 if usable[item] else 0):
            if section and not present[section]:
                continue
            for entry in range(f.starts[item], f.starts[item + 1]):
                u, amount = f.columns[entry], f.amounts[entry]
                if amount <= 0:
                    continue
                if renumbered[u] == -1 and not section:
                    additive[item] += f.weights[u] * rise(f.shapes[u], f.parameters[u], f.tables, 0.0, amount)
                elif renumbered[u] >= 0 and section_of(f.shapes[u]) == section:
                    columns[filled], amounts[filled] = renumbered[u], _share(f, entry)
                    filled += 1
        starts[item + 1] = filled
    return SparseKernel(
        starts,
        columns[:filled],
        amounts[:filled],
        shapes[:size],
        weights[:size],
        parameters[:size],
        f.tables,
        additive,
    )


@leaf
def finer(unit: float, smallest: float, value: float) -> float:
    """A unit that divides `value` as well, by Euclid's method; 0 if it would be below `smallest`."""
    value = abs(value)
    if value == 0 or unit == 0:
        return unit
    if unit == np.inf:
        return value
    if abs(value - np.rint(value / unit) * unit) <= 1e-14 * value:
        return unit
    larger, smaller = unit, value
    while smaller >= smallest:
        larger, smaller = smaller, abs(larger - np.rint(larger / smaller) * smaller)
    # Euclid's rounding errors grow, so take its result as a guess and verify it.
    guess = unit / max(np.rint(unit / larger), 1.0)
    return guess if abs(value - np.rint(value / guess) * guess) <= 1e-14 * value else 0.0


@leaf
def value_unit(f: SparseKernel) -> float:
    """A number of which every set's value is a multiple, or 0."""
    unit, smallest = np.inf, 0.0
    for u in range(len(f.shapes)):
        if f.shapes[u] > MAX:
            return 0.0
        smallest = max(smallest, 1e-6 * f.weights[u])
        unit = finer(unit, smallest, f.weights[u] if f.shapes[u] == CAP else 0.0)
    for value in f.additive:
        smallest = max(smallest, 1e-6 * abs(value))
        unit = finer(unit, smallest, value)
    for entry in range(len(f.columns)):
        if unit and f.amounts[entry] != 1 or f.shapes[f.columns[entry]] == MAX:
            value = f.weights[f.columns[entry]] * f.amounts[entry]
            unit = finer(unit, max(smallest, 1e-6 * value), value)
        if unit == 0:
            break
    return unit if unit < np.inf else 0.0


@leaf
def usable_capacity(space: Space) -> float:
    """The capacity, rounded down where all costs are multiples of one whole number."""
    unit = np.inf
    for cost in space.costs:
        if cost != np.floor(cost) or cost > 1e12:
            return space.capacity
        unit = finer(unit, 0.5, cost) if unit != 1 else unit
    return np.floor(space.capacity / unit) * unit if 0 < unit < np.inf else space.capacity
