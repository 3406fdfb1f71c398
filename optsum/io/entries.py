"""Instances with summaries of them, from records or from line-aligned files and lists."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.field_names import (
    ITEM_ROLES,
    MissingField,
    all_requested,
    find_fields,
    first_matching,
    listed,
    plain,
    summary_roles,
)
from optsum.io.fields import Parts, converted, joined, untagged
from optsum.io.instances import read_instances
from optsum.io.layouts import TARGET_SUFFIXES
from optsum.io.nested import are_turns, joined_tokens
from optsum.io.options import DEFAULTS, ReadOptions, names
from optsum.io.paths import with_paths
from optsum.io.records import RECORD_FORMATS, Record, Records, given_records
from optsum.io.references import References, filled_length, text_lines
from optsum.io.sources import File, reading

TOPIC_NAMES = "topic topic_id instance doc"  # of a field that groups summaries
UNNAMED = "summary"  # the system of summaries that name none
_SAMPLE = 20  # records


class Entry(NamedTuple):
    instance: Instance
    summaries: dict[str, str]  # by system, one sentence a line


def read_entries(
    data: Sequence[Any],
    summary_field: tuple[str, ...],
    options: ReadOptions,
    *,
    with_source: bool,
    pipes_bring: bool,
) -> tuple[Iterator[Entry | InputError], bool]:
    """The entries of paths, instances or dictionaries, and whether they bring summaries.

    A pipe cannot be looked into and then read again, so there `pipes_bring` decides.
    """
    first = data[0]
    if isinstance(first, Instance):
        brought = False
    elif summary_field:
        brought = True
    elif isinstance(first, Mapping):
        brought = _are_summaries(given_records(data, options), options)
    elif os.path.isfile(first) or os.path.isdir(first):
        brought = _are_summaries(given_records([first], options), options)
    else:
        brought = pipes_bring
    if brought:
        return record_entries(
            summary_records(data, options), summary_field, options, with_source=with_source
        ), True

    found = read_instances(data, options)
    return (one if isinstance(one, InputError) else Entry(one, {}) for one in found), False


def summary_records(data: Sequence[Any], options: ReadOptions) -> Records:
    """The records of `data`, each with the references that are kept apart for it, if any are."""
    if not options.references:
        yield from given_records(data, options)
        return

    def named(record: Record, number: int) -> Instance:
        fields = with_paths(record.fields, all_requested(options))
        topic = [] if options.id_field else first_matching(TOPIC_NAMES, tuple(fields))
        roles = {"id": topic} if topic else find_fields(tuple(fields), options)
        return Instance(Parts(fields, roles, options).id() or str(number), record.origin)

    references, records = References.of(options), list(given_records(data, options))
    instances = list(converted(records, named))
    for record, one, texts in zip(records, instances, references.for_each(instances)):
        if isinstance(one, InputError):
            yield one
        elif texts and isinstance(record, Record):
            key = next(iter(names(options.references_field)), "references")
            yield Record(record.origin, record.fields | {key: list(texts)})
        else:
            yield references.lacking(one)


def holds_summaries(path: str) -> bool:
    """Whether a path that comes with references may be one summary a line or a file."""
    return File.at(path).suffix not in (*RECORD_FORMATS, *TARGET_SUFFIXES)


def _are_summaries(records: Iterable[Record | InputError], options: ReadOptions) -> bool:
    """Whether records are summaries to score, rather than a data set whose `summary` is its reference.

    The first records vote, so that a broken one does not decide.
    """

    def is_summary(fields: Mapping[str, Any]) -> bool:
        try:
            fields = with_paths(dict(fields), all_requested(options))
        except InputError:
            return False  # told when the record is read
        roles = summary_roles(tuple(fields), (), options)
        if roles.keys().isdisjoint(ITEM_ROLES):
            return "objective" not in fields and not any(map(are_turns, fields.values()))
        return "summary" in roles and ("references" in roles or plain(roles["summary"][0]) != "summary")

    votes = [is_summary(record.fields) for record in islice(records, _SAMPLE) if isinstance(record, Record)]
    return 2 * sum(votes) > len(votes)


def summary_parts(record: Record, summary_field: tuple[str, ...], options: ReadOptions) -> Parts:
    fields = with_paths(record.fields, (*summary_field, *all_requested(options)))
    keys = tuple(fields)
    roles = summary_roles(keys, summary_field, options)
    if "summary" not in roles:
        raise MissingField(f"no summary among the fields {listed(keys)}; give --summary-field")
    return Parts(fields, roles, options)


def by_system(parts: Parts) -> dict[str, Any]:
    """Each system's summary as it stands in the record: a text, or a dictionary with one."""
    summaries = parts.values("summary")
    if len(summaries) > 1:
        return dict(summaries)
    ((key, value),) = summaries
    if key == "systems" and isinstance(value, dict):
        return value
    named = parts.values("system")
    return {str(named[0][1]) if named else UNNAMED: value}


