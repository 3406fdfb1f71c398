"""What greedy needs on the diversities: a first item, and the premises of its guarantee of 1/2."""

import numpy as np

from optsum.algorithms.problem import Answer, Problem
from optsum.forms.diversity import Diversity, MaxSumDiversity


def _has_relevance(form: Diversity) -> bool:
    return isinstance(form, MaxSumDiversity) and bool(np.any(form.relevance))


def opened(form: Diversity, problem: Problem) -> Problem:
    """With a first item forced in: of those that leave room for another, the farthest from item 0."""
    space = problem.space
    if len(space.forced) or space.allowed.sum() < 2 or (_has_relevance(form) and form.start().max() > 0):
        return problem
    cheapest, runner_up = np.partition(problem.costs[space.allowed], 1)[:2]
    partners = np.where(problem.costs == cheapest, runner_up, cheapest)
    usable = space.allowed & (problem.costs + partners <= space.capacity)
    too_large = space.amounts > np.maximum(space.limits, 0)[space.rows]
    usable[np.repeat(np.arange(form.n), np.diff(space.starts))[too_large]] = False
    return problem.fixing([int(np.where(usable, form.from_first, -1).argmax())]) if usable.any() else problem


def within_half(problem: Problem, answer: Answer) -> Answer:
    """Greedy's answer with the guarantee of 1/2, if it is on a diversity and the premises hold."""
    form, selected = problem.form, answer.selected
    if not isinstance(form, Diversity) or not problem.only_count_binds or len(problem.space.forced):
        return answer
    if selected is None or answer.timed_out or _has_relevance(form) or not form.is_metric_at(selected):
        return answer
    return answer._replace(guarantee=0.5, bound=(2 + 1e-10) * form.value(selected))
