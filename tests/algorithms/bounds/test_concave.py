"""All that the concave bound says of a node, against the values of the node's sets. It runs uncompiled."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from optsum.algorithms.bounds.concave import bound as concave_bound
from optsum.algorithms.bounds.concave import columns, pair_parts, pairs, semidefinite
from optsum.algorithms.bounds.concave.part import Region
from optsum.algorithms.bounds.concave.region import bound_plane
from optsum.algorithms.bounds.fixing import new_candidates, reset_candidates
from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.partial import begin, new_incumbent, push
from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.search import concave, counts, general, session, tree
from optsum.algorithms.search import pairs as pair_search
from optsum.objectives import FacilityLocation, FeatureBased, MaxSumDiversity, Pairwise

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
KINDS = ["points", "matrix", "penalties", "signed", "columns", "groups", "two parts"]


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    for module in (concave_bound, columns, pair_parts, semidefinite, session):
        monkeypatch.setattr(module, "run_kernel", lambda function, *arguments: function(*arguments))


@cache
def case(kind, seed, n=16, size=4):
    """A problem, its feasible sets as rows of 0 and 1, and their values."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    points, upper = rng.normal(size=(n, 5)), np.triu(rng.random((n, n)), 1)
    relevance, entries, labels = rng.random(n), rng.random((n, 4)), rng.integers(0, 3, n)
    sets = np.array([np.isin(range(n), s) for k in range(size + 1) for s in combinations(range(n), k)], float)

    def paired(matrix):
        return ((sets @ np.triu(matrix, 1)) * sets).sum(axis=1)

    form, values = MaxSumDiversity(points), paired(cdist(points, points))
    if kind == "matrix":
        form, values = MaxSumDiversity(distances=upper + upper.T), paired(upper)
    elif kind in ("penalties", "signed", "two parts"):
        upper = np.triu(upper - (0.5 if kind == "signed" else 0.0), 1)
        own = Pairwise(relevance, upper + upper.T), sets @ relevance - paired(upper)
        form, values = (0.3 * form + 2 * own[0], 0.3 * values + 2 * own[1]) if kind == "two parts" else own
    elif kind == "columns":
        form = FacilityLocation(entries) + FeatureBased(entries) + 0.2 * form
        values = 0.2 * values + ((sets[:, :, None] * entries).max(axis=1) + np.sqrt(sets @ entries)).sum(
            axis=1
        )
    if not form.exact_count:
        costs = rng.integers(4, 6, n) * (1.0 if seed % 2 else 1.001)
        fits = sets @ costs <= 4.4 * size
        return Problem(form, 4.4 * size, costs), sets[fits], values[fits]
    fits = (sets.sum(axis=1) == size) & (kind != "groups" or (sets @ np.eye(3)[labels] <= 2).all(axis=1))
    rules = {"groups": labels, "group_limit": 2} if kind == "groups" else None
    return Problem(form, size, None, rules), sets[fits], values[fits]


def random_node(rng, problem, sets, values):
    f, space, inside = problem.form.kernel, problem.space, sets[rng.integers(len(sets))] > 0
    node = begin(f, space, problem.form.start())
    for item in np.flatnonzero(inside)[: rng.integers(3)]:
        push(f, space, node, item, f.gain(node.state, item))
    node.free[:] &= (inside | (rng.random(len(inside)) < 0.8)) & (space.costs <= node.room[0])
    chosen = np.isin(range(problem.n), node.items[: node.size[0]])
    below = sets[:, chosen].all(axis=1) & ~sets[:, ~chosen & ~node.free].any(axis=1)
    return node, sets[below], values[below]


@pytest.mark.parametrize("kind", KINDS)
def test_no_verdict_loses_a_set_above_the_threshold(kind, monkeypatch):
    """The floor is just below the node's best, and no rounding finds an incumbent to hide behind."""
    monkeypatch.setattr(concave_bound, "_round", lambda *_: None)
    rng, fixed = np.random.default_rng(0), 0
    for seed in range(2):
        problem, *everything = case(kind, seed)
        relaxed = concave.relax(problem, Run(), None, ())
        for _ in range(8):
            bound = concave_bound.new_bound(problem, relaxed, concave.Effort(25, 25), rng.random(problem.n))
            node, sets, values = random_node(rng, problem, *everything)
            floor, free = values.max() - rng.choice([1e-6, 0.2]), node.free.copy()
            goal, required = Goal(new_incumbent(problem.n), floor, 0.0, 0.0, 0.0, np.inf), np.empty(16, int)
            verdict = bound.evaluate(problem.form.kernel, problem.space, node, goal, True, required)
            wanted = sets[values > floor]
            assert verdict.bound >= values.max() - 1e-12
            assert wanted[:, required[: verdict.required]].all() and not wanted[:, free & ~node.free].any()
            fixed += verdict.required + (free & ~node.free).sum()
    assert fixed


