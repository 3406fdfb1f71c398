"""Proving ever lower bounds, so that a depth-first search that runs out of time still has a good one."""

import math
from collections.abc import Callable, Sequence

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.general import settled

# Seeks the best set above a floor, from a known set. Returns its work, and an answer whose proof or
# bound speaks only of the sets above that floor.
Attempt = Callable[[float, Sequence[int]], tuple[Answer, float]]

_FIRST_STEP = 0.25  # of the gap
_GROWTH = 6.0  # of the work from one rung to the next, so that all rungs but the last cost little


def descend(problem: Problem, run: Run, attempt: Attempt, answer: Answer) -> Answer:
    """Lower the bound of `answer`, which has a set, rung by rung until it meets the best set's value."""
    assert answer.selected is not None
    selected, bound = answer.selected, answer.bound
    step, last_work = _FIRST_STEP * (bound - problem.value(selected)), 0.0
    while not settled(problem, run, answer):
        last_rung = not bound - problem.value(selected) > 1.5 * step
        floor = -math.inf if last_rung else bound - step
        found, work = attempt(floor, selected)
        selected = selected if found.selected is None else found.selected
        bound = min(bound, max(floor, found.bound))
        proven = found.proven and problem.value(selected) >= floor
        answer = found._replace(selected=selected, bound=bound, proven=proven)
        run.report(problem, selected, max(bound, problem.value(selected)))
        if last_rung or found.bound > floor:
            break
        if last_work:
            step *= min(max(math.log(_GROWTH) / math.log(max(work / last_work, 1.1)), 0.5), 2.0)
        last_work = work
    return answer._replace(timed_out=not answer.proven and run.remaining <= 0)
