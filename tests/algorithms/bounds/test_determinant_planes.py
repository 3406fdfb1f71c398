"""Each plane lies above the determinant on every set of its node. All of this runs as plain Python."""

from itertools import combinations

import numpy as np
import pytest

from optsum.algorithms.bounds.concave.determinants import minors
from optsum.algorithms.bounds.concave.determinants.design import design_part
from optsum.algorithms.bounds.concave.part import Region
from optsum.algorithms.partial import begin, push
from optsum.algorithms.problem import Problem, Run
from optsum.objectives import DOptimal, Entropy, LogDet

N = 9
RELAXATIONS = {"factorization": minors.FACTORIZATION, "complement": minors.COMPLEMENT, "linx": minors.LINX}


def random_form(rng, width=12):
    vectors = rng.normal(size=(N, width)) * 10.0 ** rng.uniform(-0.7, 0.3, (N, 1))
    kind = Entropy if rng.random() < 0.6 else LogDet
    return kind(vectors @ vectors.T) if width > N else kind(vectors=vectors)


def slacks(form, part, rng, chosen, count, exact=True):
    """How far planes lie above the sets: the least of all, and the most at a plane's own set."""
    problem, kernel = Problem(form, N, np.ones(N)), form.kernel
    node = begin(kernel, problem.space, form.start())
    for item in chosen:
        push(kernel, problem.space, node, item, kernel.gain(node.state, item))
    items = np.flatnonzero(node.free)
    region = Region(items, np.ones(len(items)), float(count), exact, True)
    part.prepare(node, region)
    sizes = [count] if exact else range(count + 1)
    sets = [rows for size in sizes for rows in combinations(range(len(items)), size)]
    members = np.array([np.isin(np.arange(len(items)), rows) for rows in sets], float)
    values = np.array([form.value([*chosen, *items[list(rows)]]) for rows in sets])
    gains, least, own = values - form.empty_value - node.value[0], np.inf, 0.0
    for mixed in (1, 1, 2, 3, 30):
        drawn = rng.integers(len(sets), size=mixed)
        x, slopes = members[drawn].mean(axis=0), np.empty(len(items))
        tangent = part.tangent(region, x, slopes)
        if tangent.value > -np.inf:
            above = tangent.intercept + members @ slopes - gains
            least = min(least, above.min())
            own = max(own, above[drawn[0]] if mixed == 1 and np.isfinite(gains[drawn[0]]) else 0.0)
            part.adapt(region, x, 1e-3)
    return least, own


def minor_slacks(form, relaxation, rng, chosen, count, exact=True):
    part = minors.minor_part(form, Problem(form, len(chosen) + count), Run(), RELAXATIONS[relaxation])
    return slacks(form, part, rng, chosen, count, exact)


@pytest.mark.parametrize("relaxation", RELAXATIONS)
def test_planes_hold_and_touch_at_whole_points(relaxation):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        least, own = minor_slacks(random_form(rng), relaxation, rng, range(seed % 3), 1 + seed % 5)
        assert -1e-13 < least < 1e-8 and own < 1e-8


@pytest.mark.parametrize("relaxation", ["factorization", "linx"])
def test_planes_hold_on_sets_of_any_size(relaxation):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        least, _ = minor_slacks(random_form(rng), relaxation, rng, range(seed % 3), 4, exact=False)
        assert -1e-13 < least < np.inf


def test_planes_hold_on_short_vectors():
    """With more items than dimensions, the Schur complement is never formed."""
    for seed in range(12):
        rng = np.random.default_rng(seed)
        least, own = minor_slacks(random_form(rng, width=4), "factorization", rng, range(seed % 3), 2)
        assert -1e-13 < least < 1e-7 and own < 1e-7


@pytest.mark.parametrize("relaxation", ["factorization", "complement"])
def test_planes_hold_under_a_faulty_eigensolver(relaxation, monkeypatch):
    """Errors far beyond any rounding only loosen a plane."""
    rng, eigh = np.random.default_rng(0), np.linalg.eigh

    def faulty(matrix):
        values, axes = eigh(matrix)
        wrong = (len(matrix) == N) == (seed % 2 == 0)  # the node's factor, or a point's prices
        return (values * (1 - 1e-3 * wrong), axes + wrong * 1e-3 * rng.normal(size=axes.shape))

    monkeypatch.setattr(np.linalg, "eigh", faulty)
    for seed in range(12):
        assert -1e-13 < minor_slacks(random_form(rng), relaxation, rng, [], 4)[0] < np.inf, seed


@pytest.mark.parametrize("relaxation", RELAXATIONS)
def test_planes_hold_under_a_faulty_factorization(relaxation, monkeypatch):
    """No plane relies on a whitener being the inverse of a Cholesky factor."""
    from optsum.algorithms.bounds.concave.determinants import linx, matrices

    rng, whitener = np.random.default_rng(0), matrices.whitener
    for module in (linx, matrices):
        monkeypatch.setattr(module, "whitener", lambda matrix: 1.01 * whitener(matrix))
    for seed in range(8):
        assert -1e-13 < minor_slacks(random_form(rng), relaxation, rng, range(seed % 3), 3)[0] < np.inf


def test_design_planes_hold_before_and_after_full_rank():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        form = DOptimal(rng.normal(size=(N, 3)) * [1e-4, 1, 1e5])
        least, own = slacks(form, design_part(form, Problem(form, 5), Run()), rng, range(seed % 5), 3)
        assert -1e-13 < least < 1e-7 and own < 1e-7
