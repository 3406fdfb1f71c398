"""`given` against its definition, f(S + seen) - f(seen), on every form that has rows and on their sums."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum import InputError
from optsum import objectives as forms
from optsum.forms.separable import Separable
from optsum.forms.shapes import TABLE

RNG = np.random.default_rng(0)
SHARES = RNG.random((8, 5)) * (RNG.random((8, 5)) < 0.7)
SIGNED, COUNTS = RNG.normal(size=(8, 5)), RNG.integers(0, 3, (8, 5))
WIDE = RNG.random((8, 2600))  # large enough to stay dense
GRAM = SIGNED @ SIGNED.T
SETS = [{"abcde"[u] for u in np.flatnonzero(row)} for row in COUNTS == 1]
PROBABLE, PROFITS = forms.ProbabilisticCoverage(SHARES), forms.Additive(SIGNED[:, 0])

# Each function of eight items, with the rows that stand for them.
CASES = {
    "coverage": (forms.Coverage(SHARES, range(5)), SHARES),
    "sets": (forms.Coverage.from_sets(SETS), SETS),
    "sets by rows": (forms.Coverage.from_sets(COUNTS == 1, range(5)), 1 * (COUNTS == 1)),
    "probabilistic": (PROBABLE, SHARES),
    "facility location": (forms.FacilityLocation(SIGNED), SIGNED),
    "query": (forms.QueryFacilityLocation(SHARES, SHARES[0], 0.8), SHARES),
    "saturated": (forms.SaturatedCoverage(SHARES, 0.6), SHARES),
    "signed saturation": (forms.SaturatedCoverage(SIGNED, 0.6), SIGNED),
    **{name: (forms.FeatureBased(SHARES, name), SHARES) for name in ("sqrt", "log", "exp")},
    "tables": (Separable(COUNTS, TABLE, parameters=0, tables=[[0, 4, 6, 7, 7.5]]), COUNTS),
    "additive": (PROFITS, SHARES),
    "nearest": (forms.NearestDistance(COUNTS, SIGNED[:5]), COUNTS),
    "embeddings": (forms.EmbeddingFacilityLocation(SIGNED), SIGNED),
    "neighbours": (forms.EmbeddingFacilityLocation(SIGNED, neighbours=2), SIGNED),
    "log-det": (forms.LogDet(GRAM), GRAM),
    "log-det of vectors": (forms.LogDet(vectors=SIGNED), SIGNED),
    "pairwise": (forms.Pairwise(range(8), GRAM), GRAM),
    "graph cut": (forms.GraphCut(abs(GRAM), 0.5), abs(GRAM)),
    "cosine": (forms.Cosine(SIGNED), SIGNED),
    "importance": (forms.Importance(COUNTS, SIGNED[0]), COUNTS),
    "kl": (forms.KullbackLeibler(COUNTS), COUNTS),
    "js": (forms.JensenShannon(COUNTS), COUNTS),
    "weighted": (3 * PROBABLE, SHARES),
    "weighted cosine": (2 * forms.Cosine(SIGNED), SIGNED),
    "with profits": (PROBABLE - PROFITS, SHARES),
    "shared rows": (PROBABLE + 2 * (forms.FacilityLocation(SHARES) - forms.FeatureBased(SHARES)), SHARES),
    "rows side by side": (PROBABLE + forms.LogDet(vectors=SIGNED), np.hstack([SHARES, SIGNED])),
    "dense sum": (forms.FacilityLocation(WIDE) + forms.FeatureBased(WIDE) + PROFITS, WIDE),
}
SUBSETS = [list(subset) for size in range(4) for subset in combinations(range(5), size)]


@pytest.mark.parametrize("name", CASES)
def test_given_is_the_gain_over_all_rows_seen(name):
    """At once, in steps or after no rows, values and incremental gains are the definition's."""
    form, rows = CASES[name]
    expected = [form.value([*subset, 5, 6, 7]) - form.value([5, 6, 7]) for subset in SUBSETS]
    for gain in (form.given(rows[5:]), form.given([]).given(iter(rows[5:7])).given(rows[7:])):
        assert [gain.value(subset) for subset in SUBSETS] == pytest.approx(expected, abs=1e-6)
        assert gain.gain([0, 1], 2) == pytest.approx(gain.value([0, 1, 2]) - gain.value([0, 1]))
        assert gain.details == form.details


@pytest.mark.parametrize("name", ["weighted", "with profits", "embeddings"])
def test_the_optimum_after_seen_rows(name):
    """The proven value is the best of all pairs."""
    form, rows = CASES[name]
    gain = form.given(rows[6:7]).given(sparse.csr_array(rows[7:]))
    result = optsum.solve(gain, 2)
    best = max(gain.value(subset) for size in range(3) for subset in combinations(range(8), size))
    assert (result.value, result.status) == (pytest.approx(best), "optimal")


@pytest.mark.parametrize(
    ("form", "seen", "message"),
    [
        (PROBABLE, [3, 4], r"matrix\[indices\]"),
        (PROBABLE, [[2, 0, 0, 0, 0]], r"seen\[0, 0\] is 2"),
        (forms.Coverage(SHARES), -SHARES, "negative"),
        (PROBABLE + forms.Oracle(len, 8), SHARES, "include="),
        (PROBABLE + forms.LogDet(GRAM), SHARES, "side by side"),
        (forms.LogDet(GRAM), GRAM[:1] + 1, "vectors="),
    ],
)
def test_rows_that_mean_nothing_are_refused(form, seen, message):
    """No other function is solved in their place."""
    with pytest.raises(InputError, match=message):
        form.given(seen)


@pytest.mark.parametrize("name", CASES)
def test_a_mask_selects_items(name):
    """Booleans are not the indices 0 and 1, and a negative index does not wrap round."""
    form, _ = CASES[name]
    assert form.value(np.arange(8) > 5) == form.value(iter([7, 6, 6]))
    with pytest.raises(InputError, match="0 to 7"):
        form.value([-1])


def test_weights_and_sums_keep_method_and_details():
    """A multiple is solved as its function is, and a sum reports what all its parts chose."""
    divergence, nearest, graph = (CASES[name][0] for name in ("kl", "nearest", "neighbours"))
    plain, doubled = optsum.solve(divergence, 3), optsum.solve(2 * divergence, 3)
    assert (doubled.method, doubled.selected, doubled.value) == (
        plain.method,
        plain.selected,
        2 * plain.value,
    )
    assert (2 * nearest).describe([0]) == nearest.describe([0])
    assert (nearest + 2 * graph).details == nearest.details | graph.details
    assert (nearest + 2 * graph).note == graph.note
