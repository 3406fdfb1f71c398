"""The sentiment correlation of Jayanth et al. 2015."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from optsum.errors import InputError
from optsum.metrics.settings import MetricSettings
from optsum.metrics.texts import Case
from optsum.signature import Signature

NEEDS = ("source",)


def signature(settings: MetricSettings) -> Signature:
    if settings.labelled_reviews is None:
        raise InputError("the metric `sentiment` needs --labelled-reviews, to train its classifier on")
    return Signature.of(labelled_reviews=settings.labelled_reviews)


def score(
    cases: Sequence[Case],
    settings: MetricSettings,
    *,
    scale: Literal["probability", "log-odds"] = "probability",
) -> list[dict[str, Any]]:
    """Pearson correlation, over the records, of the Naive Bayes polarity of document and summary."""
    classifier = settings.labelled_reviews
    polarity = classifier.probability if scale == "probability" else classifier.log_odds
    texts = {source: "\n".join(source) for source in {case.source for case in cases}}
    known = {
        source: {"document": polarity(text), "trained_on": classifier.trained_on(text)}
        for source, text in texts.items()
    }
    # With the square, a mean over draws keeps their spread, and correlates no better than they do.
    found = (polarity(case.summary) for case in cases)
    return [known[case.source] | {"summary": y, "summary_squared": y * y} for case, y in zip(cases, found)]


def remark(value: dict[str, Any]) -> str:
    return "the document is among --labelled-reviews; take it out of them" if value["trained_on"] else ""


def terms(value: dict[str, Any]) -> list[float]:
    x, y = value["document"], value["summary"]
    return [1, x, y, x * x, value.get("summary_squared", y * y), x * y]


def total(sums: list[float]) -> float:
    """NaN if either side does not vary."""
    n, x, y, xx, yy, xy = sums
    spreads = n * xx - x * x, n * yy - y * y
    if spreads[0] <= 1e-12 * n * xx or spreads[1] <= 1e-12 * n * yy:
        return math.nan
    return max(-1.0, min((n * xy - x * y) / math.sqrt(spreads[0]) / math.sqrt(spreads[1]), 1.0))
