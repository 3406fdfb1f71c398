"""Copy this file and run it beside the others: optsum compare instances/ --solver solvers/template.py

`problem` has n, costs, budget, value(items), feasible(items) and form (the objective).
Return the chosen indices; optsum checks, scores and times them.
"""


def solve(problem, time_limit):
    """Take the items with the most value for their cost, as long as they fit."""
    chosen = []
    for item in sorted(range(problem.n), key=lambda j: -problem.value([j]) / (problem.costs[j] or 1e-9)):
        if problem.feasible([*chosen, item]):
            chosen.append(item)
    return chosen
