"""The rows of a workbook's sheets, by calamine."""

import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from io import BufferedReader, BytesIO
from itertools import islice
from typing import Any

from optsum.errors import InputError, unknown_name
from optsum.io.office import office_file

MAX_WORKBOOK_BYTES = 256 << 20  # unpacked
MAX_SHEET_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,8})"[^>]*+(?<!/)>')
_STATED_END = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,8})"')
Row = tuple[int, list[str]]


def sheet_rows(
    stream: BufferedReader, sheet: str | None, is_header: Callable[[list[str]], bool]
) -> Iterator[Row]:
    """(row number, trimmed cells) for each row that is not empty.

    The sheet is the one named, else the only visible one with cells, else the only one with a header.
    """
    import python_calamine as calamine

    file = office_file(stream, "a workbook", limit=MAX_WORKBOOK_BYTES, xml_limit=MAX_WORKBOOK_BYTES)
    _check_cells(file)
    try:
        book = calamine.load_workbook(file)
        if sheet and sheet not in book.sheet_names:
            raise unknown_name("sheet", sheet, book.sheet_names)
        visible = (
            own.name for own in book.sheets_metadata if own.visible == calamine.SheetVisibleEnum.Visible
        )
        wanted = [sheet] if sheet else visible
        loaded = ((name, book.get_sheet_by_name(name, load_merged_cells=False)) for name in wanted)
        filled = {name: cells for name, cells in loaded if cells.height}
    except calamine.PasswordError:
        raise InputError("this file is encrypted; save a copy without its password") from None
    except calamine.CalamineError as error:
        raise InputError(f"not readable as a workbook: {error}") from None
    names = list(filled)
    if len(names) > 1:
        names = [name for name in names if any(is_header(row) for _, row in islice(_rows(filled[name]), 20))]
        if len(names) != 1:
            listed = ", ".join(map(repr, names or filled))
            raise InputError(f"has several sheets ({listed}); name one with --sheet")
    return _rows(filled[names[0]]) if names else iter(())


def _rows(sheet: Any) -> Iterator[Row]:
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [_text(value) for value in values]
        if any(cells):
            yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_cells(file: BytesIO) -> None:
    """calamine fills the rectangle round all cells, so one stray cell far away could take all memory."""
    if zipfile.is_zipfile(file):
        archive = zipfile.ZipFile(file)
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as member:
                stated = _STATED_END.findall(member.read(4096))
            # Formatting alone can stretch the stated range, so then the cells themselves decide.
            if (not stated or _too_many(stated)) and _too_many(_FILLED_CELL.findall(archive.read(name))):
                raise InputError(f"over the limit of {MAX_SHEET_CELLS:,} cells, up to a sheet's farthest one")
    file.seek(0)


def _too_many(cells: list[tuple[bytes, bytes]]) -> bool:
    width = 0
    for letter in max({letters for letters, _ in cells}, key=lambda own: (len(own), own), default=b""):
        width = 26 * width + letter - ord("A") + 1
    return width * max((int(row) for _, row in cells), default=0) > MAX_SHEET_CELLS
