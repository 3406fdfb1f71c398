from itertools import product

import numpy as np
import pytest

from optsum.errors import InputError
from optsum.metrics import significance
from optsum.metrics.significance import bootstrap_interval, paired_test


def test_interval_agrees_with_the_normal_theory(monkeypatch):
    """On a large sample the interval is the mean and 1.96 standard errors, also when drawn in blocks."""
    monkeypatch.setattr(significance, "DRAWS_AT_ONCE", 7000)
    scores = np.random.default_rng(1).random(1000)
    expected = scores.mean() + np.array([-1.96, 1.96]) * scores.std() / 1000**0.5
    assert bootstrap_interval(scores, resamples=3000) == pytest.approx(expected, abs=0.002)


def test_only_the_seed_changes_an_interval():
    """The order of the records does not."""
    scores = np.random.default_rng(1).random(30)
    assert (
        bootstrap_interval(scores) == bootstrap_interval(scores[::-1]) != bootstrap_interval(scores, seed=1)
    )


def test_paired_test_agrees_with_enumeration():
    """The p-value estimates the share of all swaps with a difference at least as large, ties included."""
    tenths = np.array([3, 1, -1, 2, 0, 4, -2, 1])
    exact = np.mean([abs(tenths @ signs) >= tenths.sum() for signs in product([-1, 1], repeat=8)])
    assert paired_test(0.5 + tenths / 10, [0.5] * 8) == pytest.approx(exact, abs=0.015)
    assert paired_test(tenths, tenths) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: bootstrap_interval([]),
        lambda: bootstrap_interval([1, np.nan]),
        lambda: bootstrap_interval([1], confidence=95),
        lambda: bootstrap_interval([1], resamples=0),
        lambda: paired_test([1, 2], [1]),
    ],
)
def test_bad_input(call):
    """Bad scores and settings are refused."""
    with pytest.raises(InputError):
        call()
