"""The scoring functions that `correlate` compares with human judgements. Higher is meant to be better."""

import math
from collections.abc import Collection

from optsum.commands.correlate.extracts import extract_scores
from optsum.importance.model import Modeller
from optsum.io.judgements import Topic
from optsum.metrics.scoring import Scoring
from optsum.metrics.settings import MetricSettings, RougeSettings
from optsum.metrics.texts import Case
from optsum.text.tokens import length

NEGATED = ("Red", "KL", "JS")
_EXTRACTS = ("ICSI", "Edmundson", "LexRank")
FROM_SOURCE = ("theta_I", "Red", "Rel", "Inf", *_EXTRACTS, "KL", "JS", "KL_back", "JS_back")
_ROUGE = {f"ROUGE-{n}-{part}": (f"rouge-{n.lower()}", part.lower()) for part in "RF" for n in "12L"}
FROM_REFERENCES = (*_ROUGE, "BLEU")
LENGTH = "Length"  # a score that does not beat it may just reward long summaries
BUILT_IN = (*FROM_SOURCE, *FROM_REFERENCES, LENGTH)


def topic_scores(topic: Topic, metrics: Collection[str], modeller: Modeller) -> dict[str, list[float]]:
    """Each metric's score of each summary; NaN where it has none."""
    instance, summaries = topic.instance, [summary for _, summary in topic.judged]
    text = modeller.settings.text
    rows: list[dict[str, float]] = [{LENGTH: length(own, "words", text.language)} for own in summaries]
    if (instance.sentences or instance.documents) and set(metrics) & set(FROM_SOURCE):
        model = modeller.model(instance)
        for row, summary in zip(rows, summaries):
            row |= model.scores(summary)
        if set(metrics) & set(_EXTRACTS):
            rows = [row | more for row, more in zip(rows, extract_scores(model, summaries))]
    needed = [_ROUGE[name][0] if name in _ROUGE else "bleu" for name in metrics if name in FROM_REFERENCES]
    if instance.references and needed:
        # Systems differ in their use of capitals, which BLEU would hold against them.
        references = tuple(reference.lower() for reference in instance.references)
        scoring = Scoring(needed, MetricSettings(RougeSettings(text=text)))
        found = scoring.score([Case(summary.lower(), references) for summary in summaries])
        for row, own in zip(rows, found):
            row.update({name: own[key][part] for name, (key, part) in _ROUGE.items() if key in own})
            row["BLEU"] = own["bleu"]["sentence"] if "bleu" in own else math.nan
    return {
        name: [(-1 if name in NEGATED else 1) * row.get(name, math.nan) for row in rows]
        for name in metrics
        if name in BUILT_IN
    }
