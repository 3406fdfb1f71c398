"""Delimited tables, with the separator found from the content."""

import csv
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from optsum.errors import InputError
from optsum.io.decoding import MAX_TEXT_BYTES, check_text, decode_lines
from optsum.io.sources import File, reading

DELIMITERS = "\t,;|"
_SAMPLE_LINES = 200
_BROKEN_QUOTE = 'a quoted cell does not end at a separator; write a quote inside one as ""'


def read_table(
    path: str | Path, encoding: str | None = None, delimiter: str | None = None, comment: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """(line number, trimmed cells) for each row that is not empty, a header included.

    Lines that start with `comment` are left out. A broken row raises InputError.
    """
    file = File.at(path)
    with reading(file) as stream:
        lines = decode_lines(stream, encoding)
        if comment:
            lines = ("\n" if line.startswith(comment) else line for line in lines)
        for number, cells in table_rows(lines, delimiter):
            if isinstance(cells, InputError):
                break
            yield number, cells
        else:
            return
    raise InputError(f"{file.origin}:{number}: {cells}")


def table_rows(lines: Iterator[str], delimiter: str | None) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each row that is not empty, or what is wrong with it, with the number of its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    head = list(islice(lines, _SAMPLE_LINES))
    delimiter = "\t" if delimiter in ("\\t", "tab") else delimiter
    delimiter = delimiter or max(DELIMITERS, key=lambda candidate: _regularity(head, candidate))
    if len(delimiter) != 1:
        raise InputError(f"the delimiter must be one character or 'tab', not '{delimiter}'")
    for number, cells in _split(chain(head, lines), delimiter):
        try:
            if isinstance(cells, InputError):
                raise cells
            cells = [unicodedata.normalize("NFC", check_text(cell.strip())) for cell in cells]
            if any(cells):
                yield number, cells
        except InputError as error:
            yield number, error


def _regularity(lines: list[str], delimiter: str) -> float:
    """The share of rows that have the commonest width; a single column loses to any real table."""
    rows = [cells for _, cells in _split(lines, delimiter) if cells != []]
    widths = Counter(len(cells) for cells in rows if isinstance(cells, list))
    if delimiter == "\t" and widths.total() - widths[1] > len(rows) / 2:
        return 2  # prose has commas but hardly ever tabs
    count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))
    if width > 1 and (count >= widths[1] or count > 2 * widths[1] / 3):
        return count / len(rows)
    return 0.01 if delimiter == "," else 0


def _split(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str] | InputError]]:
    """Cells by first line. Broken quoting costs one line and not the rest of the file."""
    source, again = iter(lines), deque[str]()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True):
                if len(taken) > 1 and {line.count("\t") for line in taken} == {len(cells) - 1} != {0}:
                    raise csv.Error  # whole rows that lie between two stray quotes
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if "field limit" in str(error):
                cause = f"a cell is over the limit of {MAX_TEXT_BYTES >> 20} MB"
                yield number, InputError(f"{cause}, or its quote is not closed" if taken[1:] else cause)
            elif delimiter == "\t":  # many such files use no quoting, so a quote is just a character
                yield number, taken[0].split("\t")
            else:
                yield number, InputError(_BROKEN_QUOTE)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
