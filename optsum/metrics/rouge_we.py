"""A variant of ROUGE-WE (Ng and Abrecht 2015). Its numbers are not those of their script."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from optsum.errors import InputError
from optsum.forms.gram import unit_rows
from optsum.metrics.settings import MetricSettings
from optsum.metrics.texts import Case, first_bytes, first_words
from optsum.signature import Signature
from optsum.text.detection import scoring_language
from optsum.text.ngrams import Ngram, ngrams
from optsum.text.tokens import tokenizer
from optsum.vectors.source import Embeddings

_BLOCK = 512
_MOST_WORDS = 50_000  # whose vectors are held at once


def score(cases: Sequence[Case], settings: MetricSettings, *, n: int = 1) -> list[dict[str, float]]:
    """A variant of ROUGE-WE: each n-gram scores its best cosine in the other text, unclipped."""
    if not 1 <= n <= 4:
        raise InputError(f"rouge-we:n must lie between 1 and 4, not {n}")
    source, table, values = Embeddings.of(settings.embeddings), dict[str, np.ndarray](), []
    for case in cases:
        texts = _tokens(case, settings)
        words = {word for tokens in texts for word in tokens}
        if len(table) > _MOST_WORDS:
            table.clear()
        new = sorted(words - table.keys())
        table.update(zip(new, unit_rows(source.encode(new))))
        summary, *references = (list(ngrams(tokens, n)) for tokens in texts)
        counts = np.array([_soft_counts(summary, reference, table) for reference in references])
        if settings.rouge.references == "best":
            counts = counts[[np.argmax(counts[:, 0] / np.maximum(counts[:, 1], 1))]]
        totals = counts.sum(axis=0)
        r, p = (totals[::2] / np.maximum(totals[1::2], 1)).tolist()
        unknown = sum(not table[word].any() for word in words)
        values.append({"r": r, "p": p, "f": 2 * r * p / (r + p) if r + p else 0.0, "unknown_words": unknown})
    return values


def _tokens(case: Case, settings: MetricSettings) -> list[list[str]]:
    """The summary's and each reference's words: cut to ROUGE's limits, but never stemmed."""
    how, texts = settings.rouge, [case.summary, *case.references]
    language = how.text.language or scoring_language(case.summary, case.references)
    if how.word_limit:
        texts = [first_words(text, how.word_limit, language) for text in texts]
    if how.byte_limit:
        texts = [first_bytes(text, how.byte_limit) for text in texts]
    return list(map(tokenizer(how.text, language, False, bool(how.text.stopwords)), texts))


def _soft_counts(summary: list[Ngram], reference: list[Ngram], table: dict[str, np.ndarray]) -> list[float]:
    """The hits and size of the reference, then of the summary."""
    return [_hits(reference, summary, table), len(reference), _hits(summary, reference, table), len(summary)]


def _hits(wanted: list[Ngram], offered: list[Ngram], table: dict[str, np.ndarray]) -> float:
    """An n-gram's vector is the element-wise product of its words'. Equal n-grams score 1, known or not."""

    def vectors(grams: list[Ngram]) -> np.ndarray:
        return unit_rows(
            reduce(np.multiply, (np.array([table[w] for w in column]) for column in zip(*grams)))
        )

    if not offered:
        return 0.0
    present = dict.fromkeys(offered)
    missing, others = [gram for gram in wanted if gram not in present], vectors(list(present)).T
    blocks = (vectors(missing[start : start + _BLOCK]) @ others for start in range(0, len(missing), _BLOCK))
    return len(wanted) - len(missing) + sum(float(block.max(axis=1).clip(0, 1).sum()) for block in blocks)


def signature(settings: MetricSettings) -> Signature:
    return Signature.of(variant="best-cosine", embeddings=Embeddings.of(settings.embeddings))
