"""Passes over facility-location entries, and Medoids, against whole matrices from SciPy."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import optsum
from optsum.errors import InputError
from optsum.forms import passes
from optsum.objectives import Additive, Coverage, FacilityLocation, LogDet, Medoids

RANDOM = np.random.default_rng(0)
SCIPY_NAMES = {
    "euclidean": "euclidean",
    "squared": "sqeuclidean",
    "manhattan": "cityblock",
    "cosine": "cosine",
}


def check_passes(form, entries, weights, additive=0.0):
    facilities, chosen, some = form.facilities, [3, 50, 77, 120, 199], np.arange(0, len(entries), 2)
    ranked = -np.sort(-entries[chosen].clip(0), axis=0)
    assert np.allclose(facilities.best_few(chosen, 6), np.vstack([ranked, 0 * weights]))
    levels = facilities.kth_best(chosen, 1) + 1e-7
    expected = np.where(entries > levels, entries, 0)
    assert np.allclose(facilities.above(levels).matrix.toarray(), expected)
    expected[1::2] = 0
    assert np.allclose(facilities.above(levels, some).matrix.toarray(), expected)
    assert np.allclose(facilities.profits(levels), additive + (entries - levels).clip(0) @ weights)
    assert facilities.above(0 * levels).value(chosen) == pytest.approx(form.value(chosen))


@pytest.mark.parametrize("axes", [2, 12])
@pytest.mark.parametrize("metric", SCIPY_NAMES)
def test_points_give_the_entries_of_all_pairs(metric, axes):
    """Boxes skip no pair that counts, and inner products lose nothing far from the origin."""
    points = RANDOM.normal(size=(1100, axes)) + (0 if metric == "cosine" else 1e7)
    weights, distances = RANDOM.random(1100), cdist(points, points, SCIPY_NAMES[metric])
    form = Medoids(points, metric, weights)
    assert form.value([4, 9]) == pytest.approx(-distances[[4, 9]].min(axis=0) @ weights, rel=1e-12)
    assert form.far > distances.max()
    check_passes(form, form.far - distances, weights)


@pytest.mark.parametrize("axes", [12, 50])
def test_the_rough_twin_and_samples_of_columns_keep_the_entries(axes):
    """In single precision, stored or not, entries are those of all pairs to six digits."""
    points, columns = RANDOM.normal(size=(600, axes)), np.arange(0, 600, 7)
    form = Medoids(points)
    entries, rough = form.far - cdist(points, points), form.facilities.rough
    assert np.allclose(rough.lists(np.zeros(600)).toarray(), entries, rtol=1e-5)
    sample = rough.among(columns, np.ones(len(columns)))
    assert np.allclose(sample.lists(np.zeros(len(columns))).toarray(), entries[:, columns], rtol=1e-5)


def test_matrices_and_sums_give_the_same_passes():
    """Dense, sparse, distances and weighted sums all answer as their whole matrix does."""
    dense, weights, bonus = RANDOM.normal(size=(200, 150)), RANDOM.random(150), RANDOM.normal(size=200)
    check_passes(FacilityLocation(dense, weights), dense, weights)
    check_passes(FacilityLocation(sparse.csr_array(dense.clip(0)), weights), dense.clip(0), weights)
    medoids = Medoids(distances=abs(dense))
    both = 2 * FacilityLocation(dense, weights) + medoids + Additive(bonus)
    check_passes(both, np.hstack([dense, medoids.far - abs(dense)]), np.r_[2 * weights, np.ones(150)], bonus)


def test_other_columns_are_kept_whole():
    """A capped part keeps all its entries, and a part that is not separable leaves no passes."""
    points, cover = RANDOM.random((30, 2)), Coverage(RANDOM.random((30, 5)) < 0.3)
    facilities = (Medoids(points) + cover).facilities
    assert not facilities.pure and not facilities.kth_best([1, 2], 1)[30:].any()
    assert facilities.above(np.full(35, np.inf)).matrix.nnz == cover.matrix.nnz
    assert cover.facilities is None and (Medoids(points) + LogDet(np.eye(30))).facilities is None


def test_threads_change_nothing_and_deadlines_end_a_pass(monkeypatch):
    """Several threads give the very same numbers, and a pass that is too late says so."""
    facilities, levels = Medoids(RANDOM.normal(size=(1100, 12))).facilities, np.full(1100, 8.0)
    monkeypatch.setattr(passes, "_WORTH_THREADS", 0)
    found = []
    for threads in 1, 3:
        monkeypatch.setattr(passes, "thread_count", lambda threads=threads: threads)
        found.append((facilities.profits(levels).tolist(), facilities.lists(levels).data.tolist()))
    assert found[0] == found[1] and found[0][1]
    with pytest.raises(TimeoutError):
        facilities.profits(levels, deadline=0.0)


def test_given_points_count_as_chosen():
    """The gain over seen points is the fall in the loss."""
    points = RANDOM.random((40, 2))
    distances = cdist(points, points)
    for form, seen in (Medoids(points), points[:2]), (Medoids(distances=distances), distances[:2]):
        assert form.given(seen).value([7]) == pytest.approx(form.value([0, 1, 7]) - form.value([0, 1]))


@pytest.mark.parametrize("solver", ["exact", "highs"])
def test_the_optimum_is_that_of_enumeration(solver):
    """The search and the integer program both find the least loss."""
    points = RANDOM.random((14, 2))
    distances = cdist(points, points)
    least = min(distances[list(items)].min(axis=0).sum() for items in combinations(range(14), 3))
    result = optsum.solve(Medoids(points), 3, solver=solver)
    assert (result.status, result.value) == ("optimal", pytest.approx(-least))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either points or distances"),
        ({"points": [[0.0]], "metric": "euclid"}, "euclidean"),
        ({"points": [[0.0], [np.nan]]}, r"points\[1, 0\]"),
        ({"points": [[0.0], [1e200]], "metric": "squared"}, "too large"),
        ({"distances": [[0, -1], [1, 0]]}, r"distances\[0, 1\]"),
        ({"distances": sparse.eye_array(2)}, "must be dense"),
    ],
)
def test_bad_input_is_named(arguments, message):
    """Each mistake gets a message that says where it is."""
    with pytest.raises(InputError, match=message):
        Medoids(**arguments)
