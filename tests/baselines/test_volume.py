"""The Gram-Schmidt greedy against determinants."""

import numpy as np
import pytest

import optsum
from analysis.study_volume import volumes
from optsum.algorithms.problem import Constraints, Problem, Run
from optsum.baselines.volume import farthest_first
from optsum.objectives import Additive

POINTS = np.random.default_rng(0).normal(size=(12, 6)) + 1


@pytest.mark.parametrize("affine", [False, True])
def test_each_later_pick_enlarges_the_volume_most(affine):
    """The first two picks go by distance, the rest by volume, until the space is spanned."""
    order = farthest_first(Problem(Additive(np.zeros(12)), 12), Run(), POINTS, affine=affine).selected
    assert order[0] == np.linalg.norm(POINTS - POINTS.mean(axis=0), axis=1).argmax()
    assert order[1] == np.linalg.norm(POINTS - POINTS[order[0]], axis=1).argmax()
    assert len(order) == 6 + affine
    for size in range(2, len(order)):
        sets = np.array([[*order[:size], item] for item in range(12)])
        assert order[size] == volumes(POINTS, sets, affine).argmax()


def test_budget_and_forced_items():
    """A forced item starts the span, and an item that does not fit is passed over."""
    problem = Problem(Additive(np.zeros(4)), 2, [1, 1, 5, 1], Constraints(include=[1]))
    points = np.array([[1, 1], [1, 0], [0, 9], [0, 2]])
    assert farthest_first(problem, Run(), points, affine=False).selected == [1, 3]


def test_a_repeated_sentence_adds_no_volume():
    """On bigram counts the copy is left out although it fits."""
    sentences = ["The storm closed the port.", "The storm closed the port.", "Schools reopen on Monday."]
    assert optsum.summarize(sentences, 100, "concepts", "volume").selected == [0, 2]


def test_shared_content_beats_length():
    """By default a long aside loses to what the text repeats; on raw counts it wins."""
    sentences = [
        "My aunt once told me a long tale of sailors, parrots, rum and buried silver coins.",
        "The storm closed the port.",
        "On Monday the storm closed schools.",
        "Ferries wait as the port stays shut.",
    ]
    assert optsum.summarize(sentences, 1, solver="volume", unit="sentences").selected == [1]
    assert optsum.summarize(sentences, 1, solver="volume:vectors=bigrams", unit="sentences").selected == [0]