def test_an_exact_count_takes_the_best_profits_even_if_they_are_losses():
    """The bound is just their sum, and an item that would cost more than the slack is excluded."""
    problem, candidates = Problem(MaxSumDiversity(np.eye(4)), 2), new_candidates(4)
    node = begin(problem.form.kernel, problem.space, problem.form.start())
    candidates.items[:], candidates.costs[:] = range(4), 1.0
    reset_candidates(candidates, 4)
    region = Region(candidates.items, candidates.costs, 2.0, True, True)
    assert bound_plane(node, region, candidates, np.array([-1.0, -9, -2, -3]), 0.0, -5.0) == -3
    assert node.free.tolist() == [True, False, True, True]


def worst_plane(part, problem, sets, values, x):
    """By how much the plane at `x` passes the set that it serves worst."""
    region = Region(np.arange(problem.n), problem.costs, problem.budget, problem.count is not None, True)
    slopes = np.empty(problem.n)
    part.prepare(begin(problem.form.kernel, problem.space, problem.form.start()), region)
    intercept = part.tangent(region, x, slopes).intercept
    return (intercept + sets @ slopes - values).min()


@pytest.mark.parametrize("way", ["eigenvalues", "Cholesky", "Gershgorin", "points", "majorant", "squared"])
def test_each_way_to_the_root_s_shift_gives_planes_above_all_sets(way, monkeypatch):
    """These serve large nodes. Some points are near a set, where a plane has no room, and miss the count."""
    for module in (pairs, pair_parts):
        monkeypatch.setattr(module, "MOST_ROWS", 4)
    monkeypatch.setattr(pair_parts, "_MOST_DECOMPOSED", 99 if way == "eigenvalues" else 0)
    problem, sets, values = case("points" if way in ("points", "majorant") else "matrix", 0)
    if way == "squared":
        points = np.random.default_rng(0).normal(size=(16, 3))
        problem = Problem(MaxSumDiversity(points, "squared"), 4)
        values = ((sets @ cdist(points, points, "sqeuclidean")) * sets).sum(axis=1) / 2
    part = pair_parts.distances_part(problem.form, problem, Run(0.0) if way == "Gershgorin" else Run())
    part = part._replace(radius=3.0 if way == "majorant" else 0.0)
    rng = np.random.default_rng(0)
    for x in [*sets[rng.integers(len(sets), size=60)], *(sets[:20] + sets[-20:]) / 2, *0.8 * sets[:20]]:
        assert worst_plane(part, problem, sets, values, x) >= -1e-12


def test_a_plane_holds_if_the_eigenvalues_are_too_low_in_their_last_digits(monkeypatch):
    """With equal distances every set lies on every plane, so the least error would show."""
    exact = np.linalg.eigvalsh
    monkeypatch.setattr(np.linalg, "eigvalsh", lambda block: exact(block) - 1e-12)
    _, sets, _ = case("matrix", 0)
    problem = Problem(MaxSumDiversity(distances=1 - np.eye(16)), 4)
    part = pair_parts.distances_part(problem.form, problem, Run())
    assert 0 <= worst_plane(part, problem, sets, 6.0, sets[0]) < 1e-10


def test_a_plane_holds_after_huge_entries_have_come_and_gone():
    """Rows are added to the products and taken out again, which leaves their rounding behind."""
    matrix = np.full((4, 4), 0.3) - 0.3 * np.eye(4)
    matrix[0, 1:] = matrix[1:, 0] = 1e17
    problem = Problem(MaxSumDiversity(distances=matrix), 2)
    part, slopes = pair_parts.distances_part(problem.form, problem, Run()), np.empty(4)
    part.memory[:], part.gains[:], part.point[:], part.products[:] = 0.0, 0.0, 0.0, 0.0
    region = Region(np.arange(4), np.ones(4), 2.0, True, True)
    part.tangent(region, np.array([1.0, 1, 0, 0]), slopes)
    assert part.tangent(region, np.array([0.0, 1, 1, 0]), slopes).intercept + slopes[2] + slopes[3] >= 0.3


