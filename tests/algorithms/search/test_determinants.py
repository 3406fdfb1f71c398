"""The searches for determinants and cosines against enumeration, on problems large enough to branch."""

import csv
import math
import os
from pathlib import Path

import numpy as np
import pytest

import optsum
from analysis.random_problems import feasible_sets
from optsum.algorithms.bounds.cells import in_cells
from optsum.algorithms.bounds.concave.determinants import minors
from optsum.algorithms.bounds.whole_gains import whole_gains_bound
from optsum.algorithms.heuristics.exchange import exchange
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search import determinants, session
from optsum.algorithms.search.concave import concave_search
from optsum.algorithms.search.cosine import search as cosine
from optsum.algorithms.search.cosine.quadratic import rows_of
from optsum.algorithms.search.ladder import descend
from optsum.objectives import Additive, Cosine, DOptimal, Entropy, LogDet


@pytest.fixture
def uncompiled(monkeypatch):
    """The tree and its bound run as plain Python, which on these sizes is quicker than compiling them."""
    monkeypatch.setattr(session, "run_kernel", lambda function, *arguments: function(*arguments))
    monkeypatch.setattr(determinants, "_FEW_SETS", 0)


def log_dets(matrix, sets):
    return np.linalg.slogdet(np.where(sets[:, :, None] * sets[:, None] > 0, matrix, np.eye(len(matrix))))[1]


def of_size(n, size, **rules):
    sets = feasible_sets(size, np.ones(n), rules)
    return sets[sets.sum(axis=1) == size]


def covariance(rng, n):
    vectors = rng.normal(size=(n, n + 4)) + rng.normal(size=n + 4)
    return vectors @ vectors.T / n


def proven_value(problem, answer):
    assert answer.proven and problem.feasible(answer.selected)
    return problem.value(answer.selected)


@pytest.mark.parametrize(
    ("relaxation", "n", "size"),
    [(minors.FACTORIZATION, 24, 4), (minors.COMPLEMENT, 15, 11), (minors.LINX, 15, 7)],
)
def test_each_relaxation_finds_the_largest_entropy(uncompiled, relaxation, n, size):
    matrix = covariance(np.random.default_rng(n), n)
    problem = Problem(Entropy(matrix), size)
    part = minors.minor_part(problem.form, problem, Run(), relaxation)
    answer = concave_search(problem, Run(), part, start=range(size)).advance().answer()
    assert proven_value(problem, answer) == pytest.approx(log_dets(matrix, of_size(n, size)).max())


def test_the_race_and_the_ladder_end_in_the_optimum(uncompiled, monkeypatch):
    """With turns so short that no bound finishes in its first."""
    monkeypatch.setattr(determinants, "_TURN", 1.0)
    matrix = covariance(np.random.default_rng(1), 15)
    problem = Problem(Entropy(matrix), 4)
    answer = determinants.determinant_search(problem.form, problem, Run())
    assert proven_value(problem, answer) == pytest.approx(log_dets(matrix, of_size(15, 4)).max())


def test_a_sum_under_costs_and_side_constraints(uncompiled):
    rng, n = np.random.default_rng(2), 15
    matrix, relevance, costs = covariance(rng, n), rng.random(n), rng.integers(4, 10, n).astype(float)
    rules = {"groups": (np.arange(n) % 3).tolist(), "group_limit": 2, "include": [3]}
    problem, sets = (
        Problem(2 * LogDet(matrix) + Additive(relevance), 28, costs, rules),
        feasible_sets(28, costs, rules),
    )
    best = (2 * log_dets(matrix + np.eye(n), sets) + sets @ relevance).max()
    answer = concave_search(problem, Run(), start=[3]).advance().answer()
    assert proven_value(problem, answer) == pytest.approx(best)


def test_the_best_design_is_proven(uncompiled):
    vectors = np.random.default_rng(3).normal(size=(18, 3))
    problem, sets = Problem(DOptimal(vectors), 5), of_size(18, 5)
    best = np.linalg.slogdet(np.einsum("si,ij,ik->sjk", sets, vectors, vectors))[1].max()
    assert proven_value(
        problem, determinants.determinant_search(problem.form, problem, Run())
    ) == pytest.approx(best)


@pytest.mark.parametrize("rules", [{}, {"groups": [0, 1, 2] * 5, "group_limit": 1}, {"min_cost": 12}])
def test_whole_gains_with_twins_of_unequal_cost(uncompiled, rules):
    for seed in range(14):
        rng = np.random.default_rng(seed)
        vectors = (rng.integers(0, 4, (8, 5)) * (rng.random((8, 5)) < 0.5))[rng.integers(8, size=15)]
        costs = rng.integers(2, 7, 15) * (1.0 if seed % 3 else 1.01)
        problem, sets = (
            Problem(LogDet(vectors=vectors), 14.2, costs, rules),
            feasible_sets(14.2, costs, rules),
        )
        search = session.search_under(whole_gains_bound(problem.form, problem), problem, Run(), method="")
        best = log_dets(vectors @ vectors.T + np.eye(15), sets).max()
        assert proven_value(problem, search.advance().answer()) == pytest.approx(best), seed


