"""How a column turns its total into value."""

import math

import numpy as np

from optsum.jit.kernel import Floats, leaf

# Each has one parameter p. The total t of a MAX column is its largest entry; the others add up.
CAP = 0  # min(t, p)
MAX = 1  # t
SQRT = 2  # sqrt(p + t) - sqrt(p)
LOG = 3  # ln(1 + t / p)
EXP = 4  # 1 - exp(-t)
TABLE = 5  # tables[p, t] for whole t, and the last slope beyond the table


def heights(shape: int, parameters: Floats, tables: Floats, totals: Floats) -> Floats:
    """The plain definition, for many columns of one shape."""
    if shape == CAP:
        return np.minimum(totals, parameters)
    if shape == SQRT:
        return np.sqrt(parameters + totals) - np.sqrt(parameters)
    if shape == LOG:
        return np.log1p(totals / parameters)
    if shape == EXP:
        return -np.expm1(-totals)
    if shape == TABLE:
        rows, steps = parameters.astype(int), np.minimum(totals, tables.shape[1] - 2).astype(int)
        return tables[rows, steps] + (totals - steps) * (tables[rows, steps + 1] - tables[rows, steps])
    return totals


@leaf
def _look_up(tables: Floats, row: int, total: float) -> float:
    step = int(min(total, tables.shape[1] - 2))
    return tables[row, step] + (total - step) * (tables[row, step + 1] - tables[row, step])


@leaf
def rise(shape: int, parameter: float, tables: Floats, total: float, amount: float) -> float:
    """What a column at `total` gains from an entry `amount`."""
    if shape == CAP:
        room = parameter - total
        return min(amount, room) - min(0.0, room)
    if shape == MAX:
        return max(amount - total, 0.0)
    if shape == SQRT:
        return math.sqrt(parameter + total + amount) - math.sqrt(parameter + total)
    if shape == LOG:
        return math.log1p(amount / (parameter + total))
    if shape == EXP:
        return -math.exp(-total) * math.expm1(-amount)
    return _look_up(tables, int(parameter), total + amount) - _look_up(tables, int(parameter), total)


@leaf
def accumulate(shape: int, total: float, amount: float) -> float:
    return max(total, amount) if shape == MAX else total + amount


@leaf
def derivative(shape: int, parameter: float, total: float) -> float:
    """The slope of a smooth shape."""
    if shape == SQRT:
        total += parameter
        return 0.5 / math.sqrt(total) if total > 0 else 0.0  # vertical at 0, where no caller uses it
    return 1 / (parameter + total) if shape == LOG else math.exp(-total)


@leaf
def tangent(
    shape: int, parameter: float, tables: Floats, total: float, lift: float
) -> tuple[float, float, float]:
    """A line above a curved column that starts about `lift` above it at `total`.

    Returns how far beyond `total` it touches, its slope and its true lift. The closed forms only
    aim at `lift`; the line is a true tangent wherever they land.
    """
    if shape == TABLE:
        reach, slope = 1.0, rise(shape, parameter, tables, total, 1.0) - lift
        while total + reach < tables.shape[1]:
            further = (rise(shape, parameter, tables, total, reach + 1) - lift) / (reach + 1)
            if further <= slope:
                return reach, slope, lift
            reach, slope = reach + 1, further
        slope = rise(shape, parameter, tables, total + reach, 1.0)
    else:
        if shape == SQRT:
            root = math.sqrt(parameter + total)
            reach = max((lift + root + math.sqrt(lift * (lift + 2 * root))) ** 2 - (parameter + total), 0.0)
        elif shape == LOG:
            reach = (parameter + total) * math.expm1(
                min(lift + 1 - math.exp(-math.sqrt(2 * lift) - lift / 3), 50)
            )
        else:
            depth = -math.log1p(-min(lift * math.exp(min(total, 700)), 1 - 1e-16))
            reach = depth + math.log1p(depth + math.sqrt(2 * depth))
        slope = derivative(shape, parameter, total + reach)
    return reach, slope, rise(shape, parameter, tables, total, reach) - slope * reach
