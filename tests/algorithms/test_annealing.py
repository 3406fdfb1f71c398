"""Annealing of long selections under costs."""

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum.algorithms.heuristics.annealing import annealed
from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.problem import Problem, Run
from optsum.objectives import Coverage, FeatureBased


@pytest.mark.parametrize("function", [Coverage, FeatureBased])
@pytest.mark.parametrize("rules", [{}, {"include": [0, 1], "exclude": range(2, 30)}])
def test_it_closes_most_of_the_gap_that_greedy_leaves(function, rules):
    """The set is feasible, and at least halfway from greedy's to the optimum."""
    random = np.random.default_rng(1)
    matrix = sparse.csr_array((random.random((300, 400)) < 0.012).astype(float))
    form, costs = function(matrix, weights=random.integers(1, 9, 400)), random.integers(3, 9, 300)
    problem = Problem(form, 260, costs, rules)
    start = greedy_floor(problem, Run()).selected
    selected = annealed(problem, Run(), start)
    greedy, optimum = (
        form.value(start),
        optsum.solve(form, 260, costs, "search", time_limit=60, **rules).value,
    )
    assert problem.feasible(selected)
    assert form.value(selected) >= (greedy + optimum) / 2 > greedy
