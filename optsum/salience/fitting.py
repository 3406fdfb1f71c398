"""Learning the weights from texts with references."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from optsum.salience.features import Description
from optsum.salience.model import Weights, chance_of, with_word_odds
from optsum.text.document import Document

_MOST_CONCEPTS = 1500  # of each kind from one text; those in no reference are sampled beyond that
_USUAL_LENGTH = 60  # tokens; chances are those for a reference of this length
_MOST_STEPS = 40


class Sample(NamedTuple):
    """Some of the words or bigrams of one text."""

    features: np.ndarray
    held: np.ndarray  # the share of references that hold each
    counts: np.ndarray  # how many concepts each stands for


class Example(NamedTuple):
    """What fitting keeps of a text with references."""

    traits: np.ndarray
    words: Sample
    bigrams: Sample
    parts: tuple[np.ndarray, np.ndarray]
    offset: float  # on the log odds, since a longer reference holds more of everything


def example(document: Document, query: str, references: Sequence[str], weight: float = 1.0) -> Example:
    """A text's part in a fit, which counts `weight` times."""
    text, tokens = Description(document, query), [document.tokenize(own) for own in references]
    words, bigrams = (np.mean(masks, axis=0) for masks in zip(*map(text.held_by, tokens)))
    step = 1 + len(bigrams) // _MOST_CONCEPTS
    kept = np.flatnonzero((bigrams > 0) | (np.arange(len(bigrams)) % step == 0))
    counts = weight * np.where(bigrams[kept] > 0, 1.0, step)
    return Example(
        text.traits,
        Sample(text.words.features.astype(np.float32), words, np.full(len(words), weight)),
        Sample(text.bigrams.features[:, kept].astype(np.float32), bigrams[kept], counts),
        (text.parts[0][kept], text.parts[1][kept]),
        float(np.log(max(sum(map(len, tokens)) / len(tokens), 1) / _USUAL_LENGTH)),
    )


def fit_weights(examples: Sequence[Example], prior: Weights, penalty: float | np.ndarray) -> Weights:
    """The likeliest weights, under a `penalty` (one, or one a trait) on the squared distance from `prior`."""
    words = _regress(examples, [own.words for own in examples], prior.words, penalty)
    samples = [
        own.bigrams._replace(
            features=with_word_odds(own.bigrams.features, words @ own.traits @ own.words.features, own.parts)
        )
        for own in examples
    ]
    return Weights(words, _regress(examples, samples, prior.bigrams, penalty))


def _regress(
    examples: Sequence[Example], samples: list[Sample], prior: np.ndarray, penalty: float | np.ndarray
) -> np.ndarray:
    """Newton's method. A text's traits are the same for all its concepts, which keeps the Hessian cheap."""
    traits = np.array([own.traits for own in examples])
    pull = np.broadcast_to(penalty, prior.shape)

    def log_odds(weights: np.ndarray) -> list[np.ndarray]:
        return [weights @ own.traits @ sample.features + own.offset for own, sample in zip(examples, samples)]

    def loss(weights: np.ndarray) -> float:
        pairs = zip(samples, log_odds(weights))
        misfit = sum(sample.counts @ (np.logaddexp(0, odds) - sample.held * odds) for sample, odds in pairs)
        return float(misfit + (pull * (weights - prior) ** 2).sum() / 2)

    weights, least = prior, loss(prior)
    for _ in range(_MOST_STEPS):
        slopes, curvatures = [], []
        for (features, held, counts), chances in zip(samples, map(chance_of, log_odds(weights))):
            slopes.append(features @ (counts * (chances - held)))
            curvatures.append(features * (counts * chances * (1 - chances)) @ features.T)
        gradient = np.array(slopes).T @ traits + pull * (weights - prior)
        hessian = np.einsum("nfg,nt,nu->ftgu", curvatures, traits, traits, optimize=True)
        hessian = hessian.reshape(prior.size, prior.size) + np.diag(pull.ravel())
        step = np.linalg.solve(hessian, gradient.ravel()).reshape(prior.shape)
        if (gradient * step).sum() < 1e-5 * least:
            break
        while (lower := loss(weights - step)) > least:
            step /= 2
        weights, least = weights - step, lower
    return weights.round(3) + 0.0  # no "-0.0" in the file
