"""BLEU through sacrebleu: of a corpus, and as each record's counts, so that it can be resampled."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import sacrebleu
from sacrebleu.metrics import BLEU

from optsum.errors import InputError
from optsum.metrics.settings import MetricSettings
from optsum.metrics.texts import Case, Text, paired
from optsum.signature import Signature
from optsum.text.languages import detect_language, language_code

# sacrebleu's word tokenizer for Japanese needs MeCab, and it has none for Thai.
_TOKENIZERS = {"zh": "zh", "ja": "char", "th": "char"}


class Bleu(NamedTuple):
    score: float  # from 0 to 100
    signature: str  # sacrebleu's


def _metric(language: str, *, of_sentences: bool = False) -> BLEU:
    return BLEU(tokenize=_TOKENIZERS.get(language, "13a"), force=True, effective_order=of_sentences)


def bleu(
    summaries: Iterable[Text], references: Iterable[str | Sequence[Text]], language: str | None = None
) -> Bleu:
    """Corpus BLEU. Summaries may have different numbers of references."""
    records = [[" ".join(text.split()) for text in record] for record in paired(summaries, references)]
    if not records:
        raise InputError("there are no summaries to score")
    metric = _metric(
        language_code(language) if language else detect_language(" ".join(map(" ".join, records)))
    )
    hypotheses, *streams = zip_longest(*records)
    return Bleu(metric.corpus_score(hypotheses, streams).score, str(metric.get_signature()))


def score(cases: Sequence[Case], settings: MetricSettings) -> list[dict[str, Any]]:
    """sacrebleu's BLEU, from 0 to 100."""
    metric_for, values = cache(_metric), []
    for case in cases:
        texts = [" ".join(text.split()) for text in (case.summary, *case.references)]
        language = settings.rouge.text.language or detect_language(" ".join(texts))
        found = metric_for(language, of_sentences=True).sentence_score(texts[0], texts[1:])
        counts = [*found.counts, *found.totals, found.sys_len, found.ref_len]
        values.append({"sentence": found.score, "counts": counts})
    return values


def terms(value: dict[str, Any]) -> list[float]:
    return value["counts"]


def total(sums: list[Any]) -> float:
    hits, ngrams, lengths = sums[:4], sums[4:8], sums[8:]
    return BLEU.compute_bleu(hits, ngrams, round(lengths[0]), round(lengths[1]), smooth_method="exp").score


def signature(settings: MetricSettings) -> Signature:
    return Signature.of(sacrebleu=sacrebleu.__version__)
