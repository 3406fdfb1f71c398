"""submodlib's lazy greedy, on facility location and set cover. Needs `pip install submodlib-py`."""

import numpy as np
from submodlib import FacilityLocationFunction, SetCoverFunction

from optsum.errors import NotApplicable
from optsum.objectives import Coverage, FacilityLocation


def solve(problem, time_limit):
    form, n = problem.form, problem.n
    if (
        not isinstance(form, FacilityLocation | Coverage)
        or problem.constrained
        or n < 2
        or not problem.budget
    ):
        raise NotApplicable("the submodlib adapter takes facility location and coverage under one budget")
    matrix = form.separable.matrix
    if isinstance(form, Coverage):
        sets = [set(row.indices.tolist()) for row in matrix]
        function = SetCoverFunction(n, sets, matrix.shape[1], form.weights.tolist())
    else:
        similarity = np.ascontiguousarray((matrix.toarray().clip(0) * form.weights).T)
        function = FacilityLocationFunction(
            n, "dense", separate_rep=True, n_rep=len(similarity), sijs=similarity
        )
    # submodlib refuses a budget of n or more, so costs are given as shares of the budget.
    costs = np.maximum(problem.costs / problem.budget, 1e-9).tolist()
    picks = function.maximize(1, "LazyGreedy", show_progress=False, costs=costs, costSensitiveGreedy=True)
    chosen = []
    for item, _ in picks:
        if problem.feasible([*chosen, item]):  # it adds up costs in single precision
            chosen.append(item)
    return chosen
