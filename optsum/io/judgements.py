"""Judged summaries by topic: from records with `systems`, or from one row a summary."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.entries import TOPIC_NAMES, by_system, summary_parts, to_entry
from optsum.io.field_names import MissingField, first_matching, plain
from optsum.io.fields import converted
from optsum.io.options import ReadOptions
from optsum.io.records import Record
from optsum.text.settings import fold

_TEXTS = ("sentences", "documents", "references", "background")
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass
class Topic:
    """`judged` holds, for each system and its summary, the place and the score fields of each judgement."""

    instance: Instance
    judged: dict[tuple[str, str], list[Record]] = field(default_factory=dict)

    @property
    def origin(self) -> str:
        return self.instance.origin

    @property
    def has_texts(self) -> bool:
        return bool(self.instance.sentences or self.instance.documents or self.instance.references)

    def column(self, name: str) -> list[float]:
        """Each summary's mean score, NaN if it has none."""
        return [
            _mean(_number(record.fields.get(name), name, record.origin) for record in records)
            for records in self.judged.values()
        ]

    def contradiction(self, other: Instance) -> str | None:
        """The kind of text that both have, and not alike."""
        pairs = ((kind, getattr(self.instance, kind), getattr(other, kind)) for kind in _TEXTS)
        return next((kind for kind, ours, theirs in pairs if ours and theirs and ours != theirs), None)


def _mean(scores: Iterable[float]) -> float:
    given = [score for score in scores if not math.isnan(score)]
    return fmean(given) if given else math.nan


def _number(value: Any, name: str, origin: str) -> float:
    """NaN for a missing score. A list holds one score for each judge."""
    if isinstance(value, list):
        return _mean(_number(item, name, origin) for item in value)
    text = fold(str(value)).strip().replace("\N{MINUS SIGN}", "-")
    if text in _MISSING:
        return math.nan
    if _THOUSANDS.fullmatch(text):
        raise InputError(
            f"{origin}: '{name}' is {text}, which has two readings; write it with a point or none"
        )
    try:
        if math.isfinite(score := float(value if isinstance(value, bool) else text.replace(",", "."))):
            return score
    except ValueError:
        pass
    raise InputError(f"{origin}: '{name}' must be a number or empty, not {value!r:.40}")


def _score_fields(judgement: Any) -> dict[str, Any]:
    fields = judgement if isinstance(judgement, dict) else {}
    if isinstance(fields.get("scores"), dict):
        fields = fields | fields["scores"]
    flat = {plain(key): value for key, value in fields.items() if not isinstance(value, dict)}
    flat.pop("summary", None)
    return flat


def _topic_of(instance: Instance, topics: dict[Any, Topic]) -> Topic:
    """The topic of this id, or else of these texts. It gains the texts that it lacked."""
    name, texts = instance.id, {kind: own for kind in _TEXTS if (own := getattr(instance, kind))}
    new = Topic(replace(instance, id=name or str(len(topics) + 1)))
    exact, folded = ("exactly", name), fold(name).strip() or tuple(texts.items())
    topic = topics.get(exact) or topics.setdefault(folded, new)
    if kind := topic.contradiction(instance):
        if name == topic.instance.id:
            raise InputError(f"topic '{name}' has other {kind} at {topic.instance.origin}")
        topic = topics[exact] = new  # ids such as base 64 tell topics apart by case
    topic.instance = replace(topic.instance, **texts)
    return topic


def read_topics(
    records: Iterable[Record | InputError], summary_field: tuple[str, ...], options: ReadOptions
) -> tuple[list[Topic], list[InputError]]:
    """A topic's texts need to stand in one row only. Rows with one system and summary are several judges."""
    topics: dict[Any, Topic] = {}

    def add(record: Record, _number: int) -> None:
        naming = options.id_field or tuple(first_matching(TOPIC_NAMES, tuple(record.fields))[:1])
        parts = summary_parts(record, summary_field, replace(options, id_field=naming))
        (field_name, value), *more = parts.values("summary")
        if more:
            raise MissingField("give each summary a row of its own, so that it has its own scores")
        instance, summaries = to_entry(parts, "", record.origin, with_source=True)
        if not instance.id and (parts.values("id") or not Topic(instance).has_texts):
            raise InputError(
                "nothing tells which topic this belongs to; give it an id, or name one with --id-field"
            )
        topic, nested = _topic_of(instance, topics), field_name == "systems" and isinstance(value, dict)
        for system, entry in by_system(parts).items():
            scores = Record(record.origin, _score_fields(entry if nested else parts.others()))
            topic.judged.setdefault((system, summaries[system].strip()), []).append(scores)

    errors = [error for error in converted(records, add, patience=1) if error]
    filled = [topic for topic in topics.values() if topic.has_texts]
    for bare in (topic.instance for topic in topics.values() if filled and not topic.has_texts):
        cause = f"topic '{bare.id}' has neither a source nor a reference; is its id spelt alike in all rows?"
        errors.append(InputError(f"{bare.origin}: {cause}"))
    return filled or list(topics.values()), errors


def score_names(topics: Iterable[Topic]) -> dict[str, bool]:
    """Every other field of the summaries, and whether most of what it holds is numbers."""
    votes: dict[str, list[bool]] = {}
    for record in (record for topic in topics for records in topic.judged.values() for record in records):
        for name, value in record.fields.items():
            own = votes.setdefault(name, [])
            if (text := str(value).strip().lower()) not in _MISSING:
                own.append(bool(re.fullmatch(r"true|false|[-+\u2212\[\]\d.,e ]*\d[\].]?", text)))
    return {name: 2 * sum(own) >= len(own) > 0 for name, own in votes.items()}
