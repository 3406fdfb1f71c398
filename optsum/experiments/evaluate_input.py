"""Summaries to score, from records or from line-aligned files and lists."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.decoding import check_text, decode_lines
from optsum.io.field_names import ITEM_ROLES, find_fields, matching, plain
from optsum.io.fields import _SENTENCE_TAG, MissingField, _id, _joined, _listed, _references, _text_items
from optsum.io.options import Fields, ReadOptions, names
from optsum.io.records import Record, read_records
from optsum.io.sources import File, reading

UNNAMED = "summary"  # the system of summaries that name none
_SAMPLE = 20  # records
_USUAL_NAMES = "systems candidate prediction hypothesis generated_summary generated decoded pred hyp summary"


class Entry(NamedTuple):
    instance: Instance
    summaries: dict[str, str]  # by system, one sentence a line


@lru_cache(256)
def _roles(keys: tuple[str, ...], asked: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    for name in asked:
        if not matching(name, keys):
            raise MissingField(f"no field '{name}' among {_listed(keys)}")
    free = tuple(key for key in keys if not any(matching(n, (key,)) for n in names(options.references_field)))
    usual = next(filter(None, (matching(name, free) for name in _USUAL_NAMES.split())), [])
    summary = [key for name in asked for key in matching(name, keys)] or usual
    found = find_fields(tuple(key for key in keys if key not in summary), options)
    system = matching("system", keys) or matching("model", keys)
    return {role: own for role, own in (found | {"summary": summary, "system": system}).items() if own}


def holds_summaries(paths: Sequence[Any], options: ReadOptions, default: bool) -> bool:
    """Whether records are summaries to score, rather than a data set whose `summary` is its reference.

    A pipe cannot be looked into and then read again, so there `default` decides.
    """
    if not (os.path.isfile(paths[0]) or os.path.isdir(paths[0])):
        return default
    return are_summaries(read_records(paths[:1], options), options)


def are_summaries(records: Iterable[Record | InputError], options: ReadOptions) -> bool:
    """The first records vote, so that a broken one does not decide."""
    votes = [_is_summary(r.fields, options) for r in islice(records, _SAMPLE) if isinstance(r, Record)]
    return 2 * sum(votes) > len(votes)


def _is_summary(fields: Mapping[str, Any], options: ReadOptions) -> bool:
    found = _roles(tuple(fields), (), options)
    if found.keys().isdisjoint(ITEM_ROLES):
        return "objective" not in fields
    return "summary" in found and ("references" in found or plain(found["summary"][0]) != "summary")


def _summary(value: Any, key: str) -> str:
    text = _joined(value.get("summary", value) if isinstance(value, dict) else value, key, "\n")
    return _SENTENCE_TAG.sub("\n", text) if "<" in text else text


def _entry(record: Record, number: int, asked: tuple[str, ...], options: ReadOptions, source: bool) -> Entry:
    fields = record.fields
    found = _roles(tuple(fields), asked, options)
    if "summary" not in found:
        raise MissingField(f"no summary among the fields {_listed(tuple(fields))}; give --summary-field")
    keys = found["summary"]
    if len(keys) > 1:
        given = {key: fields[key] for key in keys}
    elif keys == ["systems"] and isinstance(fields["systems"], dict):
        given = fields["systems"]
    else:
        given = {str(fields[found["system"][0]]) if "system" in found else UNNAMED: fields[keys[0]]}
    ids = [_id(fields[key]) for key in found.get("id", ()) if fields[key] not in (None, "")]
    items = _text_items(fields, found) if source and not found.keys().isdisjoint(ITEM_ROLES) else {}
    references = _references(fields, found.get("references", []), options)
    instance = Instance("/".join(ids) or str(number), record.origin, references=references, **items)
    return Entry(instance, {name: _summary(text, name) for name, text in given.items()})


def record_entries(
    records: Iterable[Record | InputError], summary_field: Fields, options: ReadOptions, source: bool
) -> Iterator[Entry | InputError]:
    """Source texts are kept only if `source`. Records with no id are numbered from 1."""
    asked, missing = tuple(names(summary_field)), 0
    for number, record in enumerate(records, 1):
        if isinstance(record, InputError):
            yield record
            continue
        try:
            yield _entry(record, number, asked, options, source)
        except InputError as error:
            yield InputError(f"{record.origin}: {error}")
            missing += isinstance(error, MissingField)
            if missing == number == _SAMPLE:
                yield InputError(f"stopped: each of the first {_SAMPLE} records lacks a field")
                return


def _column(given: Any, name: str, encoding: str | None) -> tuple[str, list[Any]]:
    if not isinstance(given, str | os.PathLike):
        return name, list(given)
    file = File.at(os.fspath(given))
    with reading(file) as stream:
        lines = decode_lines(stream, encoding)
        return file.origin, [unicodedata.normalize("NFC", check_text(line.strip())) for line in lines]


def system_names(paths: Sequence[Any]) -> dict[str, Any]:
    """Each file under its name without the extension, or under its path if those clash."""
    stems = [Path(path).stem for path in paths]
    return dict(zip(stems if len(set(stems)) == len(stems) else map(str, paths), paths))


def aligned_entries(
    summaries: Mapping[str, Any], references: Sequence[Any], source: Any, encoding: str | None
) -> Iterator[Entry | InputError]:
    """Each of `summaries`, `references` and `source` is a file with one text a line, or a list."""
    systems = [_column(given, name, encoding) for name, given in summaries.items()]
    wanted = [_column(given, "references", encoding) for given in references]
    columns = systems + wanted + ([] if source is None else [_column(source, "sources", encoding)])
    # Empty lines at a file's end count only as far as another file has text.
    filled = [max((k for k, text in enumerate(texts, 1) if text), default=0) for _, texts in columns]
    size, longest = max(filled), columns[filled.index(max(filled))][0]
    for name, texts in columns:
        if not size:
            raise InputError(f"{name} holds no text")
        if len(texts) < size:
            raise InputError(f"{name} has {len(texts)} texts, but {longest} has {size}; give one a line")

    def entries() -> Iterator[Entry | InputError]:
        for k in range(size):
            origin = f"{(wanted or systems)[0][0]}:{k + 1}"
            several = [t[k] if isinstance(t[k], list | tuple) else [t[k]] for _, t in wanted]
            try:
                texts = _references({"references": [*chain(*several)]}, ["references"], ReadOptions())
                instance = Instance(str(k + 1), origin, references=texts)
                if source is not None and (text := _summary(columns[-1][1][k], "source")).strip():
                    instance = replace(instance, documents=(text,))
                yield Entry(
                    instance, {name: _summary(t[k], name) for name, (_, t) in zip(summaries, systems)}
                )
            except InputError as error:
                yield InputError(f"{origin}: {error}")

    return entries()
