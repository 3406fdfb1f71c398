"""Reading result files, whole or as an interrupted run left them."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path

from optsum.errors import InputError
from optsum.io.decoding import MAX_TEXT_BYTES
from optsum.io.row_formats import Row, csv_columns, csv_row
from optsum.io.sources import File, reading

_MAX_JOBS = 1 << 31


def read_rows(path: str | Path) -> Iterator[Row]:
    """The rows of a JSON Lines or CSV result file, with their types."""
    for row, _, _ in _scan(File.at(path), skip_torn=False):
        yield row


def finished_jobs(path: Path, run: str | None, format: str) -> tuple[bytearray, int, list[str]]:
    """A flag for each job whose rows are all there, the offset at which they end, and the CSV columns."""
    fix = "use another --out, or --overwrite"
    finished, saved_bytes = bytearray(), 0
    saved_columns: list[str] = []
    job, count = None, 0
    for row, end, columns in _scan(File.at(path), skip_torn=True):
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
    if job is None and not _is_torn_start(path):
        raise InputError(f"{path} holds no rows of a run; {fix}")
    return finished, saved_bytes, saved_columns


def _is_torn_start(path: Path) -> bool:
    """With no whole row to go by, only what looks like the start of a result file may be dropped."""
    with open(path, "rb") as stream:
        line = stream.readline(MAX_TEXT_BYTES)
    if not line.startswith(b"{"):
        return b",run,job,job_rows," in line or bool(re.fullmatch(rb"[\w,-]+", line))
    try:
        return "run" in json.loads(line)
    except ValueError:
        return not line.endswith(b"\n")


def _scan(file: File, skip_torn: bool) -> Iterator[tuple[Row, int, list[str]]]:
    """Each row, the offset of its end, and the CSV columns."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    columns: list[str] = []
    for number, end, data, is_json, whole in _chunks(file):
        if skip_torn and not whole:
            return
        try:
            text = data.decode("utf-8-sig")
            if is_json:
                yield {**json.loads(text)}, end, columns
            elif columns:
                yield csv_row(next(csv.reader([text], strict=True)), columns), end, columns
            else:
                columns = csv_columns(next(csv.reader([text], strict=True)))
        except (ValueError, TypeError, RecursionError, csv.Error) as error:
            cause = f"not a result row ({error})" if whole else "the last row is cut short; --resume mends it"
            raise InputError(f"{file.origin}:{number}: {cause}") from None


def _chunks(file: File) -> Iterator[tuple[int, int, bytes, bool, bool]]:
    """The bytes of each row: a line, or in CSV as many as it takes to close the quotes."""
    with reading(file) as stream:
        is_json = stream.peek().removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
        parts: list[bytes] = []
        end = quotes = 0
        for number, line in enumerate(stream, 1):
            end += len(line)
            if parts or line.strip():
                parts.append(line)
                quotes += 0 if is_json else line.count(b'"')
                if quotes % 2 == 0:
                    yield number, end, b"".join(parts), is_json, line.endswith(b"\n")
                    parts = []
        if parts:
            yield number, end, b"".join(parts), is_json, False
