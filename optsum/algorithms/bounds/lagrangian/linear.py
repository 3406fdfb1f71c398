"""The root's Lagrangian bound as an additive function, with which heuristics skip hopeless sets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.fixing import LIVE, bound_and_fix
from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.bounds.lagrangian.bound import new_bound, root_node
from optsum.algorithms.bounds.lagrangian.presolve import presolve
from optsum.algorithms.bounds.lagrangian.pricing import price_columns, price_rows
from optsum.algorithms.bounds.lagrangian.subgradient import descend
from optsum.algorithms.bounds.lagrangian.workspace import lay_out
from optsum.algorithms.partial import incumbent_of
from optsum.algorithms.problem import Problem, Run, Space
from optsum.forms.separable import SparseKernel
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats


class LinearBound(NamedTuple):
    """No set is worth more than the empty set plus `top`, less its items' penalties."""

    top: float
    penalties: Floats


def applies(problem: Problem) -> bool:
    """Past ten million entries a proof is rarely in reach, and the copies alone take seconds."""
    return problem.form.size <= 1e7 and problem.form.separable is not None


def _root_bound(
    original: SparseKernel, space: Space, goal: Goal, submodular: bool, penalties: Floats
) -> float:
    f = presolve(original, space)
    root = root_node(f, space)
    bound = new_bound(f, space, root, goal, submodular, rising=False)
    candidates, rows, columns, dual = relaxed = bound.relaxed
    constant = lay_out(f, space, root, bound.survey, bound.lines, bound.scale, relaxed)
    if candidates.sizes[LIVE] == 0:
        return root.value[0]
    bound_and_fix(root, candidates, rows.ceilings, root.value[0], -np.inf)  # shows how many items fit
    descend(f, space, root, constant, relaxed, bound.trial, goal, root=True, fixing=False)
    paid = constant + price_columns(f, root, columns)
    price_rows(rows, columns, candidates, dual.profits)
    knapsack = bound_and_fix(root, candidates, dual.profits, paid, -np.inf)
    for row in range(candidates.sizes[LIVE]):
        penalties[candidates.items[row]] = max(
            knapsack.price * candidates.costs[row] - dual.profits[row], 0.0
        )
    return knapsack.bound


def linear_bound(problem: Problem, run: Run, start: Sequence[int] | None) -> LinearBound:
    """`start` is a good feasible set, from which the multipliers take their first values."""
    penalties, form = np.zeros(problem.n), problem.form.separable if applies(problem) else None
    if form is None or not problem.n:
        return LinearBound(np.inf, penalties)
    goal = Goal(incumbent_of(problem, start), -np.inf, 0.0, 0.0, form.empty_value, run.deadline)
    top = run_kernel(_root_bound, form.kernel, problem.space, goal, form.submodular, penalties)
    return LinearBound(top, penalties)
