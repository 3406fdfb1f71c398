"""EmbDist's form against its definition, and against KL divergence."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from optsum.errors import InputError
from optsum.objectives import NearestDistance


@pytest.mark.parametrize(("name", "g"), [("ln", np.log), ("x", float), ("exp", np.exp)])
def test_the_value_is_the_published_one_plus_the_cap(name, g):
    """Every token counts, no vector covers its equal, and any lower cap would change some set's value."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(8, 4)) / 3
    points[7] = points[0]
    items = [[0, 1, 1], [2, 3], [4, 5, 7], [6, 0, 2]]
    form = NearestDistance([np.bincount(item, minlength=8) for item in items], points, name)
    tokens = [word for item in items for word in item]

    def loss(word, chosen):
        distances = [np.linalg.norm(points[word] - points[v]) for j in chosen for v in items[j]]
        return g(min(distance for distance in distances if distance > 0))

    for chosen in (list(c) for size in range(1, 5) for c in combinations(range(4), size)):
        published = -sum(loss(word, chosen) for word in tokens)
        assert form.value(chosen) - form.cap == pytest.approx(published)
        assert form.describe(chosen)["details"]["unshifted"] == pytest.approx(published)
    assert form.cap == pytest.approx(sum(max(loss(word, [j]) for j in range(4)) for word in tokens))
    assert form.value([]) == 0 and form.monotone and form.submodular


def test_ln_orders_samples_as_kl_divergence_does():
    """On Gaussian samples the value falls with KL(document, sample), by the amount that theory gives."""
    rng, size = np.random.default_rng(0), 700
    shapes = [(0, 1), (1, 1), (0, 2.5), (0, 0.6), (2, 1.3)]  # the shift along one axis, and the spread
    samples = [rng.normal(size=(size, 2)) * spread + [shift, 0] for shift, spread in shapes]
    divergences = np.array([2 * np.log(s) + (2 + m**2) / (2 * s**2) - 1 for m, s in shapes])
    # The samples weigh next to nothing as parts of the document.
    counts = sparse.block_diag([np.ones((1, size)), *[np.full((1, size), 1e-9)] * len(shapes)])
    form = NearestDistance(counts, np.vstack([rng.normal(size=(size, 2)), *samples]))
    values = np.array([form.value([j + 1]) for j in range(len(shapes))])
    clear = divergences[:, None] + 0.2 < divergences
    assert clear.sum() >= 8 and (values[:, None] > values)[clear].all()
    assert 2 * (values[0] - values) / size == pytest.approx(divergences, abs=0.25)


@pytest.mark.parametrize("offset", [1e7, 1e12])
def test_far_points_keep_their_distances(offset):
    """Moving all points changes nothing, and counts may be of any type."""
    points = np.array([[0.0], [1], [5]])
    near, far = (NearestDistance(np.eye(3, dtype="f2"), points + shift, "x") for shift in (0, offset))
    assert [far.value([j]) for j in range(3)] == [near.value([j]) for j in range(3)] == [3, 5, 0]


def test_degenerate_clouds():
    """One distinct vector gives 0 rather than infinity, and an overflowing g is refused."""
    assert NearestDistance([[1, 0], [0, 2], [0, 0]], [[1, 2], [1, 2]]).value([0, 1, 2]) == 0
    with pytest.raises(InputError, match="unit length"):
        NearestDistance(np.eye(2), [[0], [1000]], "exp")
