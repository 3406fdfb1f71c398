"""Raises the incumbent and lowers the bound, a threshold at a time, until they meet."""

import math
from collections.abc import Sequence

import numpy as np

from optsum.algorithms.best_set import BestSet
from optsum.algorithms.heuristics.greedy import greedy
from optsum.algorithms.heuristics.spreading import spread
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.dispersion.cliques import FOUND, NONE, STOPPED
from optsum.algorithms.search.dispersion.clusters import seek_far_items
from optsum.algorithms.search.general import by_gains
from optsum.algorithms.tolerance import cutoff
from optsum.forms.diversity import MaxMinDiversity
from optsum.forms.point_tiles import METRICS
from optsum.jit.compiled import run_kernel

_FIRST_WORK = 1e7
_WORK_OF_A_MOVE = 3.0  # of local search, for each item; it gets about as much time as the proof


def _decide(problem: Problem, run: Run, threshold: float, work: float) -> tuple[int, Sequence[int] | None]:
    """Whether a set is worth more than `threshold`, and that set."""
    form, forced = problem.form, problem.space.forced.tolist()
    assert isinstance(form, MaxMinDiversity) and problem.count
    usable = problem.space.allowed & (form.between(forced).min(axis=0, initial=np.inf) > threshold)
    items, found = np.flatnonzero(usable), np.empty(problem.count - len(forced), np.int64)
    if len(items) < len(found) or (len(forced) > 1 and form.value(forced) <= threshold):
        return NONE, None
    rows = form.rows(entries=0)
    if form.metric == "squared":  # the roots are in the same order, and obey the triangle inequality
        rows, threshold = rows._replace(metric=METRICS.index("euclidean")), math.sqrt(threshold)
    outcome = run_kernel(seek_far_items, rows, threshold, items, found, work, run.deadline)
    return outcome, [*forced, *found.tolist()] if outcome == FOUND else None


def dispersion_search(form: MaxMinDiversity, problem: Problem, run: Run) -> Answer:
    """Rounds of local search and of proof, each with twice the work of the last."""
    if not problem.only_count_binds or (problem.count or 0) < max(2, len(problem.space.forced) + 1):
        return by_gains(problem, run)
    floor = greedy(problem, run)
    if floor.selected is None:
        return by_gains(problem, run)
    best, bound, work, seed = BestSet(problem, run.gap), min(floor.bound, form.largest), _FIRST_WORK, run.seed
    best.offer(run.starting_set(problem, floor.selected))
    while bound > best.cutoff and run.remaining > 0:
        patience, seed = int(work / (_WORK_OF_A_MOVE * (form.n + 1000))) + 1, seed + 1
        best.offer(spread(problem, run._replace(seed=seed), Answer(best.selected), patience).selected)
        threshold, outcome = best.cutoff, FOUND
        while outcome != STOPPED and bound > best.cutoff:
            outcome, found = _decide(problem, run, threshold, work)
            if outcome == NONE:
                bound = threshold
            elif outcome == FOUND:
                best.offer(found)
                best.offer(spread(problem, run, Answer(found), patience // 8 + 1).selected)
            elif threshold == best.cutoff and run.remaining > 0:  # too hard as yet, so lower the bound
                threshold, outcome = bound, NONE
            run.report(problem, best.selected, bound)
            threshold = (threshold + best.value) / 2 if outcome == NONE else best.cutoff
            if outcome == NONE and threshold <= cutoff(best.value, 0.0, run.gap + 1e-3):
                break
        work *= 2
    proven = best.proven_by(bound)
    return Answer(best.selected, bound, proven, method="threshold search", timed_out=bound > best.cutoff)
