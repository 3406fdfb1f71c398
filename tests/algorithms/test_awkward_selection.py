"""Ordinary inputs that trip up selection tools, on every solver."""

import math

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum import InputError
from optsum.objectives import Additive, Coverage, FacilityLocation, FeatureBased, SaturatedCoverage
from optsum.registry import general_solvers

exact_solvers = pytest.mark.parametrize("solver", general_solvers("exact"))
all_solvers = pytest.mark.parametrize("solver", general_solvers())


def values(*weights):
    return Coverage(np.eye(len(weights)), weights)


@exact_solvers
@pytest.mark.parametrize("scale", [1e-5, 1, 1e7, 1e12])
def test_two_small_items_beat_one_large_at_any_scale(solver, scale):
    result = optsum.solve(values(3 * scale, 2 * scale, 2 * scale), 4, [3, 2, 2], solver)
    assert (result.selected, result.status) == ([1, 2], "optimal")


def test_greedy_misses_the_optimum_and_says_by_how_much_at_most():
    result = optsum.solve(values(6, 5, 5), 10, [6, 5, 5], "greedy")
    assert (result.value, result.status, result.upper_bound) == (6, "feasible", pytest.approx(10))
    assert result.guarantee == pytest.approx((1 - 1 / math.e) / 2)


def test_the_single_item_step():
    assert optsum.solve(values(2, 10), 10, [1, 10], "greedy").selected == [1]


@all_solvers
@pytest.mark.parametrize(
    ("costs", "budget", "count"), [([12] * 20, 20, 1), ([1.5, 1.5], 2, 1), ([0.1, 0.2], 0.3, 2)]
)
def test_costs_are_neither_rounded_nor_compared_naively(solver, costs, budget, count):
    assert len(optsum.solve(values(*[1] * len(costs)), budget, costs, solver).selected) == count


@exact_solvers
def test_a_set_that_fits_only_within_a_back_ends_tolerance_is_refused(solver):
    result = optsum.solve(values(5, 5, 6), 1, [0.5, 0.5 + 1e-8, 0.9], solver)
    assert (result.selected, result.status) == ([2], "optimal")


@exact_solvers
def test_one_huge_weight_does_not_hide_the_small_ones(solver):
    rng = np.random.default_rng(1)
    matrix, weights, costs = rng.random((16, 40)) < 0.15, rng.integers(1, 9, 40), rng.integers(3, 12, 16)
    weights[np.flatnonzero(matrix.any(axis=0))[0]] += 10**6
    sets = (np.arange(2**16)[:, None] >> np.arange(16)) & 1
    optimum = ((sets[sets @ costs <= 35] @ matrix > 0) @ weights).max()
    result = optsum.solve(Coverage(matrix, weights), 35, costs, solver)
    assert (result.value, result.status) == (optimum, "optimal")


@exact_solvers
def test_weights_too_far_apart_for_a_back_end_give_no_false_proof(solver):
    result = optsum.solve(values(1e12, 6, 5, 5), 11, [1, 6, 5, 5], solver)
    assert result.upper_bound >= 1e12 + 10
    assert result.status == "feasible" or result.selected == [0, 2, 3]


@pytest.mark.parametrize(
    "solver", [name for name in general_solvers() if name not in ("lead", "random", "random-greedy")]
)
def test_of_two_identical_items_only_the_first_is_taken(solver):
    assert optsum.solve(Coverage([[1, 1, 0], [1, 1, 0], [0, 0, 1]]), 3, solver=solver).selected == [0, 2]


@all_solvers
def test_a_free_item_is_taken_even_with_no_budget(solver):
    result = optsum.solve(values(1, 5), 0, [0, 1], solver)
    assert (result.selected, result.value) == ([0], 1)
    assert result.upper_bound in (None, pytest.approx(1))


@all_solvers
def test_nothing_fits_or_everything_does(solver):
    for budget in (0, 0.5):
        empty = optsum.solve(values(1, 2), budget, solver=solver)
        assert empty.selected == [] and "Nothing fits" in empty.note
    assert optsum.solve(values(1, 2), math.inf, solver=solver).selected == [0, 1]
    assert optsum.solve(Coverage(np.zeros((0, 3))), 5, solver=solver).selected == []


def test_an_optimum_of_zero_has_ratio_one():
    instance = optsum.Instance(
        "zero", numeric={"objective": "coverage", "sets": [[0]], "weights": [0]}, budget=1
    )
    assert {row["ratio"] for row in optsum.compare(instance)} == {1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: optsum.solve(values(1, 1), 1, [1, -2]), r"costs\[1\] is -2"),
        (lambda: optsum.solve(values(1, 1), 1, [1]), "costs must be 2 numbers"),
        (lambda: optsum.solve(values(1, 1), math.nan), "budget"),
        (lambda: FacilityLocation([[1, 0], [math.nan, 1]]), r"\[1, 0\] is nan"),
        (lambda: SaturatedCoverage(sparse.csr_array([[1, math.inf]])), r"\[0, 1\] is inf"),
        (lambda: FacilityLocation([[1, 0], [1]]), "row 1 has 1 entries"),
        (lambda: FeatureBased([[1, -1]]), r"\[0, 1\] is -1"),
        (lambda: Coverage.from_sets([[0], [7]], [1, 1]), r"sets\[1\] holds 7"),
        (lambda: optsum.solve(values(1), 1, solver="gredy"), "did you mean 'greedy'"),
        (lambda: optsum.solve(values(1), 1, solver="greedy:r=x"), "must be a number"),
        (lambda: optsum.solve(values(1), 1, solver="enumerate:dept=1"), "did you mean 'depth'"),
        (lambda: optsum.solve(values(1), 1, max_item=1), "did you mean 'max_items'"),
        (lambda: optsum.solve(len, 1), "Oracle"),
        (lambda: values(1) + Additive([1, 2]), "1 and 2 items"),
    ],
)
def test_bad_input_is_refused_by_place(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_input_is_never_rescaled():
    assert FeatureBased([[4], [9], [16]]).value([0]) == 2


@pytest.mark.parametrize(
    "convert",
    [
        sparse.csr_matrix,
        sparse.coo_array,
        np.float32,
        np.int64,
        np.asfortranarray,
        np.ndarray.tolist,
        np.copy,
    ],
)
def test_every_kind_of_array_gives_the_same_answer_and_stays_unchanged(convert):
    original = np.random.default_rng(0).integers(0, 9, (12, 9)).astype(float)
    given = convert(original.copy())
    if convert is np.copy:
        given.flags.writeable = False
    for solver in ("greedy", "exact"):
        expected = optsum.solve(FacilityLocation(original), 3, solver=solver)
        assert optsum.solve(FacilityLocation(given), 3, solver=solver).selected == expected.selected
    assert (sparse.csr_array(given).toarray() == original).all()


def test_a_large_dense_matrix_is_used_where_it_lies():
    """Also in single precision, by column and inside a mixture."""
    matrix = np.asfortranarray(np.random.default_rng(0).random((150, 150)), np.float32)
    dense, stored = (
        FacilityLocation(m) + 2 * SaturatedCoverage(m, 0.03) for m in (matrix, sparse.csr_array(matrix))
    )
    assert all(np.shares_memory(part.matrix, matrix) for _, part in dense.parts)
    first, second = (optsum.solve(form, 6, solver="greedy") for form in (dense, stored))
    assert (first.order, first.upper_bound) == (second.order, pytest.approx(second.upper_bound))
