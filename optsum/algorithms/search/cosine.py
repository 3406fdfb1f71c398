"""The exact method for cosines. No bound but 1 is known, so it scores every feasible set."""

import math

import numpy as np

from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.heuristics.local_search import local_search
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.marginal import marginal_search
from optsum.forms.cosine import Cosine

_QUICK_SETS = 10**7


def cosine_search(form: Cosine, problem: Problem, run: Run) -> Answer:
    """An enumeration that is cut short sees one corner only, so a long one starts from a local search."""
    cheapest = np.sort(problem.costs[problem.space.allowed])
    most = int((cheapest.cumsum() <= problem.space.capacity).sum())
    if math.comb(len(cheapest), min(most, len(cheapest) // 2, 20)) <= _QUICK_SETS:
        start = greedy_floor(problem, run)
    else:
        start = local_search(problem, run, patience=20 * problem.n)
    answer = marginal_search(problem, run, start.selected)
    return answer._replace(bound=min(answer.bound, 1.0))
