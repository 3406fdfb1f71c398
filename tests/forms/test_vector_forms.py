"""The pairwise, cosine and log-determinant forms against their definitions and plain enumeration."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum.errors import InputError
from optsum.forms import gram
from optsum.objectives import Cosine, GraphCut, LogDet, Pairwise

N = 7
SETS = [list(chosen) for size in range(N + 1) for chosen in combinations(range(N), size)]
KINDS = ["pairwise", "signed", "cut", "cosine", "log-det", "log-det of vectors", "indefinite"]


def case(kind, seed):
    """A form, and its definition written out."""
    rng = np.random.default_rng(seed)
    vectors, relevance = rng.normal(size=(N, 3)), 4 * rng.random(N)
    vectors[1], vectors[2] = vectors[0], -vectors[3]  # a duplicate, and a pair that cancels
    inner, total = vectors @ vectors.T, vectors.sum(axis=0)
    w = inner if kind == "signed" else inner.clip(0)
    k = inner - 0.6 * np.eye(N) if kind == "indefinite" else inner

    def cosine(s):
        length = np.linalg.norm(vectors[s].sum(axis=0)) * np.linalg.norm(total)
        return vectors[s].sum(axis=0) @ total / length if length > 1e-9 else 0.0

    def cut(s):
        return sum(w[i, j] * (-0.5 if i in s else 1) for i in range(N) for j in s if i != j)

    if kind in ("pairwise", "signed"):
        form = Pairwise(relevance, sparse.coo_array(w) if seed % 2 else w)
        return form, lambda s: relevance[s].sum() - sum(w[pair] for pair in combinations(s, 2))
    if kind in ("cut", "cosine"):
        return (GraphCut(w, 0.5), cut) if kind == "cut" else (Cosine(vectors), cosine)
    form = LogDet(vectors=vectors) if kind == "log-det of vectors" else LogDet(k)
    return form, lambda s: np.log1p(np.linalg.eigvalsh(k[np.ix_(s, s)])).sum()


@pytest.mark.parametrize("stored", [0, 100])
@pytest.mark.parametrize("kind", KINDS)
def test_values_gains_and_properties(kind, stored, monkeypatch):
    """Value and gain follow the definition, with or without a Gram matrix, and claimed properties hold."""
    monkeypatch.setattr(gram, "MOST_STORED", stored)
    form, truth = case(kind, 1)
    for chosen in SETS[::3]:
        assert form.value(chosen) == pytest.approx(truth(chosen), abs=1e-9)
        for item in set(range(N)) - set(chosen):
            gain = truth([*chosen, item]) - truth(chosen)
            assert form.gain(chosen, item) == pytest.approx(gain, abs=1e-9)
            assert not form.monotone or gain >= -1e-9
            assert not form.submodular or gain <= form.gain(chosen[1:], item) + 1e-9
    assert form.monotone == kind.startswith("log-det")
    assert form.submodular == (kind not in ("signed", "cosine"))


@pytest.mark.parametrize(
    ("kind", "solver"), [*((k, "exact") for k in KINDS), *((k, "scip") for k in KINDS[:3])]
)
def test_exact_solvers_find_the_optimum(kind, solver):
    """The search and the integer program prove the best of all sets, with a minimum length too."""
    for seed in range(12 if solver == "exact" else 3):
        (form, truth), costs = case(kind, seed), np.random.default_rng(seed).integers(1, 5, N)
        least = 8 * (seed % 3 == 2)
        best = max(truth(s) for s in SETS if least <= costs[s].sum() <= 10)
        result = optsum.solve(form, 10, costs, solver, min_cost=least)
        assert (result.status, result.value) == ("optimal", pytest.approx(best, abs=1e-9))


def test_log_det_states_can_be_interleaved():
    """States share the Cholesky rows, yet each keeps its own gains."""
    form, truth = case("log-det", 0)
    kernel, first, second = form.kernel, form.start(), form.start()
    for state, item in [(first, 0), (second, 4), (first, 3), (second, 3), (first, 5), (second, 0)]:
        kernel.add(state, item)
    assert kernel.gain(first, 6) == pytest.approx(truth([0, 3, 5, 6]) - truth([0, 3, 5]))
    assert kernel.gain(second, 6) == pytest.approx(truth([0, 3, 4, 6]) - truth([0, 3, 4]))


def test_a_cosine_beyond_reach_is_not_called_optimal():
    """With too many sets to score, the answer is feasible, at least greedy's, and bounded by 1."""
    form = Cosine(np.random.default_rng(0).normal(size=(200, 50)))
    result = optsum.solve(form, 15, time_limit=0.05)
    assert (result.status, result.upper_bound) == ("feasible", pytest.approx(1))
    assert result.value >= optsum.solve(form, 15, solver="greedy").value


@pytest.mark.parametrize("place", [(1, 2), (7, 150), (149, 150), (4, 8)])
def test_one_wrong_entry_spoils_a_low_rank_matrix(place):
    """The quick proof accepts cosines, but misses no flaw outside the rows that it samples."""
    units = gram.unit_rows(np.random.default_rng(0).normal(size=(151, 5)))
    matrix = units @ units.T
    assert gram._near_low_rank(matrix, 1e-9)
    matrix[place] += 0.01
    with pytest.raises(InputError, match="symmetric"):
        LogDet(matrix)
    matrix[place[::-1]] += 0.01
    assert not LogDet(matrix).monotone


def test_rounded_cosines_keep_the_guarantee():
    """Single precision leaves tiny negative eigenvalues, which do not count against a matrix."""
    units = gram.unit_rows(np.random.default_rng(0).standard_normal((60, 8), np.float32))
    assert LogDet(units @ units.T).monotone


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LogDet([[1, 3], [3, 1]]), "eigenvalue of -1 or less"),
        (lambda: LogDet([[1, 0.5], [0.1, 1]]), r"symmetric: \[0, 1\] is 0.5"),
        (lambda: LogDet([[1, 0.5]], check=False), "square"),
        (lambda: LogDet(), "either"),
        (lambda: Pairwise([1], [[0, 1], [1, 0]]), "relevance must be 2 numbers"),
        (lambda: Cosine([[1, np.nan]]), r"vectors\[0, 1\] is nan"),
        (lambda: GraphCut([[1]], -1), "negative"),
    ],
)
def test_bad_input_is_named(make, message):
    """Input on which a form is undefined is refused with the place."""
    with pytest.raises(InputError, match=message):
        make()
