"""Reading result files: whole, saved again by another program, or as an interrupted run left them."""

import csv
import json
import re
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import IO, NamedTuple

from optsum.errors import InputError
from optsum.io.decoding import MAX_TEXT_BYTES
from optsum.io.options import DEFAULTS
from optsum.io.records import Record, records_in
from optsum.io.row_fields import FORMAT_VERSION, Row
from optsum.io.row_formats import OTHER, csv_columns, csv_row
from optsum.io.sources import File, files_below, reading, tree

_MAX_JOBS = 1 << 31
# The first line of a file that no other program has saved again.
_AS_WRITTEN = re.compile(rb'\{".*\}\n|.*,other\n|\Z')


def saved_records(path: str | Path) -> Iterator[Record]:
    """Each row of a result file, or of a folder of them, with its types and its place in the file."""
    for file in files_below(tree(path)):
        with reading(file) as stream:
            for record in _records(file, stream):
                if isinstance(record, InputError):
                    break
                version = record.fields.get("format_version")
                if isinstance(version, int | float) and version > FORMAT_VERSION:
                    record = InputError(f"{record.origin}: format version {version:g} needs a newer optsum")
                    break
                yield record
            else:
                continue
        raise record  # outside `reading`, which would name the file a second time


def _records(file: File, stream: BufferedReader) -> Iterator[Record | InputError]:
    if stream.peek().startswith(b"PAR1"):
        from optsum.io.parquet_rows import read_parquet

        yield from (Record(f"{file.origin}:record {n}", row) for n, row in enumerate(read_parquet(stream), 1))
    elif _AS_WRITTEN.match(stream.peek()):
        try:
            yield from (
                Record(f"{file.origin}:{line.number}", line.row) for line in scan(stream, file.origin)
            )
        except InputError as error:
            yield error
    elif (records := records_in(file, stream, DEFAULTS)) is None:
        raise InputError("holds no rows; use JSON Lines, CSV or Parquet")
    else:
        yield from map(_retyped, records)


def _retyped(record: Record | InputError) -> Record | InputError:
    """A row from a spreadsheet's table: its lists and objects are parsed, and its header may be respelled."""
    if isinstance(record, InputError) or isinstance(record.fields.get("format_version"), int):
        return record
    named = {name.strip().lower().replace(" ", "_"): cell for name, cell in record.fields.items()}
    texts = {name: cell.strip() for name, cell in named.items() if isinstance(cell, str)}
    row = named | csv_row([*texts.values()], [*texts])
    other = row.pop(OTHER, None)
    return Record(record.origin, row | other if isinstance(other, dict) else row)


def finished_jobs(
    stream: IO[bytes], path: Path, run: str | None, format: str
) -> tuple[bytearray, int, list[str]]:
    """A flag for each job whose rows are all there, the offset at which they end, and the CSV columns."""
    fix = "use another --out, or --overwrite"
    finished, saved_bytes = bytearray(), 0
    saved_columns: list[str] = []
    job, count = None, 0
    for row, _, end, columns in scan(stream, str(path), skip_torn=True):
        if not run or row.get("run") != run or bool(columns) != (format == "csv"):
            raise InputError(f"{path} was made with other settings or inputs; {fix}")
        index = row.get("job")
        if not isinstance(index, int) or not 0 <= index < _MAX_JOBS or (count and index != job):
            raise InputError(f"{path}: its rows were edited or reordered, so it cannot be resumed; {fix}")
        job, count = index, count + 1
        if count == row.get("job_rows"):
            finished += bytes(max(0, job + 1 - len(finished)))
            finished[job] = 1
            saved_bytes, saved_columns, count = end, columns, 0
    stream.seek(0)
    if job is None and not _is_torn_start(stream.readline(MAX_TEXT_BYTES)):
        raise InputError(f"{path} holds no rows of a run; {fix}")
    return finished, saved_bytes, saved_columns


def _is_torn_start(line: bytes) -> bool:
    """With no whole row to go by, only what looks like the start of a result file may be dropped."""
    if not line.startswith(b"{"):
        return b",run,job,job_rows," in line or bool(re.fullmatch(rb"[\w,-]+", line))
    try:
        return "run" in json.loads(line)
    except ValueError:
        return not line.endswith(b"\n")


class Line(NamedTuple):
    row: Row
    number: int
    end: int  # the offset after it
    columns: list[str]  # none in JSON Lines


def scan(stream: IO[bytes], origin: str, skip_torn: bool = False) -> Iterator[Line]:
    """The rows of JSON Lines or CSV just as optsum writes them."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    columns: list[str] = []
    parts: list[bytes] = []
    end = quotes = 0
    for number, line in enumerate(stream, 1):
        end += len(line)
        if not parts and line.isspace():
            continue
        parts.append(line)
        is_json = not columns and parts[0].startswith(b"{")
        quotes += 0 if is_json else line.count(b'"')
        whole = line.endswith(b"\n")
        if quotes % 2 or (skip_torn and not whole):
            continue  # a quoted cell goes on in the next line, or the file ends here
        data, parts = b"".join(parts), []
        try:
            if is_json:
                yield Line({**json.loads(data.decode())}, number, end, columns)
                continue
            cells = next(csv.reader([data.decode()], strict=True))
            if not columns:
                header, columns = cells, csv_columns(cells)
            elif cells != header and (any(cells) or "format_version" not in columns):  # joined or padded
                yield Line(csv_row(cells, columns), number, end, columns)
        except (ValueError, TypeError, RecursionError, csv.Error) as error:
            if whole:
                raise InputError(f"{origin}:{number}: not a result row ({error})") from None
            parts = [data]
    if parts and not skip_torn:
        raise InputError(f"{origin}:{number}: the last row is cut short; --resume mends it")
