"""The exact method for cosines: a good set first, then a proof that no set beats it."""

import math
from collections.abc import Sequence

from optsum.algorithms.bounds.interface import Goal, exact_threshold, threshold
from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.heuristics.local_search import local_search
from optsum.algorithms.partial import incumbent_of, items_of
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.cosine.quadratic import Rows, quadratic_at, rows_of
from optsum.algorithms.search.cosine.walk import walk
from optsum.algorithms.search.ladder import descend
from optsum.algorithms.search.marginal import marginal_search
from optsum.forms.cosine import Cosine
from optsum.jit.compiled import run_kernel

_METHOD = "pair bound"
_QUICK_SETS = 10**7
_MOST_TABLE_WORK = 5e8  # pairs of items times cells of room; about a second
_LEAST_LEVEL = 1e-3  # Q has the level's square in a denominator, and says nothing of a negative one


def cosine_search(form: Cosine, problem: Problem, run: Run) -> Answer:
    """Branch and bound on a sum over pairs; enumeration for too many items or no positive cosine."""
    rows = rows_of(form, problem)
    count = len(rows.items)
    quick = math.comb(count, min(rows.most, count // 2, 20)) <= _QUICK_SETS
    found = greedy_floor(problem, run) if quick else local_search(problem, run, patience=20 * problem.n)
    too_many = count**2 * (rows.room * rows.cells_per_cost + 50) > _MOST_TABLE_WORK
    if found.selected is None or problem.value(found.selected) < _LEAST_LEVEL or too_many:
        answer = marginal_search(problem, run, found.selected)
        return answer._replace(bound=min(answer.bound, 1.0))

    def attempt(floor: float, start: Sequence[int]) -> tuple[Answer, float]:
        goal = Goal(incumbent_of(problem, start), floor, 0.0, run.gap, 0.0, run.deadline)
        run.follow(problem, lambda: items_of(goal.best))
        return _best_above(form, problem, run, rows, goal)

    if quick or problem.value(found.selected) > 1 - 1e-9:
        return attempt(-math.inf, found.selected)[0]
    return descend(problem, run, attempt, Answer(found.selected, 1.0, method=_METHOD))


def _best_above(form: Cosine, problem: Problem, run: Run, rows: Rows, goal: Goal) -> tuple[Answer, float]:
    first, work = 0, 1.0
    while threshold(goal) < 1:
        if run.remaining <= 0:
            return Answer(items_of(goal.best), 1.0, method=_METHOD, timed_out=True), work
        quadratic = quadratic_at(threshold(goal), form, rows, problem.space.forced)
        first, done = run_kernel(walk, form.kernel, problem.space, form.start(), rows, quadratic, goal, first)
        work += done
        if first == len(rows.items):
            break
    unseen = min(threshold(goal), 1.0)
    proven = unseen <= exact_threshold(goal)
    return Answer(items_of(goal.best), -math.inf if proven else unseen, proven, method=_METHOD), work
