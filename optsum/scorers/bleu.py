"""Corpus BLEU from each record's counts, so that it can be resampled."""

from collections.abc import Sequence
from typing import Any

import sacrebleu
from sacrebleu.metrics import BLEU

from optsum.metrics.bleu import _TOKENIZERS
from optsum.metrics.scoring import Case, Scoring
from optsum.text.languages import detect_language


def score(cases: Sequence[Case], scoring: Scoring) -> list[dict[str, Any]]:
    """sacrebleu's BLEU, from 0 to 100."""
    metrics = {name: BLEU(tokenize=name, effective_order=True) for name in ("13a", *_TOKENIZERS.values())}
    values = []
    for case in cases:
        texts = [" ".join(text.split()) for text in (case.summary, *case.references)]
        language = scoring.settings.text.language or detect_language(" ".join(texts))
        found = metrics[_TOKENIZERS.get(language, "13a")].sentence_score(texts[0], texts[1:])
        counts = [*found.counts, *found.totals, found.sys_len, found.ref_len]
        values.append({"sentence": found.score, "counts": counts})
    return values


def terms(value: dict[str, Any]) -> list[float]:
    return value["counts"]


def total(sums: list[float]) -> float:
    counts: list[Any] = sums  # a mean over draws need not be whole
    return BLEU.compute_bleu(
        counts[:4], counts[4:8], round(sums[8]), round(sums[9]), smooth_method="exp"
    ).score


def signature(scoring: Scoring) -> str:
    return f"sacrebleu:{sacrebleu.__version__}"
