"""The interval and paired test of `significance`, for scores such as BLEU that are no mean over records.

`terms` has a row for each record, and `total` turns their sums into the score.
"""

from collections.abc import Callable

import numpy as np

from optsum.metrics.significance import _blocks

Total = Callable[[list[float]], float]


def _totals(total: Total, sums: np.ndarray) -> np.ndarray:
    return np.array([total(row) for row in sums.tolist()])


def corpus_interval(
    terms: np.ndarray, total: Total, confidence: float, resamples: int, seed: int
) -> tuple[float, float]:
    """Resamples on which the score is undefined are left out."""
    terms, random = terms[np.lexsort(terms.T)], np.random.default_rng(seed)
    draws = (random.integers(len(terms), size=shape) for shape in _blocks(resamples, len(terms)))
    sums = [np.bincount(draw, minlength=len(terms)) @ terms for block in draws for draw in block]
    scores = _totals(total, np.array(sums))
    if np.isnan(scores).all():
        return np.nan, np.nan
    low, high = np.nanquantile(scores, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def corpus_test(first: np.ndarray, second: np.ndarray, total: Total, resamples: int, seed: int) -> float:
    random, ours, theirs = np.random.default_rng(seed), first.sum(axis=0), second.sum(axis=0)
    observed = abs(total(ours.tolist()) - total(theirs.tolist()))
    if np.isnan(observed):
        return np.nan
    smaller = 0
    for shape in _blocks(resamples, len(first)):
        moved = random.integers(2, size=shape, dtype=bool) @ (second - first)
        differences = np.abs(_totals(total, ours + moved) - _totals(total, theirs - moved))
        smaller += int(np.count_nonzero(differences < observed - 1e-9))
    return (resamples - smaller + 1) / (resamples + 1)
