"""Common divisors of values and of costs, by which bounds and budgets can be rounded down."""

import numpy as np

from optsum.algorithms.problem import Space
from optsum.algorithms.tolerance import LARGEST_WHOLE
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX
from optsum.jit.kernel import Floats, leaf

_FINEST = 1e-7  # of a term; a smaller unit is of no use, and could be an accident of rounding


@leaf
def _is_multiple(value: float, unit: float) -> bool:
    """Up to rounding, which is not allowed for where it could add up to 1 between whole numbers."""
    allowed = 0.0 if 1e9 < value <= LARGEST_WHOLE else 1e-14 * value
    return abs(value - np.rint(value / unit) * unit) <= allowed


@leaf
def refined_unit(unit: float, value: float) -> float:
    """A unit that divides `value` too, by Euclid's method: inf before any value, and 0 if none does."""
    value = abs(value)
    if value == 0 or unit == 0:
        return unit
    if unit == np.inf:
        return value
    smallest = _FINEST * max(value, unit)
    if unit >= smallest and _is_multiple(value, unit):
        return unit
    larger, smaller = unit, value
    while smaller >= smallest:
        larger, smaller = smaller, abs(larger - np.rint(larger / smaller) * smaller)
    # Euclid's rounding errors grow, so take its result as a guess and verify it.
    guess = unit / max(np.rint(unit / larger), 1.0)
    return guess if guess >= smallest and _is_multiple(value, guess) else 0.0


@leaf
def value_unit(f: SparseKernel) -> float:
    """A number of which every set's value is a multiple, or 0."""
    unit, largest = np.inf, 0.0
    for u in range(len(f.shapes)):
        if f.shapes[u] > MAX:
            return 0.0
        if f.shapes[u] == CAP:
            unit = refined_unit(unit, f.weights[u] * f.parameters[u])
            largest = max(largest, abs(f.weights[u] * f.parameters[u]))
    for value in f.additive:
        unit, largest = refined_unit(unit, value), max(largest, abs(value))
    for entry in range(len(f.columns)):
        u = f.columns[entry]
        if unit == 0:
            break
        if f.shapes[u] == MAX or f.amounts[entry] != f.parameters[u]:
            value = f.weights[u] * f.amounts[entry]
            unit, largest = refined_unit(unit, value), max(largest, abs(value))
    return unit if _FINEST * largest <= unit < np.inf else 0.0


@leaf
def common_unit(terms: Floats) -> float:
    """A number of which all terms are multiples, or 0."""
    unit, largest = np.inf, 0.0
    for term in terms:
        unit, largest = refined_unit(unit, term), max(largest, abs(term))
    return unit if _FINEST * largest <= unit < np.inf else 0.0


@leaf
def usable_capacity(space: Space) -> float:
    """The capacity, rounded down where all costs are multiples of one whole number."""
    unit = 0
    for cost in space.costs:
        if cost != np.floor(cost) or cost > 1e12:
            return space.capacity
        other = int(cost)
        while other and unit != 1:
            unit, other = other, unit % other
    return np.floor(space.capacity / unit) * unit if unit else space.capacity
