"""Every kind of structure against enumeration, and the checks on their input."""

from collections import Counter

import numpy as np
import pytest

from optsum.errors import InputError
from optsum.structure import Chain, ConstituencyTree, DependencyTree, tree_marginals

KINDS = {
    "chain": lambda draw, n: Chain(draw(n, 3), draw(3, 3)),
    "varying chain": lambda draw, n: Chain(draw(n, 2), draw(n - 1, 2, 2)),
    "constituency": lambda draw, n: ConstituencyTree(draw(n + 1, n + 1)),
    "dependency": lambda draw, n: DependencyTree(draw(n + 1, n + 1)),
    "single root": lambda draw, n: DependencyTree(draw(n + 1, n + 1), single_root=True),
}


def random_model(kind, n, seed, scale=1, forbidden=0.0):
    """Multiples of the scale plus noise, so that large scores still leave close contests."""
    rng = np.random.default_rng(seed)

    def draw(*shape):
        scores = scale * rng.integers(-1, 2, shape) + rng.normal(size=shape)
        return np.where(rng.random(shape) < forbidden, -np.inf, scores)

    return KINDS[kind](draw, n)


@pytest.mark.parametrize("scale", [1, 40, 1000])
@pytest.mark.parametrize("kind", KINDS)
def test_inference_matches_enumeration(kind, scale):
    """Best, partition function and marginals agree with brute force, or refuse if nothing is allowed."""
    for seed in range(36):
        model = random_model(kind, 1 + seed % 4, seed, scale, forbidden=[0, 0.15, 0.5][seed % 3])
        structures = list(model.structures())
        scores = np.array([model.score(s) for s in structures])
        if scores.max() == -np.inf:
            for method in model.best, model.log_partition, model.marginals, model.sample:
                with pytest.raises(InputError, match="allow no"):
                    method()
            continue
        total = np.logaddexp.reduce(scores)
        marginals = sum(np.exp(score - total) * model.indicator(s) for s, score in zip(structures, scores))
        assert model.best().tolist() == structures[scores.argmax()].tolist()
        assert model.log_partition() == pytest.approx(total, abs=1e-10)
        np.testing.assert_allclose(model.marginals(), marginals, atol=1e-11, rtol=0)


@pytest.mark.parametrize(("scale", "count"), [(1, 5000), (1000, 400)])
@pytest.mark.parametrize("kind", KINDS)
def test_samples_follow_the_distribution(kind, scale, count):
    """Each structure is drawn as often as its probability says, and a seed repeats the draws."""
    model = random_model(kind, 4, 3, scale, forbidden=0.05)
    drawn = Counter(s.tobytes() for s in model.sample(count, seed=0))
    total = model.log_partition()
    for structure in model.structures():
        expected = count * np.exp(model.score(structure) - total)
        seen = drawn.pop(structure.tobytes(), 0)
        assert abs(seen - expected) <= 4 * expected**0.5 + 2 * (expected > 1e-6)
    assert not drawn
    assert np.array_equal(model.sample(5, seed=1), model.sample(5, seed=1))


@pytest.mark.parametrize(("kind", "count"), list(zip(KINDS, [3**4, 2**4, 14, 5**3, 4**3])))
def test_enumeration_has_the_textbook_counts(kind, count):
    """The brute force that other tests trust gives powers, Catalan's number and Cayley's formula."""
    model = random_model(kind, 4, 0)
    assert len({s.tobytes() for s in model.structures()}) == model.count() == count


@pytest.mark.parametrize("kind", ["chain", "varying chain"])
def test_transition_marginals_count_moves(kind):
    """Expected uses of each transition agree with brute force."""
    model = random_model(kind, 4, 0, forbidden=0.1)
    expected = np.zeros((3, *model.transitions.shape[-2:]))
    for path in model.structures():
        expected[range(3), path[:-1], path[1:]] += np.exp(model.score(path) - model.log_partition())
    expected = expected.sum(axis=0) if kind == "chain" else expected
    np.testing.assert_allclose(model.transition_marginals(), expected, atol=1e-12)


def test_long_chain_matches_the_textbook_recursion():
    """Rounding does not build up over 300 steps of large scores."""
    rng = np.random.default_rng(0)
    scores, moves = (1000 * rng.integers(2, size=s) + rng.normal(size=s) for s in [(300, 19), (19, 19)])
    alpha, beta = scores.copy(), np.zeros_like(scores)
    for t in range(1, 300):
        alpha[t] += np.logaddexp.reduce(alpha[t - 1][:, None] + moves, axis=0)
        beta[-t - 1] = np.logaddexp.reduce(moves + scores[-t] + beta[-t], axis=1)
    expected = np.exp(alpha + beta - np.logaddexp.reduce(alpha[-1]))
    np.testing.assert_allclose(Chain(scores, moves).marginals(), expected, atol=1e-8)


def test_smallest_trees():
    """One word is one span, and a root alone has one empty tree."""
    assert ConstituencyTree([[2]]).sample(2).tolist() == [[[0, 0]], [[0, 0]]]
    root = DependencyTree([[0]], single_root=True)
    assert (root.best().tolist(), root.sample().tolist(), root.log_partition()) == ([-1], [[-1]], 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tree_marginals(np.zeros((2, 3))), "square"),
        (lambda: tree_marginals([[0, 1], [2]]), "rectangular"),
        (lambda: tree_marginals([[0, np.nan], [0, 0]]), r"scores\[0, 1\] is NaN"),
        (lambda: tree_marginals([[0, -1e30], [0, 0]]), "-inf to forbid"),
        (lambda: ConstituencyTree([[np.inf]]), "is inf"),
        (lambda: ConstituencyTree(np.zeros((0, 0))), "at least 1 x 1"),
        (lambda: Chain([1, 2], [[0]]), r"\(steps, states\)"),
        (lambda: Chain(np.zeros((4, 2)), np.zeros((4, 2, 2))), r"\(2, 2\) or \(3, 2, 2\)"),
        (lambda: Chain([[0], [0]], [[np.nan]]), "transitions"),
        (lambda: Chain([[0], [0]], [[0]]).sample(0), "positive integer"),
        (lambda: Chain([[0], [0]], [[0]]).score([0, 1]), "from 0 to 0"),
        (lambda: DependencyTree(np.zeros((3, 3))).score([-1, 2, 1]), "cycle"),
    ],
)
def test_bad_input_is_named(call, message):
    """Each mistake gets a message that says what is wrong."""
    with pytest.raises(InputError, match=message):
        call()
