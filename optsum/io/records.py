"""Records from JSON, JSON Lines, delimited tables, workbooks, Parquet and Arrow."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from io import BufferedReader
from itertools import chain, islice
from typing import Any, NamedTuple

from optsum.errors import InputError
from optsum.io.columnar import arrow_rows, parquet_rows
from optsum.io.decoding import MAX_RECORD_CHARS, check_text, decode_lines
from optsum.io.field_names import ITEM_ROLES, find_fields
from optsum.io.keyed import as_fields, keyed_records, with_ids
from optsum.io.options import DEFAULTS, Paths, ReadOptions, names, path_list, paths_among
from optsum.io.paths import search
from optsum.io.sheets import sheet_rows
from optsum.io.sources import File, files_below, reading, tree
from optsum.io.tables import table_rows

TABLES, PARQUET, JSON_LINES = ("csv", "tsv", "tab"), ("parquet", "pq"), ("jsonl", "ndjson")
WORKBOOKS, ARROW = ("xlsx", "xlsm", "xls", "ods"), ("arrow", "feather")
SAME_FIELDS = (*TABLES, *PARQUET, *WORKBOOKS, *ARROW)  # in every record
RECORD_FORMATS = (*SAME_FIELDS, "json", *JSON_LINES)

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_STRING})[,\s]*+)++\]")
_TITLE_ROWS = 20


class Record(NamedTuple):
    origin: str  # "file:line"; for a JSON array or Parquet, "file:record N"
    fields: dict[str, Any]


Records = Iterator[Record | InputError]


def read_records(paths: Paths, options: ReadOptions = DEFAULTS) -> Records:
    """Stream the records of files, folders and archives; each bad record or file gives an InputError."""
    for path in path_list(paths):
        found = False
        for file in files_below(tree(path)):
            found = True
            try:
                with reading(file) as stream:
                    records = records_in(file, stream, options)
                    if records is None:
                        raise InputError(
                            "holds no records; use JSON, JSON Lines, CSV, TSV, Excel, Parquet or Arrow"
                        )
                    yield from records
            except InputError as error:
                yield error
        if not found:
            yield InputError(f"{path}: holds no records")


def given_records(data: Sequence[Any], options: ReadOptions) -> Records:
    """The dictionaries among `data` as records, then the records of its paths."""
    given = (dict(fields) for fields in data if isinstance(fields, Mapping))
    yield from (Record(f"record {number}", fields) for number, fields in enumerate(given, 1))
    yield from read_records(paths_among(data), options)


def records_in(file: File, stream: BufferedReader, options: ReadOptions) -> Records | None:
    """The records of an open file, or None if it is of another kind."""
    kind = options.format or file.suffix
    if kind in PARQUET:
        return _at_least_one(_numbered(file.origin, parquet_rows(stream)))
    if kind in ARROW:
        return _at_least_one(_numbered(file.origin, arrow_rows(stream)))
    if kind in WORKBOOKS:
        cells = sheet_rows(stream, options.sheet, lambda row: _names_a_text(row, options))
        return _at_least_one(_table(file.origin, cells, options))
    if kind in TABLES or (kind[:4] != "json" and (options.columns or options.delimiter)):
        rows = table_rows(decode_lines(stream, options.encoding), options.delimiter)
        return _at_least_one(_table(file.origin, rows, options))
    if kind in ("json", *JSON_LINES) or (not options.format and _JSON_START.match(stream.peek())):
        return _at_least_one(
            _json(file.origin, decode_lines(stream, options.encoding), kind in JSON_LINES, options)
        )
    return None


def _at_least_one(records: Records) -> Records:
    first = next(records, None)
    if first is None:
        raise InputError("holds no records")
    return chain([first], records)


def _json(origin: str, lines: Iterator[str], named_lines: bool, options: ReadOptions) -> Records:
    """One value a line or one in all: the name does not tell, as JSON Lines are often saved as `.json`."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    head = list(islice(filled, 2))
    if len(head) < 2 or not _opens_a_value(head[0][1], named_lines):
        for number, line in chain(head, filled):
            yield from _json_value(origin, number, line, options, alone=len(head) < 2)
        return
    (start, first), (number, second) = head
    parts, size = [first, "\n" * (number - start - 1), second], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_RECORD_CHARS:
            raise InputError(f"over the limit of {MAX_RECORD_CHARS >> 20} MB; use JSON Lines or .npz")
    yield from _json_value(origin, start, "".join(parts), options, alone=True)


def _opens_a_value(line: str, named_lines: bool) -> bool:
    if named_lines:  # then a first line that is cut short is more likely a broken record
        return line.strip() in ("[", "{", "[{")
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return getattr(error, "pos", 0) >= len(line.rstrip())
    return False


def _json_value(origin: str, line: int, text: str, options: ReadOptions, *, alone: bool) -> Records:
    """Only a value that is `alone` in its file can be a table of records by id."""
    try:
        value = json.loads(check_text(text))
    except json.JSONDecodeError as error:
        line += min(error.lineno - 1, text.rstrip().count("\n"))
        yield InputError(f"{origin}:{line}: broken JSON: {error.msg} (column {error.colno})")
        return
    except (ValueError, RecursionError) as error:
        yield InputError(f"{origin}:{line}: {error}")
        return
    if options.records_field:
        value = search(options.records_field, value)
        if not value or not isinstance(value, list | dict):
            yield InputError(f"{origin}:{line}: --records-field leads to no records")
            return
        value = with_ids(value) if isinstance(value, dict) else [as_fields(item) for item in value]
    elif alone and isinstance(value, dict):
        value = keyed_records(value, options) or value
    if isinstance(value, dict):
        wrapped = value.get("data") or value.get("records")
        if not (isinstance(wrapped, list) and isinstance(wrapped[0], dict)):
            yield Record(f"{origin}:{line}", value)
            return
        value = wrapped
    if not (isinstance(value, list) and any(isinstance(item, dict) for item in value)):
        yield InputError(f'{origin}:{line}: expected a record such as {{"text": "..."}}')
        return
    for index, item in enumerate(value, 1):
        place = f"{origin}:record {index}"
        yield Record(place, item) if isinstance(item, dict) else InputError(f"{place}: not a JSON object")


def _table(origin: str, rows: Iterator[tuple[int, list[str] | InputError]], options: ReadOptions) -> Records:
    header = names(options.columns)
    if not header:
        head = list(islice(rows, _TITLE_ROWS))
        usable = [(index, cells) for index, (_, cells) in enumerate(head) if isinstance(cells, list)]
        if usable:
            start, header = max(usable, key=lambda row: _header_likeness(row[1], options))
            head = head[start + 1 :]
        rows = chain(head, rows)
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"two columns are named '{repeated[0]}'; if there is no header, give --columns")
    for number, cells in rows:
        place = f"{origin}:{number}"
        if isinstance(cells, InputError):
            yield InputError(f"{place}: {cells}")
        elif any(cells[len(header) :]):
            yield InputError(f"{place}: {len(cells)} cells under {len(header)} columns; is a quote missing?")
        elif cells != header:  # files joined end to end repeat it
            cells += [""] * (len(header) - len(cells))
            yield Record(place, {name: _cell(cell) for name, cell in zip(header, cells) if name})


def _header_likeness(cells: list[str], options: ReadOptions) -> tuple[bool, int]:
    """The header is the first of the fullest rows, among those that name a known field if any does."""
    known = max(map(len, cells)) < 100 and bool(find_fields(tuple(cells), options))
    return known, sum(map(bool, cells)) if known else min(2, sum(map(bool, cells)))


def _names_a_text(cells: list[str], options: ReadOptions) -> bool:
    roles = find_fields(tuple(cells), options)
    return not roles.keys().isdisjoint(ITEM_ROLES) or ("references" in roles and len(roles) > 1)


def _cell(cell: str) -> Any:
    """A list in a cell is JSON, or strings as pandas and NumPy print them."""
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        if not _PRINTED_LIST.fullmatch(cell):
            return cell
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(string) for string in re.findall(_STRING, cell)]
    except (SyntaxError, ValueError):
        return cell


def _numbered(origin: str, rows: Iterator[dict[str, Any]]) -> Records:
    return (Record(f"{origin}:record {index}", fields) for index, fields in enumerate(rows, 1))
