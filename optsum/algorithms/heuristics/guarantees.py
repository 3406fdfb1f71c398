"""Worst-case ratios, each given only where its premises hold."""

import math

import numpy as np

from optsum.algorithms.problem import Problem

FULL = 1 - 1 / math.e
HALF = FULL / 2


def guarantee(problem: Problem, unequal_costs: float, r: float = 1.0) -> float | None:
    """The ratio of a greedy variant with exponent `r` that has `unequal_costs` at r = 1."""
    form, space = problem.form, problem.space
    side_rows = len(space.limits) - (problem.count is not None)  # a monotone function fills a count anyway
    if side_rows or not (form.monotone and form.submodular and form.normalized):
        return None
    costs = space.costs[space.allowed]
    if not np.count_nonzero(costs != costs[:1]):
        return FULL
    if r == 1:
        return unequal_costs
    # With r > 0, free items are all taken first and so never compete with the others.
    cheapest = costs[costs > 0].min() if r > 0 else costs.min()
    return -math.expm1(-(float(cheapest / costs.max()) ** abs(1 - r))) / 2
