"""The textbook PuLP model of budgeted coverage, for rouge, concepts, coverage and saturated-coverage."""

import pulp

from optsum.errors import NotApplicable
from optsum.forms.shapes import CAP


def solve(problem, time_limit):
    form = problem.form.separable
    if form is None or (form.shapes != CAP).any() or form.additive.any() or problem.constrained:
        raise NotApplicable("this model is for coverage under one budget")
    model = pulp.LpProblem("coverage", pulp.LpMaximize)
    chosen = [model.add_variable(f"x{j}", cat="Binary") for j in range(problem.n)]
    covered = [model.add_variable(f"y{u}", None, cap) for u, cap in enumerate(form.parameters.tolist())]
    model += pulp.lpDot(form.weights.tolist(), covered)
    model += pulp.lpDot(problem.costs.tolist(), chosen) <= problem.budget
    for level, column in zip(covered, form.matrix.T.tocsr()):
        model += level <= pulp.lpDot(column.data.tolist(), [chosen[j] for j in column.indices])
    # Some of the time is left for reading the answer back.
    model.solve(
        pulp.COIN_CMD(path=pulp.apis.coin_api.pulp_cbc_path, msg=False, gapRel=0, timeLimit=0.8 * time_limit)
    )
    return [j for j, variable in enumerate(chosen) if (variable.value() or 0) > 0.5]
