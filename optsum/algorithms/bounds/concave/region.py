"""The relaxed sets of a node: projection onto them, and the best of them under a plane."""

import numpy as np

from optsum.algorithms.bounds.concave.part import Region
from optsum.algorithms.bounds.fixing import Candidates, bound_and_fix
from optsum.algorithms.partial import Partial
from optsum.jit.kernel import Floats, leaf


@leaf
def project(region: Region, point: Floats, x: Floats) -> None:
    """Make `x` the nearest point of the region, clip(point - price * costs), by guarded Newton steps.

    No bound rests on its accuracy.
    """
    costs, low, high, price = region.costs, np.inf, -np.inf, 0.0
    for row in range(len(x)):
        if costs[row] > 0:
            low, high = min(low, (point[row] - 1) / costs[row]), max(high, point[row] / costs[row])
    for _ in range(60):
        surplus, rate = -region.room, 0.0
        for row in range(len(x)):
            share = point[row] - price * costs[row]
            x[row] = min(max(share, 0.0), 1.0)
            surplus += x[row] * costs[row]
            rate += costs[row] * costs[row] if 0 < share < 1 else 0.0
        if abs(surplus) <= 1e-14 * region.room or (price == 0 and surplus < 0 and not region.exact):
            return
        low, high = (price, high) if surplus > 0 else (low, price)
        step = surplus / rate if rate > 0 else np.inf
        if abs(step) <= 1e-15 * abs(price):
            return
        price += step
        if not low < price < high:
            price = (low + high) / 2


@leaf
def _lift(profits: Floats, count: float) -> float:
    """What must be added to all profits to make more than `count` positive; not much more, for precision."""
    top = -np.inf
    for profit in profits:
        top = max(top, profit)
    lift = 0.0
    while lift < np.inf:
        positive = 0
        for profit in profits:
            positive += 1 if profit + lift > 0 else 0
        if positive > count:
            break
        lift = 8 * lift or abs(top) or 1e-12
    return lift


@leaf
def bound_plane(
    node: Partial, region: Region, candidates: Candidates, profits: Floats, constant: float, threshold: float
) -> float:
    """`bound_and_fix` on all rows. Under an exact count, a lift of `profits` makes the knapsack fill up."""
    if region.exact:
        lift = _lift(profits, region.room)
        if lift == np.inf:
            return np.inf
        constant -= lift * region.room
        for row in range(len(profits)):
            profits[row] += lift
    room, node.room[0] = node.room[0], region.room
    bound = bound_and_fix(node, candidates, profits, constant, threshold).bound
    node.room[0] = room
    return bound
