"""Instances with summaries of them, from records or from line-aligned files and lists."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.decoding import check_text, decode_lines
from optsum.io.field_names import ITEM_ROLES, MissingField, all_requested, listed, plain, summary_roles
from optsum.io.fields import Parts, converted, joined, untagged
from optsum.io.instances import read_instances, record_instances
from optsum.io.nested import are_turns, joined_tokens
from optsum.io.options import DEFAULTS, ReadOptions
from optsum.io.paths import with_paths
from optsum.io.records import Record, given_records
from optsum.io.sources import File, reading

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
            given_records(data, options), summary_field, options, with_source=with_source
        ), True

    if isinstance(first, Mapping):
        found = record_instances(given_records(data, options), "", options)
    else:
        found = read_instances(data, options)
    return (one if isinstance(one, InputError) else Entry(one, {}) for one in found), False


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
            lines = decode_lines(stream, encoding)
            return cls(
                file.origin, [unicodedata.normalize("NFC", check_text(line.strip())) for line in lines]
            )

    def filled(self) -> int:
        """The length without the empty lines at the end."""
        return max((number for number, text in enumerate(self.texts, 1) if text), default=0)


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
