"""The neighbour graph against the full matrix of cosines."""

import numpy as np
import pytest

import optsum
from optsum.forms import neighbour_graph
from optsum.forms.gram import unit_rows
from optsum.objectives import Additive, EmbeddingFacilityLocation

VECTORS = np.random.default_rng(0).normal(size=(900, 6))
COSINES = unit_rows(VECTORS) @ unit_rows(VECTORS).T
NEAREST = np.where(np.sort(COSINES, axis=0)[-6] <= COSINES, COSINES, 0)


def test_the_exact_graph_keeps_each_items_nearest():
    """A column holds its item and the five nearest, and results say that they refer to the graph."""
    form = EmbeddingFacilityLocation(VECTORS, neighbours=5)
    assert np.allclose(form.matrix.toarray(), NEAREST, atol=1e-6)
    result = optsum.solve(form + Additive(np.ones(900)), 3, solver="greedy")
    assert "refer to the graph of each item's 5 nearest" in result.note


def test_the_approximate_graph_finds_most(monkeypatch):
    """Searching a few cells gives true cosines only, and nearly all the nearest."""
    monkeypatch.setattr(neighbour_graph, "MOST_COMPARED", 100)
    form = EmbeddingFacilityLocation(VECTORS, neighbours=5)
    graph = form.matrix.toarray()
    assert np.allclose(graph[graph != 0], COSINES[graph != 0], atol=1e-6)
    assert (graph[NEAREST > 0] > 0).mean() > 0.95 and (graph > 0).sum(axis=0).max() == 6
    assert "approximately" in form.note


def test_few_items_keep_every_cosine():
    """Without a graph there is no note, and a vector of zeros represents nothing."""
    form = EmbeddingFacilityLocation(np.vstack([VECTORS[:50], np.zeros(6)]))
    assert form.value([3, 4, 50]) == pytest.approx(COSINES[3:5, :50].max(axis=0).clip(0).sum())
    assert not form.note
