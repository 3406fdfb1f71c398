"""ROUGE-WE on vectors small enough to work out by hand."""

import pytest

from optsum.errors import InputError
from optsum.metrics.scoring import Scoring
from optsum.metrics.settings import MetricSettings, RougeSettings
from optsum.metrics.texts import Case

TABLE = {"car": [1, 0], "auto": [4, 3], "red": [1, 1], "anti": [-1, 0]}


def score(summary, references, metric="rouge-we", embeddings=TABLE, **options):
    scoring = Scoring([metric], MetricSettings(RougeSettings(**options), embeddings))
    return scoring.score([Case(summary, tuple(references))])[0][metric]


@pytest.mark.parametrize(
    ("summary", "references", "recall", "precision"),
    [
        ("auto", ["car car"], 0.8, 0.8),
        ("anti", ["car"], 0, 0),
        ("zebra yak", ["zebra gnu car"], 1 / 3, 1 / 2),
        ("auto", ["car", "auto gnu"], 1.8 / 3, 0.9),
        ("", ["car"], 0, 0),
    ],
)
def test_best_cosines_are_pooled(summary, references, recall, precision):
    """Negative cosines count as 0, and an unknown word matches itself alone."""
    found = score(summary, references)
    assert (found["r"], found["p"]) == pytest.approx((recall, precision))


def test_options():
    """Bigrams multiply their words' vectors, ROUGE's options apply, and lsa is refused."""
    assert score("red auto", ["red car"], "rouge-we:n=2")["f"] == pytest.approx(0.8)
    assert score("auto car", ["car"], word_limit=1)["r"] == pytest.approx(0.8)
    assert score("zebra yak", ["car"])["unknown_words"] == 2
    with pytest.raises(InputError, match="pretrained"):
        score("a", ["a"], embeddings="lsa")
