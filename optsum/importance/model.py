"""A text's distributions of words, and the scores that Peyrard (2019) derives from them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import numpy as np

from optsum.errors import InputError
from optsum.forms.divergences import jensen_shannon, relative_entropy
from optsum.importance.background import Background
from optsum.importance.units import Kind, Units, Words
from optsum.instance import Instance
from optsum.jit.kernel import Floats
from optsum.settings import Settings
from optsum.text.document import Document
from optsum.text.ngrams import count_ngrams

Knowledge = Literal["auto", "uniform"]
KL_SMOOTHING = 0.1
# Against a large corpus nearly every rare word is unknown, so beta = 1 would give them most of the target.
CORPUS_UNITS, CORPUS_BETA = 10_000, 0.1
NOVEL = 0.5  # the count in the source of a summary's word that is not there


def take_parameters(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the model's own parameters from a call's options, and return them."""
    names: list[str] = ["alpha", "beta", "units", "words", "smoothing"]
    return {name: options.pop(name) for name in names if name in options}


class ImportanceModel:
    """The source's distribution d, the background's k, and the target d^alpha / k^beta, normalized.

    The background is `background`, else the instance's own documents, else uniform.
    """

    def __init__(
        self,
        document: Document,
        background: Background | None = None,
        *,
        alpha: float = 1.0,
        beta: float | None = None,
        units: Kind = "stems",
        words: Words = "content",
        smoothing: float = 1.0,
    ) -> None:
        if not (abs(alpha) <= 100 and abs(beta or 0) <= 100):
            raise InputError(f"alpha and beta must lie between -100 and 100, not {alpha} and {beta}")
        if not 1e-9 <= smoothing <= 1e3:
            raise InputError(f"smoothing must lie between 1e-9 and 1000, not {smoothing}")
        self.document, self.alpha, self.smoothing = document, alpha, smoothing
        self.background = background or Background(document.instance.background)
        self.units = Units.of(document, units, words)
        self.beta = self._default_beta() if beta is None else beta
        self.split = list(map(self.units.split, document.sentences))
        frequencies = Counter(unit for sentence in self.split for unit in sentence)
        self.columns = {word: column for column, word in enumerate(frequencies)}
        self.tokens = frequencies.total()
        self.source = np.array(list(frequencies.values())) / self.tokens
        self.known = self._known(self.columns)
        self.log_weights = alpha * np.log(self.source) - self.beta * np.log(self.known)
        self.log_constant = float(np.logaddexp.reduce(self.log_weights))
        self.target = np.exp(self.log_weights - self.log_constant)

    @classmethod
    def of(cls, text: str | Sequence[str] | Instance, **options: Any) -> "ImportanceModel":
        """From a text, a list of sentences or an instance; `options` also take those of the command line."""
        own = take_parameters(options)
        if isinstance(text, str):
            text = Instance("text", documents=(text,))
        elif not isinstance(text, Instance):
            text = Instance("text", sentences=tuple(text))
        known = options.pop("background", None)
        background = None if known is None else Background.of(known)
        return cls(Document(text, Settings.of(**options).text), background, **own)

    def _default_beta(self) -> float:
        _, size = self.background.counts(self.units)
        return CORPUS_BETA if self.background.texts and size >= CORPUS_UNITS else 1.0

    def _known(self, words: Any) -> Floats:
        return np.array(self.background.shares(self.units, words, self.columns, self.smoothing))

    def counts(self) -> Any:
        """Sentences x units."""
        return count_ngrams(self.split, 1, {(word,): column for word, column in self.columns.items()})

    def top(self, count: int | None = 20) -> list[dict[str, Any]]:
        """The units that matter most, each with its commonest spelling and its three shares."""
        unstemmed = self.units._replace(settings=replace(self.units.settings, stem=False))
        written = Counter(zip(chain(*self.split), chain(*map(unstemmed.split, self.document.sentences))))
        spellings, units = dict(pair for pair, _ in reversed(written.most_common())), list(self.columns)
        shares = {"target": self.target, "source": self.source, "background": self.known}
        return [
            {
                "word": spellings[units[k]],
                "unit": units[k],
                **{name: float(p[k]) for name, p in shares.items()},
            }
            for k in np.argsort(-self.target, kind="stable")[:count]
        ]

    def scores(self, summary: str | Sequence[str]) -> dict[str, float]:
        """theta_I, Red, Rel, Inf, KL, JS, KL_back and JS_back of any text; none if it has no units."""
        text = summary if isinstance(summary, str) else "\n".join(summary)
        found = Counter(self.units.split_text(text))
        if not found:
            return {}
        novel = [word for word in found if word not in self.columns]
        counts = np.array([found.get(word, 0) for word in (*self.columns, *novel)], dtype=float)
        shares, smoothed = counts / counts.sum(), counts + KL_SMOOTHING
        source, known = (
            np.append(self.source, np.zeros(len(novel))),
            np.append(self.known, self._known(novel)),
        )
        redundancy = relative_entropy(shares, 1.0)
        relevance = float(shares @ np.log(np.maximum(source, NOVEL / self.tokens)))
        informativeness = -float(shares @ np.log(known))
        return {
            "theta_I": -redundancy + self.alpha * relevance + self.beta * informativeness,
            "Red": redundancy,
            "Rel": relevance,
            "Inf": informativeness,
            "KL": relative_entropy(source, smoothed / smoothed.sum()),
            "JS": jensen_shannon(shares, source),
            "KL_back": relative_entropy(shares, known),
            # Each of the background's other words adds its share of ln(2) / 2.
            "JS_back": jensen_shannon(shares, known) + (1 - float(known.sum())) * math.log(2) / 2,
        }
