"""Correlations between two scores of one topic's summaries."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from optsum.errors import InputError

METHODS = ("kendall", "spearman", "pearson")
MOST_SUMMARIES = 3000


class Correlations(NamedTuple):
    values: tuple[float, ...]  # as in METHODS; none if there is a `reason`
    reason: str
    unjudged: int
    unscored: int


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / np.sqrt(np.vdot(first, first) * np.vdot(second, second)))


def correlations(human: ArrayLike, metric: ArrayLike) -> Correlations:
    """Kendall's tau-b, Spearman's rho and Pearson's r, over the summaries where neither score is NaN.

    Scores that differ only by rounding are tied. One table of signs gives both rank correlations, in a third
    of the time that SciPy's take with their import.
    """
    scores = np.array([human, metric], dtype=float)
    unjudged, unscored = np.isnan(scores).sum(axis=1).tolist()
    scores = scores[:, ~np.isnan(scores).any(axis=0)]
    if scores.shape[1] > MOST_SUMMARIES:
        raise InputError(f"a topic has {scores.shape[1]:,} summaries, over the limit of {MOST_SUMMARIES:,}")
    if scores.shape[1] < 2:
        return Correlations((), "fewer than two scored summaries", unjudged, unscored)
    scores /= np.maximum(np.abs(scores).max(axis=1, keepdims=True), 1e-300)
    differences = scores[:, :, None] - scores[:, None, :]
    signs = np.sign(differences) * (np.abs(differences) > 1e-12)
    for own, name in zip(signs, ("human score", "metric")):
        if not own.any():
            return Correlations((), f"constant {name}", unjudged, unscored)
    forms = (signs, signs.sum(axis=2), scores - scores.mean(axis=1, keepdims=True))
    return Correlations(tuple(_cosine(*pair) for pair in forms), "", unjudged, unscored)
