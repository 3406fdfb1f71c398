"""Result rows: written as they finish, read back whole, and resumed.

Each row of a resumable file carries `run`, a fingerprint of the settings and inputs; `job`, the position of
the job that made it; and `job_rows`, how many rows that job gave. So the file alone shows what is complete.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from optsum.errors import InputError, unknown_name
from optsum.io.options import Paths, path_list
from optsum.io.output import holds_data, writing
from optsum.io.row_formats import Row, csv_header, csv_line, to_json
from optsum.io.saved_rows import finished_jobs, read_rows
from optsum.io.sources import files_below, reading, tree

__all__ = ["BOOKKEEPING", "Output", "Row", "RowWriter", "fingerprint", "read_rows"]

BOOKKEEPING = ("run", "job", "job_rows")


@dataclass(frozen=True)
class Output:
    path: str | Path | None = None  # None or "-" is stdout
    format: str | None = None  # "jsonl" or "csv"; by default csv for a .csv file, else jsonl
    resume: bool = False
    overwrite: bool = False
    columns: Sequence[str] = ()  # CSV columns, besides those of the first rows

    @property
    def file(self) -> Path | None:
        return None if self.path is None or str(self.path) == "-" else Path(self.path)


class RowWriter:
    """A context manager. `run` makes a file resumable: see `fingerprint`, `has` and `saved_rows`."""

    def __init__(self, output: Output = Output(), run: str | None = None) -> None:
        self._output, self._path = output, output.file
        self._run = run if self._path else None
        by_name = "csv" if self._path and self._path.suffix.lower() == ".csv" else "jsonl"
        self._format = output.format or by_name
        if self._format not in ("jsonl", "csv"):
            raise unknown_name("row format", self._format, ["jsonl", "csv"])
        self._columns: list[str] = []
        self._finished = bytearray()
        self._saved_bytes = 0
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        path, output = self._path, self._output
        if output.resume and (output.overwrite or not path):
            raise InputError("--resume needs --out FILE, and cannot go with --overwrite")
        if not path:
            return self
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = open(path, "ab", buffering=0)
        try:
            _lock(self._file, path)
            if holds_data(path):
                if output.resume:
                    self._finished, self._saved_bytes, self._columns = finished_jobs(
                        path, self._run, self._format
                    )
                elif not output.overwrite:
                    raise InputError(
                        f"{path} exists; add --resume to go on with it or --overwrite to replace it"
                    )
                self._file.truncate(self._saved_bytes)
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def has(self, job: int) -> bool:
        """Whether the resumed file holds all the rows of this job."""
        return job < len(self._finished) and bool(self._finished[job])

    def saved_rows(self) -> Iterator[Row]:
        """The rows that the resumed file held. Read them before writing more."""
        if self._path and self._saved_bytes:
            for row in read_rows(self._path):
                yield {key: value for key, value in row.items() if key not in BOOKKEEPING}

    def write(self, row: Row) -> None:
        self.write_all([row])

    def write_all(self, rows: Sequence[Row], job: int | None = None, whole: bool = True) -> None:
        """Write and flush rows; with `job`, they are its rows. A job that is not `whole` is run again."""
        if self._run and job is not None:
            rows = [row | {"run": self._run, "job": job, "job_rows": len(rows) + (not whole)} for row in rows]
        if self._format == "jsonl":
            text = "".join(to_json(row) + "\n" for row in rows)
        else:
            text = ""
            if rows and not self._columns:
                self._columns = list(
                    dict.fromkeys([*self._output.columns, *(k for row in rows for k in row)])
                )
                text = csv_header(self._columns)
            text += "".join(csv_line(row, self._columns) for row in rows)
        self._emit(text.encode(errors="backslashreplace"))

    def _emit(self, data: bytes) -> None:
        advice = "; the rows so far are kept, and --resume goes on from them" if self._run else ""
        with writing(self._path or "stdout", advice):
            if self._file:
                while data:  # a disk that fills up takes only a part
                    data = data[self._file.write(data) :]
            elif hasattr(sys.stdout, "buffer"):  # rows are UTF-8 whatever the locale
                sys.stdout.flush()
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            else:
                sys.stdout.write(data.decode())


def fingerprint(settings: Any, inputs: Paths = ()) -> str:
    """A short digest of JSON-able settings and of the inputs' contents. A pipe counts by name alone."""
    digest = hashlib.sha256(json.dumps(json.loads(to_json(settings)), sort_keys=True).encode())
    for path in path_list(inputs):
        is_stream = not (os.path.isfile(path) or os.path.isdir(path))
        for file in () if is_stream else files_below(tree(path)):
            digest.update(os.fsencode(file.name))
            try:
                with reading(file) as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
            except InputError:
                continue  # reported when the file is read as input
    return "r" + digest.hexdigest()[:11]  # the letter stops spreadsheets from taking it for a number


def _lock(file: IO[bytes], path: Path) -> None:
    """Two runs on one file would double its rows."""
    if sys.platform != "win32" and path.is_file():
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{path} is being written by another run") from None
        except OSError:
            pass  # some network file systems have no locks
