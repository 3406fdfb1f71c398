"""Entropy and D-optimal design as users meet them: values, exact counts, singular input and files."""

import json
import math

import numpy as np
import pytest

import optsum
from optsum.algorithms.problem import Problem
from optsum.errors import InputError, NotApplicable
from optsum.objectives import DOptimal, Entropy, LogDet

VECTORS = np.random.default_rng(0).normal(size=(9, 4))


@pytest.mark.parametrize("kind", [Entropy, LogDet, DOptimal])
def test_swap_ratios_are_ratios_of_determinants(kind):
    form, members = kind(vectors=VECTORS), [1, 3, 4, 6]
    expected = [math.exp(form({*members, 8} - {member}) - form(members)) for member in members]
    assert form.swap_ratios(np.array(members))[:, 8] == pytest.approx(expected)


def test_a_design_is_worth_its_log_determinant_in_any_units():
    vectors = VECTORS * [1e-6, 1, 1e3, 1e7]
    form = DOptimal(vectors)
    assert form(range(6)) == pytest.approx(np.linalg.slogdet(vectors[:6].T @ vectors[:6])[1])
    assert form.gain(range(5), 5) == pytest.approx(form(range(6)) - form(range(5)))
    assert form(range(3)) == -math.inf


def test_quadratic_regression_gets_the_textbook_design():
    """The ends and the middle, with equal replicates."""
    levels = np.linspace(-1, 1, 5).repeat(2)
    result = optsum.solve(DOptimal(np.vander(levels, 3)), 6)
    assert (levels[result.selected].tolist(), result.status) == ([-1, -1, 0, 0, 1, 1], "optimal")


@pytest.mark.parametrize("solver", ["greedy", "local-search", "exact"])
def test_the_count_is_met_though_every_item_loses(solver):
    result = optsum.solve(Entropy(np.diag([0.1, 0.5, 0.2, 0.4])), 2, solver=solver)
    assert (result.selected, result.guarantee, result.ratio_at_least) == ([1, 3], None, None)


def test_greedy_has_a_guarantee_only_where_entropy_is_monotone():
    """In the second matrix both variances exceed 1, but not one given the other."""
    assert optsum.solve(Entropy([[3, 1], [1, 3]]), 1, solver="greedy").guarantee == pytest.approx(
        1 - 1 / math.e
    )
    assert optsum.solve(Entropy([[3, 2.9], [2.9, 3]]), 1, solver="greedy").guarantee is None
    assert optsum.solve(DOptimal(VECTORS), 5, solver="greedy").guarantee is None


@pytest.mark.parametrize("kind", [Entropy, DOptimal])
def test_a_ranking_leaves_out_singular_sets(kind):
    ranking = optsum.best_sets(kind(vectors=[[1, 0], [2, 0], [0, 1]]), 2, k=3)
    assert [result.selected for result in ranking] == [[1, 2], [0, 2]]


def test_a_covariance_of_low_rank_is_not_monotone_and_has_no_program():
    form = Entropy(vectors=50 * np.random.default_rng(2).normal(size=(24, 2)))
    assert not form.monotone
    with pytest.raises(NotApplicable, match="singular"):
        Problem(form, 2).model()


def test_copies_are_never_chosen_together():
    result = optsum.solve(Entropy(vectors=[[9, 0], [9, 0], [0, 0], [0, 1e-9]]), 2)
    assert (result.selected, result.status) == ([0, 3], "optimal")


@pytest.mark.parametrize("solver", ["greedy", "exact", "brute-force"])
@pytest.mark.parametrize(("kind", "count"), [(Entropy, 5), (DOptimal, 3)])
def test_a_count_that_is_always_singular_is_refused(kind, count, solver):
    with pytest.raises(NotApplicable, match="determinant of 0"):
        optsum.solve(kind(vectors=VECTORS), count, solver=solver)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Entropy([[1e-9, 2e-9], [2e-9, 1e-9]]), "negative eigenvalue"),
        (lambda: Entropy(VECTORS), "square"),
        (lambda: Entropy(), "either"),
        (lambda: DOptimal(np.hstack([VECTORS, VECTORS[:, :1]])), "5 columns but rank 4"),
        (lambda: DOptimal([[1, np.nan]]), "vectors"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    ("objective", "key", "form"),
    [("entropy", "covariance", Entropy), ("entropy", "vectors", Entropy), ("d-optimal", "vectors", DOptimal)],
)
def test_numeric_files_give_the_same_optimum(objective, key, form, tmp_path):
    data = VECTORS @ VECTORS.T if key == "covariance" else VECTORS
    path = tmp_path / "instance.json"
    path.write_text(json.dumps({"objective": objective, key: data.tolist(), "budget": 4}))
    [row] = optsum.compare(path, solvers=["exact"], jobs=1)
    assert (row["status"], row["selected"]) == ("optimal", optsum.solve(form(**{key: data}), 4).selected)


def test_greedy_on_many_vectors_picks_as_on_their_matrix():
    vectors = np.random.default_rng(1).normal(size=(300, 8)).astype(np.float32)
    exact = vectors.astype(float)
    lazy, plain = (
        optsum.solve(f, 20, solver="greedy") for f in (LogDet(vectors=vectors), LogDet(exact @ exact.T))
    )
    assert lazy.order == plain.order and lazy.upper_bound == pytest.approx(plain.upper_bound)
