"""The knapsack with a cut on the count, against dynamic programming."""

import numpy as np
import pytest

import optsum
from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.search.knapsack import knapsack_search
from optsum.objectives import Additive

# From sizes and noise to values and costs: the families of Pisinger's benchmarks.
FAMILIES = {
    "strongly correlated": lambda sizes, noise: (sizes + 30, sizes),
    "inverse": lambda sizes, noise: (sizes, sizes + 30),
    "almost": lambda sizes, noise: (sizes + 30 + noise, sizes),
    "almost inverse": lambda sizes, noise: (sizes + noise, sizes + 30),
    "weakly correlated": lambda sizes, noise: (sizes + 20 * noise, sizes),
    "even subset sum": lambda sizes, noise: (2 * sizes, 2 * sizes),
}


def _optimum(values, costs, budget):
    best = np.zeros(budget + 1)
    for value, cost in zip(values, costs):
        if cost <= budget:
            best[cost:] = np.maximum(best[cost:], best[: budget + 1 - cost] + value)
    return best[-1]


@pytest.mark.parametrize("family", FAMILIES)
def test_it_proves_the_optimum(family):
    """Also with costs and values that are not whole, and with an item forced in."""
    for seed in range(150):
        random = np.random.default_rng(seed)
        n = random.integers(2, 25)
        values, costs = FAMILIES[family](random.integers(0, 300, n), random.integers(-4, 5, n))
        budget, scale = int(random.random() * costs.sum()), 0.1 if seed % 2 else 1.0
        values = values + random.random(n) * (seed % 3 == 0)
        problem = Problem(Additive(values), budget * scale, costs * scale)
        optimum = _optimum(values, costs, budget)
        if seed % 5 == 0 and costs[0] <= budget:
            problem = problem.fixing([0])
            optimum = values[0] + _optimum(values[1:], costs[1:], budget - costs[0])
        answer = knapsack_search(problem, Run()).advance().answer()
        assert answer.proven and problem.feasible(answer.selected)
        assert problem.value(answer.selected) == pytest.approx(optimum, rel=1e-12), seed


@pytest.mark.parametrize("family", ["strongly correlated", "inverse"])
def test_the_cut_closes_correlated_problems_in_few_nodes(family):
    """The plain bound leaves these open for millions of nodes, so `search` must turn to this one."""
    values, costs = FAMILIES[family](np.random.default_rng(0).integers(1, 300, 200), 0)
    budget = int(costs.sum() // 2)
    search = knapsack_search(Problem(Additive(values), budget, costs), Run()).advance(1e6)
    assert search.finished and search.progress().nodes < 50
    result = optsum.solve(Additive(values), budget, costs, "search")
    assert (result.status, result.value) == ("optimal", _optimum(values, costs, budget))


def test_a_least_count_is_not_assumed():
    """The best set has fewer items than the fractional knapsack, and no swap from that leads to it."""
    values, costs = [23, 11, 14, 8, 28, 16], [22, 10, 11, 8, 26, 14]
    problem = Problem(Additive(values), 45, costs)
    assert problem.value(knapsack_search(problem, Run()).advance().answer().selected) == 50
