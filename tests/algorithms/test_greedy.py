"""The greedy family against its textbook definitions, in exact arithmetic."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import optsum
from optsum.objectives import Additive, Coverage, FeatureBased, Oracle, SaturatedCoverage


def instance(seed, n=9, width=14, share=0.25):
    rng = np.random.default_rng(seed)
    form = Coverage(rng.random((n, width)) < share, rng.integers(1, 5, width))
    return form, rng.integers(1, 6, n).tolist(), int(rng.integers(3, 16))


def plain_greedy(form, costs, budget, start=(), r=1):
    """Every prefix of the run."""
    prefixes = [list(start)]
    while True:
        chosen = prefixes[-1]
        room, base = budget - sum(costs[j] for j in chosen), form.value(chosen)
        gains = {j: form.value([*chosen, j]) - base for j in range(form.n) if costs[j] <= room}
        best = max(gains, key=lambda j: Fraction(gains[j]) / costs[j] ** r, default=None)
        if best is None or gains[best] <= 0:
            return prefixes
        prefixes.append([*chosen, best])


def extensions(form, costs, budget, chosen):
    return [
        [*chosen, j]
        for j in range(form.n)
        if j not in chosen and sum(costs[i] for i in [*chosen, j]) <= budget
    ]


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 2]))
def test_lazy_greedy_picks_what_the_plain_one_does(seed, r):
    form, costs, budget = instance(seed)
    candidates = [plain_greedy(form, costs, budget, r=r)[-1], *extensions(form, costs, budget, [])]
    assert optsum.solve(form, budget, costs, f"greedy:r={r}").order == max(candidates, key=form.value)


@given(st.integers(0, 10**6))
def test_greedy_max_tries_every_prefix_with_one_more_item(seed):
    form, costs, budget = instance(seed)
    sets = [s for p in plain_greedy(form, costs, budget) for s in (p, *extensions(form, costs, budget, p))]
    assert optsum.solve(form, budget, costs, "greedy-max").value == max(map(form.value, sets))


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_pruning_never_changes_what_enumeration_finds(seed, depth):
    form, costs, budget = instance(seed)
    result = optsum.solve(form, budget, costs, f"enumerate:depth={depth}")
    assert result.value == greedy_from_every_seed(form, costs, budget, depth)


def greedy_from_every_seed(form, costs, budget, depth):
    seeds = (s for size in range(depth + 1) for s in combinations(range(form.n), size))
    useful = (s for s in seeds if all(form.gain(s[:k], s[k]) > 0 for k in range(len(s))))
    runs = (plain_greedy(form, costs, budget, s)[-1] for s in useful if sum(costs[j] for j in s) <= budget)
    return max(map(form.value, runs))


@pytest.mark.parametrize("depth", [1, 2])
def test_enumeration_skips_only_seeds_that_cannot_win(depth):
    """Only instances on which enumeration can beat greedy test its bounds."""
    hard = 0
    for seed in range(150):
        form, costs, budget = instance(seed, 10, 30, 0.12)
        floor = optsum.solve(form, budget, costs, "greedy").value
        result = optsum.solve(form, budget, costs, f"enumerate:depth={depth}")
        if result.upper_bound >= floor + 1:
            assert result.value == greedy_from_every_seed(form, costs, budget, depth)
            hard += result.value > floor
    assert hard >= 15


def test_enumeration_tries_items_that_pay_only_together():
    """Each of the pair gains nothing alone."""
    form = Oracle(lambda chosen: 9 * ({1, 2} <= chosen) + (0 in chosen), 3)
    assert optsum.solve(form, 2, solver="enumerate").selected == [1, 2]


@given(st.integers(0, 10**6))
def test_greedy_without_diminishing_returns_rescans_every_gain(seed):
    """Squaring makes gains grow, so an old gain bounds nothing."""
    sets, costs, budget = instance(seed)
    form = Oracle(lambda chosen: sets.value(chosen) ** 2, sets.n)
    candidates = [plain_greedy(form, costs, budget)[-1], *extensions(form, costs, budget, [])]
    assert optsum.solve(form, budget, costs, "greedy").order == max(candidates, key=form.value)


@given(st.integers(0, 10**6))
def test_greedys_bound_is_the_best_prefix_knapsack(seed):
    """Each knapsack is solved here as a linear program."""
    form, costs, budget = instance(seed, 12, 40, 0.15)
    usable = [j for j in range(form.n) if costs[j] <= budget]
    bounds = [form.value(usable)]
    for prefix in plain_greedy(form, costs, budget):
        losses = [-form.gain(prefix, j) for j in usable]
        knapsack = linprog(losses, [[costs[j] for j in usable]], [budget], bounds=(0, 1))
        bounds.append(form.value(prefix) - knapsack.fun)
    assert optsum.solve(form, budget, costs, "greedy").upper_bound == pytest.approx(min(bounds))


def test_greedys_bound_holds_for_a_function_that_can_fall():
    """Greedy takes item 0, after which nothing gains, but the other two are worth 6."""
    form = Coverage.from_sets([range(6), range(3), range(3, 6)]) - Additive([2, 0, 0])
    result = optsum.solve(Oracle(form.value, 3, submodular=True), 2, solver="greedy")
    assert result.value == 4 and result.upper_bound >= 6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solver", ["greedy", "greedy-max", "stochastic"])
def test_updating_gains_by_column_changes_nothing(seed, solver):
    coverage, costs, budget = instance(seed, 300, 200, 0.02)
    for form in (coverage, FeatureBased(coverage.matrix.multiply(np.arange(1, 301)[:, None] / 7))):
        assert form.eager.most_items > budget
        by_column = optsum.solve(form, budget, costs, solver)
        form.eager = None
        lazy = optsum.solve(form, budget, costs, solver)
        assert (by_column.order, by_column.upper_bound) == (lazy.order, pytest.approx(lazy.upper_bound))


@given(st.integers(0, 10**6), st.sampled_from(["greedy", "enumerate", "exact", "local-search:patience=20"]))
def test_an_oracle_runs_the_same_source_uncompiled(seed, solver):
    form, costs, budget = instance(seed, 6)
    oracle = Oracle(form.value, form.n, monotone=True, submodular=True)
    expected = optsum.solve(form, budget, costs, solver)
    result = optsum.solve(oracle, budget, costs, solver)
    assert (result.value, result.guarantee) == (expected.value, expected.guarantee)


HALF, FULL = (1 - 1 / math.e) / 2, 1 - 1 / math.e


@pytest.mark.parametrize(
    ("solver", "costs", "expected"),
    [
        ("greedy:r=0.3", [2, 2, 2], FULL),
        ("greedy", [1, 2, 4], HALF),
        ("greedy:r=0.5", [1, 2, 4], (1 - math.exp(-0.5)) / 2),
        ("greedy-max", [1, 2, 4], 0.5),
        ("enumerate:depth=1", [1, 2, 4], HALF),
        ("enumerate", [1, 2, 4], FULL),
        ("stochastic", [1, 1, 1], None),
        ("exact", [1, 1, 1], None),
    ],
)
def test_the_table_of_guarantees(solver, costs, expected):
    assert optsum.solve(Coverage(np.eye(3)), 4, costs, solver).guarantee == pytest.approx(expected)


@pytest.mark.parametrize(
    ("form", "constraints"),
    [
        (SaturatedCoverage([[1, -1], [1, 3]], 0.5), {}),
        (Additive([1, -1]), {}),
        (Oracle(len, 2), {}),
        (Oracle(lambda s: len(s) + 1, 2, monotone=True, submodular=True), {}),
        (Coverage(np.eye(2)), {"max_items": 1}),
        (Coverage(np.eye(2)), {"parents": [1, -1]}),
    ],
)
def test_no_guarantee_without_its_premises(form, constraints):
    assert optsum.solve(form, 2, solver="greedy", **constraints).guarantee is None


def test_fill_ignores_the_sign_of_the_gain():
    assert optsum.solve(Additive([3, 2, -1]), 3, solver="greedy:fill=true").selected == [0, 1, 2]