@pytest.mark.parametrize(
    "rules",
    [{}, {"include": [0], "exclude": [1]}, {"max_items": 3}, {"parents": [-1, 0, 1, 0], "min_cost": 15}],
)
def test_the_best_cosine_is_found_from_a_poor_start(rules, monkeypatch):
    """Every other case goes down the ladder, and some have costs that are not whole."""
    for seed in range(12):
        rng, n = np.random.default_rng(seed), 15 + 2 * seed
        vectors = rng.normal(size=(n, 3 + seed)) + 0.3
        vectors[2] = 0
        costs = rng.integers(4, 13, n) * (1.0 if seed % 3 else 0.97)
        own = rules | {"parents": rules["parents"] + [-1] * (n - 4)} if "parents" in rules else rules
        problem, sets = Problem(Cosine(vectors), 22, costs, own), feasible_sets(22, costs, own)
        sums = sets @ vectors
        values = sums @ problem.form.direction / np.maximum(np.linalg.norm(sums, axis=1), 1e-9)
        poor = Answer(np.flatnonzero(sets[np.argsort(values)[-20:][0]]).tolist())
        monkeypatch.setattr(cosine, "_QUICK_SETS", math.inf if seed % 2 else 0)
        for name in ("greedy_floor", "local_search"):
            monkeypatch.setattr(cosine, name, lambda *_, start=poor, **__: start)
        answer = cosine.cosine_search(problem.form, problem, Run())
        assert proven_value(problem, answer) == pytest.approx(values.max(), abs=1e-12), seed


def test_a_cosine_takes_a_vector_of_zeros_to_reach_a_minimum():
    problem = Problem(Cosine([[1, 0.5], [0, 0], [1, 0.1], [0, 1]], [1, 0]), 2, None, {"min_cost": 2})
    assert 1 in rows_of(problem.form, problem).items
    assert sorted(cosine.cosine_search(problem.form, problem, Run()).selected) == [1, 2]


def test_two_twins_can_beat_a_slightly_worse_set(uncompiled):
    """The twins are worth log 3, and one of them with the third item log 2.9."""
    problem = Problem(LogDet([[1, 1, 0], [1, 1, 0], [0, 0, 0.45]]), 2)
    bound = whole_gains_bound(problem.form, problem)
    search = session.search_under(bound, problem, Run(), method="", start=[0, 2])
    assert proven_value(problem, search.advance().answer()) == pytest.approx(math.log(3))


def test_what_fits_a_room_fits_its_cells():
    cells, cells_per_cost = in_cells(np.full(3, 1 / 3), 1.0)
    assert 500 < cells.sum() <= cells_per_cost


def test_a_ladder_that_is_cut_short_keeps_its_last_rung():
    """The third attempt runs out of time, and the second has proven nothing but its floor."""
    problem, floors = Problem(Additive([1.0, 2.0]), 1), []

    def attempt(floor, start):
        floors.append(floor)
        return (Answer(start, -math.inf, True) if len(floors) < 3 else Answer(start, 100.0)), 10.0 ** len(
            floors
        )

    answer = descend(problem, Run(), attempt, Answer([0], 9.0))
    assert not answer.proven and answer.bound == floors[1] < floors[0] < 9


@pytest.mark.parametrize("kind", [Entropy, LogDet, DOptimal])
def test_exchange_reaches_the_optimum_and_keeps_fixed_items(kind):
    form = kind(vectors=np.random.default_rng(4).normal(size=(16, 4)))
    problem = Problem(form, 4, None, {"include": [0], "exclude": [1]})
    best = max(form.value(np.flatnonzero(row)) for row in of_size(16, 4, include=[0], exclude=[1]))
    selected = exchange(problem, Run(), [0, 2, 3, 4])
    assert problem.feasible(selected) and form.value(selected) == pytest.approx(best)


@pytest.mark.skipif("OPTSUM_DATA" not in os.environ, reason="needs the public data")
def test_published_optima_of_maximum_entropy_sampling():
    root = Path(os.environ["OPTSUM_DATA"])
    rows = csv.DictReader((root / "expected/entropy.csv").read_text().splitlines())
    form = Entropy(np.load(root / "data/entropy/c63.npy"))
    for row in [row for row in rows if row["optimum"]][::9]:
        result = optsum.solve(form, int(row["s"]), time_limit=600)
        assert (result.status, result.value) == ("optimal", pytest.approx(float(row["optimum"]), abs=1e-5))
