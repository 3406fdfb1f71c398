"""Facility location on embeddings against the full matrix of cosines."""

import numpy as np
import pandas as pd
import pytest

import optsum
from optsum.forms import embedding_location, facilities, location
from optsum.forms.gram import unit_rows
from optsum.objectives import Additive, Cosine, EmbeddingFacilityLocation, FacilityLocation

VECTORS = np.random.default_rng(0).normal(size=(900, 6))
COSINES = unit_rows(VECTORS) @ unit_rows(VECTORS).T
NEAREST = np.where(np.sort(COSINES, axis=0)[-6] <= COSINES, COSINES, 0)


def test_the_exact_graph_keeps_each_items_nearest():
    """A column holds its item and the five nearest, and results say that they refer to the graph."""
    form = EmbeddingFacilityLocation(VECTORS, neighbours=5)
    assert np.allclose(form.separable.matrix.toarray(), NEAREST, atol=1e-6)
    result = optsum.solve(form + Additive(np.ones(900)), 3, solver="greedy")
    assert "refer to the graph of each item's 5 nearest" in result.note


def test_the_approximate_graph_finds_most(monkeypatch):
    """Searching a few cells gives true cosines only, and nearly all the nearest."""
    monkeypatch.setattr(embedding_location, "MOST_COMPARED", 100)
    form = EmbeddingFacilityLocation(VECTORS, neighbours=5)
    graph = form.separable.matrix.toarray()
    assert np.allclose(graph[graph != 0], COSINES[graph != 0], atol=1e-6)
    assert (graph[NEAREST > 0] > 0).mean() > 0.95 and (graph > 0).sum(axis=0).max() == 6
    assert "approximately" in form.note


def test_few_items_keep_every_cosine():
    """Without a graph there is no note, and a vector of zeros represents nothing."""
    form = EmbeddingFacilityLocation(np.vstack([VECTORS[:50], np.zeros(6)]))
    assert form.value([3, 4, 50]) == pytest.approx(COSINES[3:5, :50].max(axis=0).clip(0).sum())
    assert not form.note


@pytest.mark.parametrize(("n", "solver"), [(900, "greedy"), (25, "exact")])
def test_many_items_give_the_same_function_without_a_matrix(monkeypatch, n, solver):
    """Set, value, bound and status are those of all pairs, also after seen rows."""
    monkeypatch.setattr(embedding_location, "MOST_STORED_BYTES", 0)
    monkeypatch.setattr(location, "_MOST_STORED", 0)
    monkeypatch.setattr(facilities, "MOST_STORED", 1000)
    weights = np.arange(n) % 3
    form, dense = EmbeddingFacilityLocation(VECTORS[:n], weights), FacilityLocation(COSINES[:n, :n], weights)
    assert form.separable is None and not form.note
    for ours, theirs in (form, dense), (form.given(VECTORS[-2:]), dense.given(COSINES[-2:, :n])):
        found, expected = optsum.solve(ours, 3, solver=solver), optsum.solve(theirs, 3, solver=solver)
        assert (found.selected, found.status) == (expected.selected, expected.status)
        assert (found.value, found.upper_bound) == pytest.approx((expected.value, expected.upper_bound))


class Tensor:
    """Like PyTorch's in bfloat16 with gradients: NumPy can have it only once detached and widened."""

    def __init__(self, values, steps=()):
        self.values, self.steps = values, steps

    def __getattr__(self, step):
        if step not in ("detach", "cpu", "float"):
            raise AttributeError(step)
        return lambda: Tensor(self.values, (*self.steps, step))

    def element_size(self):
        return 2

    def numpy(self):
        assert self.steps == ("detach", "cpu", "float")
        return self.values


@pytest.mark.parametrize(
    "wrap", [Tensor, lambda rows: list(map(Tensor, rows)), lambda rows: pd.Series(list(rows))]
)
def test_vectors_come_as_encoders_give_them(wrap):
    """Tensors, a column of arrays and a 1 x d query mean what the plain arrays do."""
    assert EmbeddingFacilityLocation(wrap(VECTORS[:9])).value([1]) == pytest.approx(
        COSINES[1, :9].clip(0).sum()
    )
    assert Cosine(wrap(VECTORS[:9]), wrap(VECTORS[[2]])).value([1]) == pytest.approx(COSINES[1, 2])
