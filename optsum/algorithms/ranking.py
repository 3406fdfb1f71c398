"""The k best sets, or all optimal ones, by Lawler's partitioning over any exact solver."""

import heapq
from itertools import count

import numpy as np

from optsum.algorithms.problem import Infeasible, Problem, Run
from optsum.algorithms.result import Result, Solver, checked_result
from optsum.errors import InputError


class Ranking(list[Result]):
    """Sets, best first. `complete` tells that the order is proven and that no limit cut it short."""

    complete = False


def _padded(problem: Problem, result: Result) -> bool:
    """Whether an item can go without changing the value."""
    for item in result.selected:
        rest = [other for other in result.selected if other != item]
        if problem.feasible(rest) and abs(problem.value(rest) - result.value) <= 1e-13 * abs(result.value):
            return True
    return False


def _parts(problem: Problem, selected: list[int]) -> list[Problem]:
    """Disjoint problems that hold all other sets."""
    free = [item for item in selected if problem.space.allowed[item]]
    parts = [problem.fixing(free[:place], [item]) for place, item in enumerate(free)]
    # Under a monotone function, a superset of an optimal set is padding.
    if not (problem.form.monotone and problem.space.packing):
        supersets = problem.fixing(free)
        parts.append(supersets.limiting(-1.0 * supersets.space.allowed[None], np.array([-1.0])))
    return parts


def ranked_sets(
    problem: Problem, solver: Solver, most: int, only_optimal: bool, time_limit: float | None
) -> Ranking:
    """Up to `most` sets, best first.

    Sets padded with an item that changes nothing are left out. Only a set proven to be as good as
    any has the status "optimal".
    """
    if most < 1:
        raise InputError(f"the number of sets must be at least 1, not {most}")
    run, ties = Run.start(time_limit), count()
    first = checked_result(problem, solver, run)
    waiting, proven = [(-first.value, next(ties), first, problem)], first.status == "optimal"
    found = Ranking()
    least = first.value - 1e-12 * abs(first.value)
    while waiting and not (only_optimal and -waiting[0][0] < least):
        _, _, result, part = heapq.heappop(waiting)
        if result is first or not _padded(problem, result):
            if len(found) == most:
                return found
            optimal = first.status == "optimal" and result.value >= least
            result.status, result.upper_bound = "optimal" if optimal else "feasible", first.upper_bound
            found.append(result)
        if len(found) == most and not only_optimal:
            break
        for smaller in _parts(part, result.selected):
            if run.remaining <= 0:
                return found
            try:
                best = checked_result(smaller, solver, run)
            except Infeasible:
                continue
            proven &= best.status == "optimal"
            heapq.heappush(waiting, (-best.value, next(ties), best, smaller))
    found.complete = proven
    return found