@pytest.mark.parametrize(("kind", "n", "size"), [*((kind, 16, 4) for kind in KINDS), ("points", 40, 3)])
def test_the_search_finds_the_optimum_from_nothing(kind, n, size):
    """No heuristic helps, so the tree must keep every part that may hold it."""
    problem, _, values = case(kind, 1, n, size)
    answer = concave.concave_search(problem, Run()).advance().answer()
    assert answer.proven and problem.value(answer.selected) == pytest.approx(values.max(), abs=1e-12)


@pytest.mark.parametrize("seed", range(2))
def test_a_budget_of_costs_is_searched_count_by_count(seed):
    """Far items are dear, so the best set may be neither the largest nor the smallest."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(15, 2))
    costs, distances = 0.5 + np.linalg.norm(points, axis=1) ** (1 + seed % 2), cdist(points, points)
    sets = (np.arange(2**15)[:, None] >> np.arange(15) & 1).astype(float)
    sets = sets[sets @ costs <= 5]
    problem = Problem(MaxSumDiversity(points), 5, costs)
    answer = counts.search_by_count(problem, Run(), general.Answer([]))
    assert answer.proven
    assert problem.value(answer.selected) == pytest.approx(((sets @ distances) * sets).sum(axis=1).max() / 2)


@pytest.mark.parametrize(("kind", "most_raised"), [("points", 39), ("matrix", 1000)])
def test_rounds_of_search_reach_the_optimum_on_a_smaller_problem_or_a_raised_matrix(
    kind, most_raised, monkeypatch
):
    """Each round is cut short, and neither enumeration nor tabu search helps."""
    monkeypatch.setattr(pair_search, "MOST_RAISED", most_raised)
    monkeypatch.setattr(pair_search, "_FIRST_WORK", 1.0)
    monkeypatch.setattr(pair_search, "_step_work", lambda n: 1.0)
    monkeypatch.setattr(pair_search, "swap_pairs", lambda problem, run, floor, patience: floor)
    monkeypatch.setattr(tree, "_WORK_BETWEEN_CLOCK_READINGS", 0)
    monkeypatch.setattr(general, "QUICK_WORK", 0.0)
    for seed in range(3):
        problem, _, values = case(kind, seed, *((40, 3) if kind == "points" else (16, 4)))
        answer = pair_search.pair_search(problem.form, problem, Run())
        assert answer.proven and problem.value(answer.selected) == pytest.approx(values.max(), abs=1e-12)


def test_two_far_items_can_beat_more_near_ones():
    """Four cheap items fit, but the two dear ones, which only come together, are worth more."""
    problem = Problem(MaxSumDiversity([[0], [0.1], [0.2], [0.3], [-9], [9]]), 4, [1, 1, 1, 1, 2, 2.0])
    answer = counts.search_by_count(
        problem.limiting([[0, 0, 0, 0, 1, -1], [0, 0, 0, 0, -1, 1]], [0, 0]), Run(), general.Answer([])
    )
    assert answer.proven and sorted(answer.selected) == [4, 5]


def test_twins_are_alike_in_all_that_counts():
    """Items 0 to 2 are twins. 3 differs from them in one pair, 4 in cost, and a limit could part any two."""
    penalties, costs = np.ones((6, 6)), [1, 1, 1, 1, 2, 1]
    penalties[3, 5] = penalties[5, 3] = 0.5
    form = Pairwise([2, 2, 2, 2, 2, 3], penalties)
    assert pair_search.twin_labels(form, Problem(form, 3, costs)).tolist() == [0, 0, 0, 3, 4, 5]
    limited = Problem(form, 3, costs, {"groups": [0, 1, 1, 1, 1, 1], "group_limit": 1})
    assert pair_search.twin_labels(form, limited).tolist() == list(range(6))


def test_the_search_may_take_several_twins(monkeypatch):
    """Each of 8 points stands there twice, and only the tree can find the best 6."""
    monkeypatch.setattr(concave_bound, "_round", lambda *_: None)
    points = np.random.default_rng(3).normal(size=(8, 4)).repeat(2, axis=0)
    problem, distances = Problem(MaxSumDiversity(points), 6), cdist(points, points)
    twins = pair_search.twin_labels(problem.form, problem)
    answer = concave.concave_search(problem, Run(), twins=twins).advance().answer()
    best = max(distances[np.ix_(items, items)].sum() / 2 for items in combinations(range(16), 6))
    assert len(set(twins)) == 8 and answer.proven and problem.value(answer.selected) == pytest.approx(best)
