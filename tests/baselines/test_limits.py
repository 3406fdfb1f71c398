"""Baselines heed a limit that the user set, and no other. The clock is fake."""

import itertools

import numpy as np
import pytest

import optsum
from optsum.algorithms.problem import Run
from optsum.baselines import _graphs, _ranking
from optsum.jit import clock

WORDS = ["storm", "port", "ferry", "good", "bad", "school", "rain", "wind", "late", "great", "awful"]
TEXT = [" ".join(np.random.default_rng(seed).choice(WORDS, 6)) + "." for seed in range(40)]
RANKERS = ["textrank", "lexrank", "lexrank:vectors=lda", "discourse-rank", "mincut", "volume"]
PICKERS = ["mmr", "ler-sm", "centroid", "dpp", "greedy-kl"]
BILINGUAL = ["corank", "extract-translate", "translate-extract"]


def summary(solver, **options):
    text = optsum.translated(TEXT, TEXT) if solver in BILINGUAL else TEXT
    return optsum.summarize(text, 20, solver=solver, unit="sentences", **options)


def tick(monkeypatch, seconds):
    readings = itertools.count(0, seconds)
    monkeypatch.setattr(clock, "now", lambda: float(next(readings)))


@pytest.mark.parametrize("solver", RANKERS + PICKERS + BILINGUAL)
def test_only_the_users_limit_stops_a_baseline(solver, monkeypatch):
    """Each reading of the clock takes a minute, far past the default limit."""
    whole = summary(solver)
    tick(monkeypatch, 60)
    slow, cut = summary(solver), summary(solver, time_limit=1)
    assert slow.selected == whole.selected and not slow.timed_out
    assert cut.timed_out and cut.selected == ([] if solver in PICKERS else list(range(20)))


@pytest.mark.parametrize("solver", [*PICKERS, "volume"])
def test_picks_made_in_time_are_kept(solver, monkeypatch):
    """The limit passes among the picks."""
    whole = summary(solver)
    tick(monkeypatch, 1)
    cut = summary(solver, time_limit=10)
    assert cut.timed_out and set() < set(cut.selected) < set(whole.selected)


@pytest.mark.parametrize("solver", ["textrank", "lexrank", "corank"])
def test_blocks_change_nothing(solver, monkeypatch):
    """A graph built three rows at a time is the same graph."""
    whole = summary(solver)
    monkeypatch.setattr(_graphs, "_BLOCK_PAIRS", 3 * len(TEXT))
    assert summary(solver).selected == whole.selected


def test_a_slow_call_is_ended():
    """It runs apart and gives its result, or is killed when the limit passes."""
    import time

    assert _ranking.stoppable(Run(), sorted, [2, 1], slow=True) == [1, 2]
    with pytest.raises(TimeoutError):
        _ranking.stoppable(Run.start(0.01), time.sleep, 3600, slow=True)