def to_entry(parts: Parts, default_id: str, origin: str, *, with_source: bool) -> Entry:
    """The source is optional here. Without `with_source` it is not read, which saves time and memory."""
    texts: dict[str, Any] = {"references": parts.references()}
    if with_source:
        texts["background"] = parts.background()
        if any(map(parts.given, ITEM_ROLES)):
            texts |= parts.texts()
    summaries = {}
    for system, value in by_system(parts).items():
        text = joined(
            joined_tokens(value.get("summary", value) if isinstance(value, dict) else value), system
        )
        summaries[system] = untagged(text) if "<" in text else text
    return Entry(Instance(parts.id() or default_id, origin, **texts), summaries)


def record_entries(
    records: Iterable[Record | InputError],
    summary_field: tuple[str, ...],
    options: ReadOptions,
    *,
    with_source: bool,
) -> Iterator[Entry | InputError]:
    """Records with no id are numbered from 1."""

    def entry(record: Record, number: int) -> Entry:
        parts = summary_parts(record, summary_field, options)
        return to_entry(parts, str(number), record.origin, with_source=with_source)

    return converted(records, entry, patience=_SAMPLE)


def system_names(paths: Sequence[Any]) -> dict[str, Any]:
    """Each file under its name without the extension, or under its path if those clash."""
    stems = [Path(path).stem for path in paths]
    return dict(zip(stems if len(set(stems)) == len(stems) else map(str, paths), paths))


class _Column(NamedTuple):
    name: str
    texts: list[Any]

    @classmethod
    def of(cls, given: Any, name: str, encoding: str | None) -> "_Column":
        if not isinstance(given, str | os.PathLike):
            return cls(name, list(given))
        file = File.at(os.fspath(given))
        with reading(file) as stream:
            return cls(file.origin, text_lines(stream, encoding))

    def filled(self) -> int:
        return filled_length(self.texts)


def folder_entries(
    summaries: Mapping[str, Any], source: Any, options: ReadOptions, *, surely_summaries: bool
) -> Iterator[Entry | InputError]:
    """Each system's folder has a summary a file, paired by name with its references and its `source`."""
    entries: dict[tuple[tuple[str, ...], int], Entry] = {}
    sources = References.of(replace(options, references=source)) if source else None
    for system, folder in summaries.items():
        found = list(read_instances(folder, options))
        yield from (one for one in found if isinstance(one, InputError))
        instances = [one for one in found if isinstance(one, Instance)]
        texts = ["\n".join(one.sentences or one.documents) for one in instances]
        longest = sum(max(map(len, one.references), default=0) for one in instances)
        if sum(map(len, texts)) > 2 * longest > 0 and not (surely_summaries or source):
            raise InputError(
                f"{folder}: these texts are over twice as long as their references. If they are documents, "
                "name a --system to run; if they are summaries, add --summary-field text"
            )
        seen: Counter[tuple[str, ...]] = Counter()  # systems may name their files differently
        documents = sources.for_each(instances) if sources else [() for _ in instances]
        for one, text, own in zip(instances, texts, documents):
            seen[one.references] += 1
            new = Entry(replace(one, sentences=(), documents=own), {})
            entries.setdefault((one.references, seen[one.references]), new).summaries[system] = untagged(text)
    yield from entries.values()


def aligned_entries(
    summaries: Mapping[str, Any], references: Sequence[Any], source: Any, encoding: str | None
) -> Iterator[Entry | InputError]:
    """Each of `summaries`, `references` and `source` is a file with one text a line, or a list."""
    systems = {name: _Column.of(given, name, encoding) for name, given in summaries.items()}
    wanted = [_Column.of(given, "references", encoding) for given in references]
    sources = [] if source is None else [_Column.of(source, "sources", encoding)]
    columns = [*systems.values(), *wanted, *sources]
    longest = max(columns, key=_Column.filled)
    if not (size := longest.filled()):
        raise InputError(f"{longest.name} holds no text")
    for name, texts in columns:
        if len(texts) < size:
            raise InputError(f"{name} has {len(texts)} texts, but {longest.name} has {size}; give one a line")

    def record(line: int) -> Record:
        fields: dict[str, Any] = {"systems": {name: own.texts[line] for name, own in systems.items()}}
        cells = (column.texts[line] for column in wanted)
        fields["references"] = [
            t for cell in cells for t in (cell if isinstance(cell, list | tuple) else [cell])
        ]
        if sources:
            fields["text"] = untagged(joined(sources[0].texts[line], "source")).strip()
        return Record(f"{(wanted or columns)[0].name}:{line + 1}", fields)

    return record_entries(map(record, range(size)), (), DEFAULTS, with_source=source is not None)
