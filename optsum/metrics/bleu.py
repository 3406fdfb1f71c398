"""BLEU through sacrebleu."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from sacrebleu.metrics import BLEU

from optsum.errors import InputError
from optsum.metrics.texts import Text, paired
from optsum.text.languages import detect_language, language_code

# sacrebleu's word tokenizer for Japanese needs MeCab, and it has none for Thai.
_TOKENIZERS = {"zh": "zh", "ja": "char", "th": "char"}


class Bleu(NamedTuple):
    score: float  # from 0 to 100
    signature: str  # sacrebleu's


def bleu(
    summaries: Iterable[Text], references: Iterable[str | Sequence[Text]], language: str | None = None
) -> Bleu:
    """Corpus BLEU. Summaries may have different numbers of references."""
    records = [[" ".join(text.split()) for text in record] for record in paired(summaries, references)]
    if not records:
        raise InputError("there are no summaries to score")
    language = language_code(language) if language else detect_language(" ".join(map(" ".join, records)))
    metric = BLEU(tokenize=_TOKENIZERS.get(language, "13a"), force=True)
    hypotheses, *streams = zip_longest(*records)
    return Bleu(metric.corpus_score(hypotheses, streams).score, str(metric.get_signature()))
