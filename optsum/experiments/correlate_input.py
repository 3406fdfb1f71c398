"""Judged summaries by topic: from records with `systems`, or from one row a summary."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from optsum.errors import InputError
from optsum.experiments.evaluate_input import _roles, _summary
from optsum.instance import Instance
from optsum.io.field_names import ITEM_ROLES, matching, plain
from optsum.io.fields import MissingField, _blank, _documents, _id, _listed, _references, _text_items
from optsum.io.options import ReadOptions
from optsum.io.records import Record
from optsum.text.settings import fold

_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_TOPIC_NAMES = ("topic", "topic_id", "instance", "doc")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass
class Topic:
    """`judged` holds, for each system and its summary, the place and the score fields of each judgement."""

    instance: Instance
    judged: dict[tuple[str, str], list[Record]] = field(default_factory=dict)

    @property
    def has_texts(self) -> bool:
        return bool(self.instance.sentences or self.instance.documents or self.instance.references)

    def column(self, name: str) -> list[float]:
        """Each summary's mean score, NaN if it has none."""
        means = []
        for records in self.judged.values():
            given = [
                score for r in records if not math.isnan(score := number(r.fields.get(name), name, r.origin))
            ]
            means.append(math.fsum(given) / len(given) if given else math.nan)
        return means


def number(value: Any, name: str, origin: str) -> float:
    """NaN for a missing score. A list holds one score for each judge."""
    if isinstance(value, list):
        given = [score for item in value if not math.isnan(score := number(item, name, origin))]
        return math.fsum(given) / len(given) if given else math.nan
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


def _score_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    flat = {**fields, **fields["scores"]} if isinstance(fields.get("scores"), dict) else fields
    return {plain(key): value for key, value in flat.items() if not isinstance(value, dict)}


def _add(topics: dict[Any, Topic], record: Record, asked: tuple[str, ...], options: ReadOptions) -> None:
    fields, keys = record.fields, tuple(record.fields)
    found = dict(_roles(keys, asked, options))
    if "summary" not in found:
        raise MissingField(f"no summary among the fields {_listed(keys)}; give --summary-field")
    if len(found["summary"]) > 1:
        raise MissingField("give each summary a row of its own, so that it has its own scores")
    if not options.id_field and (named := [key for name in _TOPIC_NAMES for key in matching(name, keys)]):
        found["topic"] = named[:1]
    given = {role: [key for key in own if not _blank(fields[key])] for role, own in found.items()}
    items = _text_items(fields, found) if any(map(given.get, ITEM_ROLES)) else {}
    items["references"] = _references(fields, given.get("references", []), options)
    items["background"] = _documents(fields, given.get("background", []))
    naming = found.get("topic") or found.get("id", [])
    name = "/".join(_id(fields[key]) for key in naming if not _blank(fields[key]))
    if not name and (naming or not any(items.values())):
        raise InputError(
            "nothing tells which topic this belongs to; give it an id, or name one with --id-field"
        )
    key = found["summary"][0]
    if key == "systems" and isinstance(fields[key], dict):
        judged = [
            (system, entry, entry if isinstance(entry, dict) else {}) for system, entry in fields[key].items()
        ]
    else:
        used = {key for own in found.values() for key in own}
        system = str(fields[found["system"][0]]) if "system" in found else ""
        judged = [(system, fields[key], {k: value for k, value in fields.items() if k not in used})]
    summaries = [(system, _summary(text, key).strip(), scores) for system, text, scores in judged]
    # Without ids, rows with the same texts are one topic.
    new = Topic(Instance(name or str(len(topics) + 1), record.origin))
    topic = topics.get(("exactly", name)) or topics.setdefault(
        fold(name).strip() or tuple(items.items()), new
    )
    differs = any(texts and getattr(topic.instance, role) not in ((), texts) for role, texts in items.items())
    if name and name != topic.instance.id and differs:  # ids such as base 64 tell topics apart by case
        topic = topics["exactly", name] = new
    for role, texts in items.items():
        if texts and getattr(topic.instance, role) not in ((), texts):
            raise InputError(f"topic '{name}' has other {role} at {topic.instance.origin}")
    topic.instance = replace(topic.instance, **{role: texts for role, texts in items.items() if texts})
    for system, summary, scores in summaries:
        scores = {k: value for k, value in _score_fields(scores).items() if k != "summary"}
        topic.judged.setdefault((system, summary), []).append(Record(record.origin, scores))


def read_topics(
    records: Iterable[Record | InputError], summary_field: tuple[str, ...], options: ReadOptions
) -> tuple[list[Topic], list[InputError]]:
    """A topic's texts need to stand in one row only. Rows with one system and summary are several judges."""
    topics: dict[Any, Topic] = {}
    errors = []
    for record in records:
        if isinstance(record, InputError):
            errors.append(record)
            continue
        try:
            _add(topics, record, summary_field, options)
        except InputError as error:
            errors.append(InputError(f"{record.origin}: {error}"))
            if isinstance(error, MissingField) and not topics:
                break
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
