"""Plain coverage: dominated items, the tables of the swap search, and the search itself."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum.algorithms.coverage import plain_coverage, without_dominated
from optsum.algorithms.heuristics.covering.population import coverage_search
from optsum.algorithms.heuristics.covering.swaps import anneal, bring_in, new_cover
from optsum.algorithms.heuristics.covering.weighting import weighted_walk
from optsum.algorithms.problem import Problem, Run
from optsum.jit.compiled import run_kernel
from optsum.objectives import Additive, Coverage, FeatureBased


def _discs(n, radius, seed=0):
    random = np.random.default_rng(seed)
    points = random.random((n, 2))
    return Coverage(np.linalg.norm(points[:, None] - points, axis=2) < radius, random.integers(1, 50, n))


def _optimum(problem):
    sets = (list(chosen) for size in range(problem.n + 1) for chosen in combinations(range(problem.n), size))
    return max(problem.value(chosen) for chosen in sets if problem.feasible(chosen))


@pytest.mark.parametrize("seed", range(30))
def test_dropping_dominated_items_keeps_the_optimum(seed):
    """With costs, twins, additive terms, and items forced in or out."""
    random = np.random.default_rng(seed)
    form = Coverage(random.random((7, 5)) < 0.4, random.integers(0, 5, 5))
    if seed % 2:
        form = form + Additive(random.integers(1, 4, 7) * (random.random(7) < 0.4))
    rules = {"include": [0], "exclude": [1]} if seed % 3 == 0 else {}
    problem = Problem(form, 4, random.integers(1, 4, 7), rules)
    assert _optimum(without_dominated(problem)) == _optimum(problem)


def test_which_items_are_dominated():
    """A subset goes unless it is cheaper, and of twins the first stays."""
    form = Coverage.from_sets([{0, 1}, {0, 1}, {1}, {0}, {1, 2}, set()])
    assert without_dominated(Problem(form, 4, [2, 2, 2, 1, 2, 1])).space.allowed.tolist() == [
        1,
        0,
        0,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    "problem",
    [
        Problem(Coverage([[0.5, 0.5], [0.5, 0.0]]), 2),
        Problem(FeatureBased([[1.0, 1.0], [1.0, 0.0]]), 2),
        Problem(Coverage([[1, 1], [1, 0]]) + Additive([-5, 0]), 2),
        Problem(Coverage([[1, 1], [1, 0]]), 2, None, {"groups": [0, 1], "group_limit": {0: 0}}),
    ],
)
def test_nothing_is_dominated_beyond_plain_coverage(problem):
    """In each of these the second item is a subset of the first, and yet needed."""
    assert without_dominated(problem).space.allowed.all()


def test_the_tables_stay_true_through_annealing():
    """After thousands of moves they equal the definition, and no swap gains."""
    matrix, weights = plain_coverage(Problem(_discs(120, 0.15), 10))
    cover, best = new_cover(matrix, weights, 10, np.random.default_rng(0)), np.zeros(10, np.int64)
    run_kernel(bring_in, cover, np.arange(10))
    value = run_kernel(anneal, cover, np.arange(10), 500, 5e7, 0.1, np.inf, best)
    dense, whole = matrix.toarray(), cover.weights.astype(float)
    counts = dense[cover.members].sum(axis=0)
    assert cover.losses[0] > 100
    assert value == whole @ dense[best].any(axis=0) >= whole @ (counts > 0) == cover.value[0]
    assert (cover.open == dense @ (whole * (counts == 0))).all()
    assert (cover.own == (dense[cover.members] * whole * (counts == 1)) @ dense.T).all()
    assert ((cover.open + cover.own).max(axis=1) == cover.own[np.arange(10), cover.members]).all()


@pytest.mark.parametrize("rules", [{}, {"include": [3, 4], "exclude": range(10, 40)}])
def test_local_search_finds_the_optimum_of_a_long_selection(rules):
    """Greedy falls short here. Items forced in or out are kept so."""
    form = _discs(200, 0.1)
    greedy, exact, local = (
        optsum.solve(form, 50, 2, solver, time_limit=100, **rules)
        for solver in ("greedy", "exact", "local-search")
    )
    assert greedy.value < local.value == exact.value


def test_weighting_finds_a_hidden_cover_and_puts_the_weights_back():
    """Twenty of the sets partition the clients, and all others are larger, so greedy is led astray."""
    random = np.random.default_rng(0)
    decoys = [random.choice(200, 11, replace=False) for _ in range(150)]
    form = Coverage.from_sets([*decoys, *np.arange(200).reshape(20, 10)], random.integers(1, 9, 200))
    matrix, weights = plain_coverage(Problem(form, 20))
    cover, best = new_cover(matrix, weights, 20, random), np.zeros(20, np.int64)
    true = cover.weights.astype(float)
    run_kernel(bring_in, cover, np.arange(20))
    run_kernel(weighted_walk, cover, 20_000, 300, np.inf, best)
    assert optsum.solve(form, 20, solver="greedy").value < form.value(best) == form.weights.sum()
    assert (cover.weights == true).all() and cover.value[0] == true.sum()
    assert (cover.own == (matrix[cover.members].toarray() * true) @ matrix.T).all()


def test_the_search_can_be_resumed_and_offered_sets():
    """Work in slices gives the set that one piece gives, and a better set from elsewhere is kept."""
    problem = Problem(_discs(300, 0.1), 25)
    whole, sliced = (coverage_search(problem, Run(), None) for _ in range(2))
    best = whole.advance(2e7)
    while sliced.work < whole.work:
        sliced.advance(1)
    assert sliced.selected == best
    fresh = coverage_search(problem, Run(), None)
    assert problem.value(fresh.selected) < problem.value(best)
    fresh.offer(best)
    assert problem.value(fresh.selected) == problem.value(best)


def test_census_blocks_reach_the_published_optimum(shared):
    """Manhattan with 70 sites, from Maximo, Cordeau and Nascimento (2023)."""
    stored = np.load(shared / "data/census/Manhattan2713.npz")
    matrix = sparse.csr_array((np.ones(len(stored["indices"])), stored["indices"], stored["indptr"]))
    problem = Problem(Coverage(matrix, stored["weights"]), 70)
    assert problem.value(coverage_search(problem, Run(), None).advance(5e9, top=1396333)) == 1396333
