"""Fits the target distribution to reference summaries, by the likelihood of their words."""

from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from optsum.commands.inputs import sources
from optsum.errors import InputError
from optsum.importance.background import Background
from optsum.importance.model import ImportanceModel
from optsum.importance.units import Kind, Words
from optsum.instance import located
from optsum.jit.kernel import Floats, Ints
from optsum.metrics.significance import bootstrap_interval
from optsum.settings import Settings
from optsum.text.document import Document

_LIMITS = [(0.0, 10.0), (-10.0, 10.0)]  # of alpha and beta, which a few references can drive to infinity


@dataclass
class Fit:
    """Parameters fitted on all topics, and the loss in nats a word on topics left out of the fit."""

    name: str
    alpha: float
    beta: float
    background: Background | None  # None: the one that was given
    loss: float
    gain: float  # over the default alpha and beta
    interval: tuple[float, float]  # of the gain, at 95%, by resampling topics
    topics: int
    skipped: int  # with no reference that shares a word with the text
    losses: dict[str, float] = field(repr=False, default_factory=dict)


class _Table(NamedTuple):
    """An entry for each word of each topic's text."""

    topics: Ints
    words: Ints
    source: Floats  # ln d
    known: Floats  # ln k
    wanted: Floats  # the count in the references
    default_beta: float

    def only(self, topics: np.ndarray) -> "_Table":
        kept = np.isin(self.topics, topics)
        numbers = (column[kept] for column in (self.source, self.known, self.wanted))
        return _Table(topics.searchsorted(self.topics[kept]), self.words[kept], *numbers, self.default_beta)

    def log_target(self, alpha: float, beta: float, offsets: Floats) -> Floats:
        scores = alpha * self.source - beta * self.known - offsets[self.words]
        starts = np.flatnonzero(np.diff(self.topics, prepend=-1))
        return scores - np.logaddexp.reduceat(scores, starts)[self.topics]


def _train(table: _Table, name: str, vocabulary: int, penalty: float) -> tuple[float, float, Floats]:
    """alpha, beta and each word's log weight in a learned background. The problem is convex."""
    offsets, sizes = np.zeros(vocabulary), np.bincount(table.topics, table.wanted)
    if name == "default":
        return 1.0, table.default_beta, offsets
    learned, scale = name == "background", sizes.sum()

    def unpack(point: Floats) -> tuple[float, float, Floats]:
        # A learned background takes the place of the given one.
        return (point[0], 0.0, point[2:]) if learned else (point[0], point[1], offsets)

    def loss(point: Floats) -> tuple[float, Floats]:
        logs = table.log_target(*unpack(point))
        excess, own = sizes[table.topics] * np.exp(logs) - table.wanted, point[2:]
        by_word = penalty * own - np.bincount(table.words, excess, vocabulary)[: len(own)]
        slopes = np.array([excess @ table.source, 0.0 if learned else -excess @ table.known])
        return (penalty * (own @ own) / 2 - table.wanted @ logs) / scale, np.append(slopes, by_word) / scale

    start = np.append([1.0, 1.0], offsets[: vocabulary * learned])
    limits = _LIMITS + [(-50.0, 50.0)] * (len(start) - 2)
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=limits, options={"gtol": 1e-8, "ftol": 1e-12}
    )
    return unpack(found.x)


def _held_out(table: _Table, fold_of: Ints, name: str, vocabulary: int, penalty: float) -> Floats:
    """Each topic's loss under a model that was trained on the other folds."""
    losses = np.zeros(len(fold_of))
    for fold in np.unique(fold_of):
        held, rest = (table.only(np.flatnonzero(side)) for side in (fold_of == fold, fold_of != fold))
        logs = held.wanted * held.log_target(*_train(rest, name, vocabulary, penalty))
        losses[fold_of == fold] = -np.bincount(held.topics, logs) / np.bincount(held.topics, held.wanted)
    return losses


class _Topics:
    """The instances whose references share a word with their text."""

    def __init__(self, paths: Any, settings: Settings, parameters: dict[str, Any]) -> None:
        self.ids: list[str] = []
        self.words: dict[str, int] = {}
        self.skipped, parts, betas = 0, list[tuple](), []
        for instance in sources(paths, settings)[1]:
            if isinstance(instance, InputError):
                raise instance
            self.skipped += 1
            if not instance.references:
                continue
            with located(instance):
                model = ImportanceModel(Document(instance, settings.text), settings.background, **parameters)
            found = Counter(model.units.split_text("\n".join(instance.references)))
            wanted = [found[word] for word in model.columns]
            if any(wanted) and model.units.kind == parameters["units"]:
                own = [self.words.setdefault(word, len(self.words)) for word in model.columns]
                parts.append(
                    ([len(parts)] * len(own), own, np.log(model.source), np.log(model.known), wanted)
                )
                self.ids.append(instance.id)
                betas.append(model.beta)
                self.units, self.skipped = model.units.name, self.skipped - 1
        if len(parts) < 2:
            raise InputError(f"fitting needs 2 or more texts with references, but there are {len(parts)}")
        self.table = _Table._make([*map(np.concatenate, zip(*parts)), mode(betas)])


def fit(
    paths: Any,
    *,
    units: Kind = "stems",
    words: Words = "content",
    smoothing: float = 1.0,
    folds: int = 5,
    penalty: float = 1.0,
    **options: Any,
) -> dict[str, Fit]:
    """Three models by name: "default", "exponents" (alpha and beta) and "background" (alpha and weights).

    `paths` are files or instances with references. `penalty` pulls a learned background towards uniform.
    """
    if folds < 2 or not 0 < penalty < np.inf:
        raise InputError(f"fitting needs at least 2 folds and a positive penalty, not {folds} and {penalty}")
    known = options.pop("background", None)
    settings = replace(Settings.of(**options), background=None if known is None else Background.of(known))
    topics = _Topics(paths, settings, {"units": units, "words": words, "smoothing": smoothing})
    fold_of = np.random.default_rng(settings.seed).permutation(len(topics.ids)) % folds
    losses, fits = {}, {}
    for name in ("default", "exponents", "background"):
        losses[name] = _held_out(topics.table, fold_of, name, len(topics.words), penalty)
        alpha, beta, offsets = _train(topics.table, name, len(topics.words), penalty)
        gains, background = losses["default"] - losses[name], None
        if name == "background":
            weights = dict(zip(topics.words, np.exp(offsets).tolist()))
            beta, background = 1.0, Background(weights=weights, units=topics.units)
        fits[name] = Fit(
            name,
            float(alpha),
            float(beta),
            background,
            loss=float(losses[name].mean()),
            gain=float(gains.mean()),
            interval=bootstrap_interval(gains, seed=settings.seed),
            topics=len(topics.ids),
            skipped=topics.skipped,
            losses=dict(zip(topics.ids, losses[name].tolist())),
        )
    return fits
