"""Gradients, by a model's `scores`, of a loss L on its structure.

L and its gradient take an array shaped like the scores: a structure's indicator z, or the marginals E[z].
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from optsum.errors import InputError
from optsum.structure.model import Model, Seed, finite

Loss = Callable[[np.ndarray], float]
LossGradient = Callable[[np.ndarray], ArrayLike]

MOST_STRUCTURES = 200_000
STEP = 1e-5  # balances truncation against rounding in a central difference of marginals


def straight_through(
    model: Model, loss_gradient: LossGradient, samples: int = 0, seed: Seed = None
) -> np.ndarray:
    """The gradient of L at the best structure, or its mean over `samples` draws, as if z were the scores.

    It is biased for both E[L(z)] and L(E[z]), even when L is linear.
    """
    structures = model.sample(samples, seed) if samples else [model.best()]
    total = sum(_slope(model, loss_gradient, model.indicator(structure)) for structure in structures)
    return np.divide(total, len(structures))


def reinforce(
    model: Model, loss: Loss, samples: int = 16, seed: Seed = None, baseline: float | None = None
) -> np.ndarray:
    """The score-function estimate, unbiased for the gradient of E[L(z)] whatever L is.

    Each draw's baseline is the mean loss of the other draws, unless a number is given (0 for none).
    """
    if baseline is None and samples == 1:
        raise InputError("the default baseline needs at least 2 samples; draw more, or pass baseline=NUMBER")
    structures = model.sample(samples, seed)
    losses = _losses(model, loss, structures)
    if baseline is None:
        # These weights add up to 0, so the marginals drop out of the score function z - E[z].
        return _weighted_sum(model, structures, (losses - losses.mean()) / (samples - 1))
    weights = (losses - finite(baseline, "the baseline", ())) / samples
    return _weighted_sum(model, structures, weights) - weights.sum() * model.marginals()


def structured_attention(model: Model, loss_gradient: LossGradient) -> np.ndarray:
    """The gradient of L(E[z]), without variance. It is that of E[L(z)] too when L is linear."""
    slope = _slope(model, loss_gradient, model.marginals())
    # The marginals' Jacobian is symmetric, so the chain rule is their derivative along the slope.
    step = STEP / (np.abs(slope).max() or 1)
    return (model.shifted(step * slope).marginals() - model.shifted(-step * slope).marginals()) / (2 * step)


def exact_gradient(model: Model, loss: Loss) -> np.ndarray:
    """The gradient of E[L(z)] by enumeration, for small models."""
    if model.count() > MOST_STRUCTURES:
        raise InputError(f"more than {MOST_STRUCTURES:,} structures to enumerate; use reinforce")
    structures, total = np.array(list(model.structures())), model.log_partition()
    chances = np.exp([model.score(structure) - total for structure in structures])
    structures, chances = structures[chances > 0], chances[chances > 0]
    losses = _losses(model, loss, structures)
    return _weighted_sum(model, structures, chances * (losses - chances @ losses))


def _losses(model: Model, loss: Loss, structures: np.ndarray) -> np.ndarray:
    losses = [loss(model.indicator(structure)) for structure in structures]
    return finite(losses, "the list of losses, one number a structure,", (len(structures),))


def _slope(model: Model, loss_gradient: LossGradient, at: np.ndarray) -> np.ndarray:
    """The gradient of L, with 0 for unused and forbidden parts, whose scores cannot move."""
    slope = finite(loss_gradient(at), "the loss gradient", model.scores.shape)
    return np.where(model.scores > -np.inf, slope, 0)


def _weighted_sum(model: Model, structures: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray(sum(weight * model.indicator(each) for each, weight in zip(structures, weights)))
