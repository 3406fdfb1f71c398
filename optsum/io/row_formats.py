"""One result row as a line of JSON or CSV, and back."""

import csv
import datetime
import io
import json
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from optsum.io.row_fields import Row

OTHER = "other"  # the last CSV column: as JSON, the fields that have no column
_NAMES = {"id", "instance", "run"}  # always text, so that an id such as 52 needs no mark
_FLAGS = {"held", "timed_out"}  # which a spreadsheet saves as TRUE or FALSE
_SIGNED_NUMBER = re.compile(r"[-+]?[\d.,]*([eE][-+]?\d+)?")
_FORMULA_STARTS = tuple("=+-@\t\r\n'")


def to_json(value: Any) -> str:
    """Strict JSON: NaN and infinity become null."""
    try:
        return _encode(value)
    except ValueError:
        return _encode(_finite(value))


def csv_line(row: Mapping[str, Any], columns: Sequence[str]) -> str:
    fits = {k: v for k, v in row.items() if k in columns and (k not in _NAMES or isinstance(v, str | None))}
    other = {key: value for key, value in row.items() if key not in fits}
    return _line([*(_cell(fits.get(name), name) for name in columns), to_json(other) if other else ""])


def csv_header(columns: Sequence[str]) -> str:
    return _line([*(_cell(name, "id") for name in columns), OTHER])


def csv_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """A user's own rows under a header, unchanged but for a mark on what a spreadsheet would run."""

    def cell(value: Any) -> str:
        if isinstance(value, datetime.date | Decimal):
            value = str(value)
        if not isinstance(value, str):
            return _cell(value, "")
        return value if _SIGNED_NUMBER.fullmatch(value) or value[:1] == "'" else _cell(value, "id")

    return "".join(_line(list(map(cell, line))) for line in [*rows[:1], *(row.values() for row in rows)])


def csv_columns(header: Sequence[str]) -> list[str]:
    return [name.removeprefix("'") for name in (header[:-1] if header[-1] == OTHER else header)]


def csv_row(cells: Sequence[str], columns: Sequence[str]) -> Row:
    if not 0 <= len(cells) - len(columns) <= 1:
        raise ValueError(f"{len(cells)} cells under {len(columns)} columns")
    row = {name: _value(cell, name) for name, cell in zip(columns, cells)}
    return row | json.loads(cells[-1]) if len(cells) > len(columns) and cells[-1] else row


def _cell(value: Any, column: str) -> str:
    """A leading apostrophe marks text that a spreadsheet would run, or that would read back as a value."""
    if not isinstance(value, str):
        return "" if (text := to_json(value)) == "null" else text
    risky = value.startswith(_FORMULA_STARTS) or value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if risky or _value(value, column) != value else value


def _value(cell: str, column: str) -> Any:
    if cell.startswith("'"):
        return cell[1:]
    if column in _FLAGS and cell.lower() in ("true", "false"):
        return cell.lower() == "true"
    if not cell or column in _NAMES or cell[0] not in "-0123456789[{tf":
        return cell or None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell


def _line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)  # with its default line end, csv quotes both \r and \n
    return line.getvalue()[:-2] + "\n"


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)


def _finite(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode
