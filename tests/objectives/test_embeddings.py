"""The named objectives on vectors small enough to work out by hand."""

from math import log, sqrt

import numpy as np
import pytest

import optsum
from optsum.instance import Instance
from optsum.registry import find_objective
from optsum.resources import load_settings
from optsum.task import Task

TABLE = {"east": [1, 0], "orient": [1, 0], "north": [0, 1], "west": [-1, 0]}
NAMES = ["embdist", "embdist:level=sentence", "docemb", "sememb", "mcdonald", "graph-cut", "log-det"]


def form_of(objective, sentences=("east", "orient", "north"), embeddings=TABLE):
    return (
        Task(Instance("x", sentences=sentences), load_settings(embeddings=embeddings))
        .problem(find_objective(objective))
        .form
    )


@pytest.mark.parametrize("embeddings", [TABLE, np.array([[1, 0], [1, 0], [0, 1]])], ids=["words", "rows"])
@pytest.mark.parametrize(
    ("objective", "chosen", "expected"),
    [
        ("docemb", [0, 2], 3 / sqrt(10)),
        ("log-det", [0, 1, 2], log(6)),
        ("log-det:scale=2", [0, 1], log(5)),
        ("log-det:vectors=tfidf", [0, 1], log(4)),
        ("mcdonald:lambda=0.5", [0, 1], 4 / sqrt(5) - 0.5),
        ("graph-cut", [0], 1),
        ("graph-cut", [0, 1], -8),
        ("sememb:alpha=1:lambda=1:clusters=1", [0], 2 + sqrt(2 / 3)),
        ("sememb:alpha=1:lambda=0:negative=shift", [0], 2.5),
    ],
)
def test_values(objective, chosen, expected, embeddings):
    """Word vectors and one row for each sentence give the value of the definition."""
    assert form_of(objective, embeddings=embeddings).value(chosen) == pytest.approx(expected)


def test_docemb_has_growing_gains():
    """The second item gains nothing after the first, but does after the first and third."""
    form = form_of("docemb")
    assert form.gain([0], 1) == pytest.approx(0) and form.gain([0, 2], 1) == pytest.approx(1 - 3 / sqrt(10))
    assert not form.submodular


@pytest.mark.parametrize("level", ["word", "sentence"])
def test_embdist_excludes_by_vector(level):
    """`orient` is no neighbour of `east`, so only `north` brings either of them below the cap of 2."""
    form = form_of(f"embdist:g=x:level={level}", ("east", "orient", "north", "west"))
    assert form.value([1]) == 0 and form.value([2]) == pytest.approx(3 * (2 - sqrt(2)))
    assert form.details["cap"] == pytest.approx(6 + sqrt(2))


@pytest.mark.parametrize("objective", ["sememb", "sememb:negative=shift", "mcdonald", "graph-cut"])
def test_signed_cosines_keep_submodularity(objective):
    """Opposite vectors do not void the property."""
    assert form_of(objective, ("east", "west", "north")).submodular


@pytest.mark.parametrize("embeddings", ["wordllama", "lsa"])
@pytest.mark.parametrize(
    "sentences", [["Cats sleep."], ["It is.", "", "So it was."], ["?!", "..."], ["台風。"]]
)
def test_degenerate_texts_give_finite_values(sentences, embeddings):
    """One sentence, only stop words, an empty sentence or no word at all is no error."""
    for objective in NAMES:
        summary = optsum.summarize(sentences, 10, objective, "volume", embeddings=embeddings)
        assert np.isfinite(summary.value)
