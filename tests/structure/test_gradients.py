"""Each estimator against finite differences of the loss that it is meant for."""

import numpy as np
import pytest

from optsum.errors import InputError
from optsum.structure import (
    Chain,
    ConstituencyTree,
    DependencyTree,
    exact_gradient,
    reinforce,
    straight_through,
    structured_attention,
)

SCORES, COSTS = np.random.default_rng(0).normal(size=(2, 4, 4))
SCORES[1, 2] = -np.inf
MODELS = [
    Chain(SCORES, COSTS),
    ConstituencyTree(SCORES),
    DependencyTree(SCORES),
    DependencyTree(SCORES, True),
]


def loss(z):
    return (COSTS * z).sum() ** 2


def loss_gradient(z):
    return 2 * (COSTS * z).sum() * COSTS


def numeric_gradient(model, function):
    steps = 1e-5 * np.eye(16).reshape(16, 4, 4)
    changes = [function(model.shifted(step)) - function(model.shifted(-step)) for step in steps]
    return np.reshape(changes, (4, 4)) / 2e-5


@pytest.mark.parametrize("model", MODELS)
def test_exact_gradient_is_that_of_the_expected_loss(model):
    """The yardstick itself agrees with finite differences."""

    def expected_loss(m):
        structures = list(m.structures())
        return np.average(
            [loss(m.indicator(s)) for s in structures], weights=np.exp([m.score(s) for s in structures])
        )

    np.testing.assert_allclose(exact_gradient(model, loss), numeric_gradient(model, expected_loss), atol=1e-7)


@pytest.mark.parametrize("model", MODELS)
def test_structured_attention_differentiates_the_loss_of_the_marginals(model):
    """It gives the gradient of L(E[z]), which is that of E[L(z)] for a linear loss but not this square."""
    estimate = structured_attention(model, loss_gradient)
    np.testing.assert_allclose(estimate, numeric_gradient(model, lambda m: loss(m.marginals())), atol=1e-7)
    assert np.abs(estimate - exact_gradient(model, loss)).max() > 0.01
    linear = exact_gradient(model, lambda z: (COSTS * z).sum())
    np.testing.assert_allclose(structured_attention(model, lambda z: COSTS), linear, atol=1e-9)


@pytest.mark.parametrize("baseline", [None, 0, 3])
def test_reinforce_is_unbiased(baseline):
    """With only two draws, where a careless baseline halves the gradient, the mean is still right."""
    model, rng = MODELS[0], np.random.default_rng(0)
    estimates = np.array([reinforce(model, loss, 2, rng, baseline) for _ in range(1500)])
    error = np.abs(estimates.mean(axis=0) - exact_gradient(model, loss))
    assert (error <= 4 * estimates.std(axis=0) / 1500**0.5 + 1e-12).all()


def test_default_baseline_cancels_a_constant():
    """Adding a constant to the loss adds no noise."""
    raised = reinforce(MODELS[2], lambda z: loss(z) + 100, seed=0)
    np.testing.assert_allclose(raised, reinforce(MODELS[2], loss, seed=0), atol=1e-10)


def test_straight_through_passes_the_loss_gradient_on():
    """With z as the loss gradient, it returns the best structure, or the marginals when sampling."""
    model = Chain([[1, 0], [0, 2]], np.zeros((2, 2)))
    assert straight_through(model, lambda z: z).tolist() == [[1, 0], [0, 1]]
    np.testing.assert_allclose(straight_through(model, lambda z: z, 2000, 0), model.marginals(), atol=0.04)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: reinforce(MODELS[0], loss, samples=1), "at least 2"),
        (lambda: reinforce(MODELS[0], lambda z: np.nan), "NaN"),
        (lambda: structured_attention(MODELS[0], loss), r"shape \(4, 4\)"),
        (lambda: exact_gradient(DependencyTree(np.zeros((50, 50))), loss), "use reinforce"),
        (lambda: exact_gradient(DependencyTree(np.zeros((50, 50)), True), loss), "use reinforce"),
        (lambda: exact_gradient(ConstituencyTree(np.zeros((50, 50))), loss), "use reinforce"),
    ],
)
def test_bad_use_is_named(call, message):
    """Unusable losses and hopeless enumerations are refused."""
    with pytest.raises(InputError, match=message):
        call()
