"""The two diversities as users meet them, and random greedy."""

import json
from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import optsum
from optsum.algorithms.heuristics.random_greedy import follow_draws
from optsum.algorithms.problem import Problem
from optsum.errors import InputError
from optsum.objectives import Additive, GraphCut, MaxMinDiversity, MaxSumDiversity

POINTS = np.random.default_rng(0).normal(size=(12, 3))
DISTANCES = cdist(POINTS, POINTS)
KINDS = {MaxSumDiversity: sum, MaxMinDiversity: min}


def optimum(kind, size, distances=DISTANCES):
    sets = combinations(range(len(distances)), size)
    return max(KINDS[kind](distances[pair] for pair in combinations(items, 2)) for items in sets)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine"])
def test_values_and_gains_follow_scipy_s_distances(kind, metric):
    """From points and from their matrix alike."""
    distances, items = cdist(POINTS, POINTS, metric), [3, 9, 4, 11]
    expected = KINDS[kind](distances[pair] for pair in combinations(items, 2))
    for form in (kind(POINTS, metric), kind(distances=distances)):
        assert form.value(items) == pytest.approx(expected) and form.value([5]) == form.value([]) == 0
        assert sum(form.gain(items[:place], items[place]) for place in range(4)) == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_every_solver_takes_exactly_the_count(kind):
    """Greedy is within its half, and the others reach the optimum."""
    best, greedy = optimum(kind, 4), optsum.solve(kind(POINTS), 4, solver="greedy")
    assert len(greedy.selected) == 4 and greedy.guarantee == 0.5 and greedy.upper_bound >= best
    for solver in ("local-search", "exact", "highs"):
        result = optsum.solve(kind(POINTS), 4, solver=solver)
        assert len(result.selected) == 4 and result.value == pytest.approx(best)


@pytest.mark.parametrize("kind", KINDS)
def test_the_half_is_claimed_only_where_its_premises_hold(kind):
    """It needs the triangle inequality, a count, and nothing forced."""

    def guarantee(form, **options):
        return optsum.solve(form, 4, solver="greedy", **options).guarantee

    assert guarantee(kind(distances=DISTANCES)) == 0.5
    assert guarantee(kind(distances=DISTANCES**2)) is guarantee(kind(POINTS, "cosine")) is None
    assert (
        guarantee(kind(POINTS), include=[0, 1]) is guarantee(kind(POINTS), costs=np.arange(1, 13) / 4) is None
    )


def test_greedy_under_costs_starts_from_an_item_that_leaves_room():
    """The outlier would use the whole budget, and alone be worth nothing."""
    result = optsum.solve(MaxSumDiversity([[0], [1], [2], [9]]), 2, [1, 1, 1, 2], solver="greedy")
    assert result.selected == [0, 2]


def test_relevance_joins_the_distances():
    """The sum keeps the exact count, even where an item only does harm."""
    relevance = np.linspace(-9, 1, 12)
    result = optsum.solve(Additive(relevance) + 0.1 * MaxSumDiversity(POINTS), 4)
    sets = map(list, combinations(range(12), 4))
    assert result.status == "optimal" and len(result.selected) == 4
    assert result.value == pytest.approx(
        max(relevance[s].sum() + DISTANCES[s][:, s].sum() / 20 for s in sets)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MaxSumDiversity(), "either points or distances"),
        (lambda: MaxSumDiversity(POINTS, "hamming"), "metric"),
        (lambda: MaxSumDiversity([[0, 0], [1, 0]], "cosine"), "all zeros"),
        (lambda: MaxMinDiversity(distances=[[1, 0.2], [0.2, 1]]), "similarities"),
        (lambda: MaxMinDiversity(distances=[[0, 1], [2, 0]]), "symmetric"),
        (lambda: MaxMinDiversity(distances=[[0, -1], [-1, 0]]), "negative"),
        (lambda: optsum.solve(MaxSumDiversity(POINTS), 13), "only 12"),
        (lambda: optsum.solve(MaxSumDiversity(POINTS), 2.5), "number of items"),
    ],
)
def test_bad_input_is_named(call, message):
    """Each of these would otherwise give a set that means nothing."""
    with pytest.raises(InputError, match=message):
        call()


def test_numeric_instances_hold_points_or_distances(tmp_path):
    """`compare` gives greedy's ratio to the proven optimum."""
    for name, data in (("sum", {"points": POINTS.tolist()}), ("min", {"distances": DISTANCES.tolist()})):
        record = {"objective": f"max-{name}-diversity", "budget": 3, **data}
        (tmp_path / f"{name}.json").write_text(json.dumps(record))
    rows = list(optsum.compare(tmp_path, solvers=["greedy", "exact"], jobs=1))
    optima = {row["instance"]: row["optimum"] for row in rows}
    assert optima == pytest.approx({"sum": optimum(MaxSumDiversity, 3), "min": optimum(MaxMinDiversity, 3)})
    assert all(0.5 <= row["ratio"] <= 1 for row in rows)


def test_random_greedy_reaches_its_share_in_expectation():
    """Over all draws, on a cut. Each first draw takes another of the best items."""
    upper = np.triu(np.random.default_rng(1).random((7, 7)) ** 3, 1)
    form = GraphCut(upper + upper.T)
    space, draws = Problem(form, 4).space, product(range(4), repeat=4)
    sets = [
        follow_draws(form.kernel, space, form.start(), np.array(own), np.inf)[0].tolist() for own in draws
    ]
    best = max(form.value(items) for size in range(5) for items in combinations(range(7), size))
    assert best / np.e <= np.mean([form.value(items) for items in sets]) < best
    assert {items[0] for items in sets} == set(np.argsort(-form.relevance)[:4])
    assert optsum.solve(form, 4, solver="random-greedy", seed=3).order in sets


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rules", [{}, {"include": [7], "exclude": range(100, 250)}])
def test_greedy_on_many_cosines_takes_the_items_that_it_takes_from_their_matrix(kind, rules):
    """Long vectors have a route of their own."""
    vectors = np.random.default_rng(2).normal(size=(300, 200))
    forms = kind(vectors, "cosine"), kind(distances=cdist(vectors, vectors, "cosine"))
    quick, plain = (optsum.solve(form, 8, solver="greedy", **rules) for form in forms)
    assert quick.order == plain.order and quick.value == pytest.approx(plain.value)
