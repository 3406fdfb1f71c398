"""Bytes to text."""

import unicodedata
from pathlib import Path

import chardet

from optsum.errors import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "gb18030"]


def detect_encoding(data: bytes) -> str:
    return chardet.detect(data, include_encodings=ENCODINGS)["encoding"] or "utf-8"


def decode(data: bytes, origin: str, encoding: str | None = None) -> str:
    """Text with composed accents, `\\n` line ends and no byte-order mark."""
    try:
        text = data.decode(encoding or detect_encoding(data))
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{origin}: not readable as text ({error}); name its --encoding") from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """The text of a file, in the given encoding or the detected one."""
    try:
        return decode(Path(path).read_bytes(), str(path), encoding)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
