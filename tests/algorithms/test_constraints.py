"""Side constraints and ranked sets, against definitions spelled out here."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import optsum
from analysis.random_problems import all_values, random_problem
from optsum.algorithms.constraints import check_parents
from optsum.errors import InputError
from optsum.objectives import Coverage


@given(st.integers(0, 10**6), st.sampled_from(["exact", "scip", "greedy", "local-search", "lead"]))
def test_all_constraints_at_once(seed, solver):
    rng = np.random.default_rng(seed)
    form, costs = Coverage(rng.random((9, 15)) < 0.3, rng.integers(1, 9, 15)), rng.integers(1, 5, 9)
    groups, parents = rng.integers(0, 3, 9), [int(rng.integers(-1, j)) if j > 3 else -1 for j in range(9)]

    def allowed(s):
        shape = len(s) <= 4 and max(Counter(groups[list(s)]).values(), default=0) <= 2
        ends = 0 in s and 1 not in s and 7 <= costs[list(s)].sum() <= 10
        return shape and ends and all(parents[j] in (-1, *s) for j in s)

    sets = [s for size in range(5) for s in combinations(range(9), size) if allowed(s)]
    rules = {"include": [0], "exclude": [1], "max_items": 4, "min_cost": 7, "parents": parents}
    if not sets:
        with pytest.raises(InputError, match="no selection"):
            optsum.solve(form, 10, costs, solver, groups=groups, group_limit=2, **rules)
        return
    result = optsum.solve(form, 10, costs, solver, groups=groups, group_limit=2, **rules)
    assert tuple(result.selected) in sets
    assert result.status == "feasible" or result.value == max(map(form.value, sets))


@given(
    st.integers(0, 10**6),
    st.sampled_from(["coverage", "clipped counts", "facility location", "falling tables"]),
)
def test_ranked_sets_are_the_best_unpadded_ones(seed, kind):
    problem = random_problem(seed, kind, most=7)
    values = all_values(problem)

    def padded(s):
        return any(
            abs(values[tuple(i for i in s if i != j)] - values[s]) <= 1e-13 * abs(values[s]) for j in s
        )

    lean = sorted((s for s in values if not padded(s)), key=values.get, reverse=True)
    arguments = (problem.form, problem.budget, problem.costs)
    best = optsum.best_sets(*arguments, k=5)
    assert best.complete and [r.value for r in best] == pytest.approx(
        [values[s] for s in lean[:5]], rel=1e-11
    )
    optimal = {s for s in lean if values[s] >= values[lean[0]] * (1 - 1e-12)}
    assert {tuple(r.selected) for r in optsum.best_sets(*arguments)} == optimal
    assert all((r.status == "optimal") == (tuple(r.selected) in optimal) for r in best)


def test_the_cap_on_optimal_sets_is_reported():
    capped, whole = (optsum.best_sets(Coverage(np.eye(5)), 2, cap=cap) for cap in (9, 10))
    assert (len(capped), capped.complete, len(whole), whole.complete) == (9, False, 10, True)


def test_parents_in_their_usual_forms():
    """None, -1, NumPy integers and whole floats are all read."""
    assert check_parents([None, 0, np.int32(1), -1, 3.0], 5).tolist() == [-1, 0, 1, -1, 3]


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ([-1, 0], "2 entries for 3"),
        ([-1, 3, 0], r"parents\[1\] is 3"),
        ([-2, 0, 0], "is -2"),
        ([-1, 0.5, 0], "is 0.5"),
        ([-1, np.nan, 0], "is nan"),
        ([-1, "0", 0], "is '0'"),
        ([-1, True, 0], "is True"),
        ([1, 2, 1], "cycle: 1 -> 2 -> 1"),
        ([-1, 1, 0], "cycle: 1 -> 1"),
        ({0: -1, 1: 0, 2: 0}, "must be a list"),
        (3, "must be a list"),
    ],
)
def test_bad_parents_are_named(parents, message):
    """The message points to the entry or the cycle."""
    with pytest.raises(InputError, match=message):
        check_parents(parents, 3)


def test_a_minimum_that_no_number_of_items_meets_is_refused_at_once():
    with pytest.raises(InputError, match="no selection"):
        optsum.solve(Coverage(np.eye(60)), 20.8, solver="search", min_cost=20.01, time_limit=600)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (lambda: {"exclude": map(int, ["3"])}, [1, 2]),
        (lambda: {"include": (item for item in [0])}, [0, 3]),
        (lambda: {"include": [True, False, False, False]}, [0, 3]),
        (lambda: {"exclude": np.arange(4) > 1}, [0, 1]),
        (lambda: {"include": {0: "a"}.keys(), "exclude": None}, [0, 3]),
        (lambda: {"groups": iter("aabb"), "group_limit": 1}, [1, 3]),
        (lambda: {"groups": {3: "b", 0: "a", 2: "b", 1: "a"}, "group_limit": {"b": 1}}, [1, 3]),
        (lambda: {"groups": np.array([0, 0, 1, 1]), "group_limit": {1: 0}}, [0, 1]),
        (lambda: {"parents": iter([-1, -1, 0, 0])}, [0, 3]),
        (lambda: {"costs": {3: 9, 2: 1, 1: 1, 0: 1}}, [1, 2]),
    ],
)
def test_containers_mean_what_they_do_in_python(rules, expected):
    """Iterators are read once, booleans are a mask, and a dictionary goes by its keys."""
    assert optsum.solve(Coverage(np.eye(4), [1, 2, 3, 4]), 2, **rules()).selected == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"groups": [0, 0, 1, 1], "group_limit": {"0": 1}}, "no item is in that group"),
        ({"groups": [0, 0, 1, 1]}, "add group_limit"),
        ({"groups": "aabb", "group_limit": 1}, "a label for each"),
        ({"groups": [0, np.nan, 1, 1], "group_limit": 1}, r"groups\[1\] is nan"),
        ({"groups": [0, None, 1, 1], "group_limit": 1}, r"groups\[1\] is None"),
        ({"include": [0, 0, 1, 0]}, "looks like a mask"),
        ({"include": [True, False]}, "mask of 2"),
        ({"exclude": "3"}, "not a str"),
        ({"exclude": [-1]}, "0 to 3"),
        ({"max_items": True}, "whole number"),
        ({"costs": {"a": 1}}, "keys 0 to 3"),
        ({"exclud": [1]}, "exclude"),
    ],
)
def test_a_constraint_that_would_be_dropped_or_misread_is_refused(rules, message):
    """The message names the cause."""
    with pytest.raises(InputError, match=message):
        optsum.solve(Coverage(np.eye(4)), 2, **rules)
