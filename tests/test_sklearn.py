"""The selector among scikit-learn's own tools."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from optsum import InputError
from optsum.sklearn import SubsetSelector


def test_it_passes_the_estimator_checks():
    results = check_estimator(SubsetSelector(2, solver="greedy", select="features"), on_skip=None)
    assert len(results) > 30 and {result["status"] for result in results} <= {"passed", "skipped"}


def test_it_picks_one_text_of_each_kind_at_the_end_of_a_pipeline():
    texts = ["cats purr", "cats purr softly", "cats softly", "dogs bark", "dogs bark loudly", "dogs loudly"]
    pipeline = clone(make_pipeline(TfidfVectorizer(), SubsetSelector(2)))
    assert pipeline.fit_transform(texts).shape[0] == 2
    assert pipeline[-1].selected_.tolist() == [1, 4] and pipeline[-1].result_.status == "optimal"


def test_it_selects_features_inside_a_grid_search():
    pipeline = make_pipeline(SubsetSelector(select="features"), LogisticRegression(max_iter=500))
    search = GridSearchCV(pipeline, {"subsetselector__budget": [1, 3]}, cv=2).fit(*load_iris(return_X_y=True))
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("shift", [0, 0.5])
def test_saturated_coverage_fills_its_budget(shift):
    """The default alpha follows the budget, whatever the cosines' signs; a small one is still honoured."""
    rows = np.random.default_rng(0).random((200, 8)) - shift
    selector = SubsetSelector(10, "saturated-coverage", "greedy")
    assert len(selector.fit(rows).selected_) == 10
    assert len(selector.set_params(alpha=1e-4).fit(rows).selected_) < 10


def test_distances_are_not_taken_for_similarities():
    """A named distance gives the medoids, and a matrix of distances an error, whichever its sign."""
    points = np.array([[0.0], [1], [2], [10], [11], [12], [30]])
    assert SubsetSelector(3, metric="euclidean").fit(points).selected_.tolist() == [1, 4, 6]
    distances, selector = abs(points - points.T), SubsetSelector(3, metric="precomputed")
    assert selector.fit(distances.max() - distances).selected_.tolist() == [1, 4, 6]
    for matrix in (distances, -distances):
        with pytest.raises(InputError, match="distances"):
            selector.fit(matrix)


def test_resampling_keeps_rows_and_labels_together():
    rows, labels = SubsetSelector(3, "feature-based").fit_resample(
        np.eye(4) * [1, 9, 4, 9], list("abcd"), [1, 2, 1, 9]
    )
    assert labels == ["b", "c"] and rows.sum(axis=1).tolist() == [9, 4]
