"""Further budgets, minimums for groups and conflicts, against definitions spelled out here."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum.algorithms.conflicts import conflict_rows
from optsum.errors import InputError
from optsum.objectives import Additive, Coverage

SOLVERS = ["exact", "greedy", "greedy-max", "stochastic", "enumerate", "local-search", "lead", "brute-force"]


def _instance(seed):
    rng = np.random.default_rng(seed)
    form = Coverage(rng.random((10, 16)) < 0.3, rng.integers(1, 9, 16))
    costs, prices, groups = rng.integers(1, 6, 10), rng.integers(0, 9, 10) / 10, np.arange(10) % 3
    conflicts = [pair for pair in combinations(range(10), 2) if rng.random() < 0.25]
    sets = [
        chosen
        for size in range(7)
        for chosen in map(list, combinations(range(10), size))
        if costs[chosen].sum() <= 9
        and round(prices[chosen].sum(), 6) <= 1.2
        and len(set(groups[chosen])) == 3
        and not set(combinations(chosen, 2)).intersection(conflicts)
    ]
    rules = {"limits": [(prices, 1.2)], "conflicts": conflicts, "groups": groups, "group_minimum": 1}
    return form, costs, rules, sets


@pytest.mark.parametrize("seed", range(20))
def test_every_solver_keeps_to_them(seed):
    """Exact solvers prove the best set, no solver claims a guarantee, and an impossible case is an error."""
    form, costs, rules, sets = _instance(seed)
    for solver in [*SOLVERS, *(["scip", "highs", "cbc", "cp-sat"] if seed < 2 else [])]:
        if not sets:
            with pytest.raises(InputError, match="no selection meets"):
                optsum.solve(form, 9, costs, solver, **rules)
            continue
        result, best = optsum.solve(form, 9, costs, solver, **rules), max(map(form.value, sets))
        assert result.selected in sets and result.guarantee is None
        assert result.upper_bound is None or result.upper_bound >= best
        assert result.status == "optimal" or solver in SOLVERS[1:-1]


@pytest.mark.parametrize("seed", range(5))
def test_conflict_rows_hold_every_pair_and_no_other(seed):
    """The cliques stand for just the pairs given, in fewer rows."""
    table = np.triu(np.random.default_rng(seed).random((14, 14)) < 0.5, 1)
    for given in (np.argwhere(table), table | table.T | np.eye(14, dtype=bool), sparse.csr_array(table)):
        rows, _ = conflict_rows(given, 14)
        assert (np.triu((rows.T @ rows).toarray() > 0, 1) == table).all() and rows.shape[0] < table.sum()


def test_a_limit_is_met_exactly_and_may_be_zero_or_infinite():
    """0.1 + 0.2 fits 0.3, as it does for the budget."""
    form = Additive([2, 2, 3, 1])
    assert optsum.solve(form, 4, limits=[([0.1, 0.2, 0.3, 1e300], 0.3)]).selected == [0, 1]
    assert optsum.solve(form, 4, limits=[([0, 1e-30, 0, 1], 0), ([1, 1, 1, 1], np.inf)]).selected == [0, 2]


def test_greedy_keeps_room_for_the_best_members_of_a_poor_group():
    """It takes the best of each group and no more than it must from the poor one, with no repair."""
    values, groups = np.r_[np.arange(100, 130), np.arange(30)], np.arange(60) // 30
    for rules in ({"budget": 6}, {"budget": 60, "max_items": 6}):
        result = optsum.solve(Additive(values), solver="greedy", groups=groups, group_minimum=2, **rules)
        assert result.selected == [26, 27, 28, 29, 58, 59] and not result.method


def test_minimums_that_just_fit_are_possible():
    """The forced item counts towards its group, and each group is reckoned by its cheapest members."""
    rules = {"groups": [0, 0, 0, 1, 1, 1], "group_minimum": 2, "include": [0]}
    assert optsum.solve(Additive(np.ones(6)), 9, [3, 9, 1, 2, 9, 3], **rules).selected == [0, 2, 3, 5]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"group_minimum": 4, "conflicts": [(0, 1)]}, "the budget of 35 and group_minimum together"),
        ({"group_minimum": 2, "max_items": 19, "exclude": [5]}, "meets max_items and group_minimum together"),
        ({"group_minimum": {3: 41}}, "group 3 needs 41, but it has only 40"),
        ({"group_minimum": 2, "group_limit": 1}, "needs 2, but group_limit allows 1"),
        (
            {"group_limit": 9, "include": [1, 2], "conflicts": [(1, 2)]},
            "meets conflicts and include together",
        ),
        (
            {"group_minimum": 1, "limits": [(np.ones(400), 99), (np.ones(400), 9)]},
            r"s limits\[1\] and group_m",
        ),
        ({"group_limit": 9, "limits": (np.ones(400), 9)}, "a list of pairs"),
        ({"group_limit": 9, "limits": [(np.ones(3), 9)]}, "must be 400 numbers"),
        ({"group_limit": 9, "limits": [(np.ones(400), -1)]}, "not negative"),
        ({"group_limit": 9, "conflicts": (0, 4)}, "a list of pairs"),
        ({"group_limit": 9, "conflicts": [(4, 4)]}, "different items"),
        ({"group_limit": 9, "conflicts": [(4, 400)]}, "0 to 399"),
    ],
)
def test_what_is_impossible_or_malformed_is_named(rules, message):
    """Among 400 items, where no enumeration could tell."""
    with pytest.raises(InputError, match=message):
        optsum.solve(Additive(np.arange(400)), 35, groups=np.arange(400) % 10, **rules)


def test_on_text():
    """A limit goes by unit, and all three enter the signature."""
    sentences = ["Cats sleep all day long.", "Dogs bark at night.", "Birds sing.", "Fish swim."]
    summary = optsum.summarize(sentences, 20, "concepts", limits={"sentences": 2}, conflicts=[(0, 1)])
    assert len(summary.selected) == 2 and summary.selected != [0, 1]
    assert "limits:sentences=2" in summary.row["signature"] and "conflicts" in summary.row["signature"]
    with pytest.raises(InputError, match="did you mean 'chars'"):
        optsum.summarize(sentences, 20, "concepts", limits={"char": 2})
