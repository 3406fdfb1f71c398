"""Files, folders, zip archives and stdin as one kind of tree."""

import gzip
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any

from optsum.errors import InputError

HEAD_BYTES = 1 << 18  # how much of a stream `peek` shows
MAX_ZIP_BYTES = 16 << 30
MAX_ZIP_FILES = 1_000_000

_JUNK = re.compile(r"[.~].*|.*~|__MACOSX|__pycache__")
_NOT_AN_INSTANCE = re.compile(
    r"((?-i:SOURCE|NOTICE|COPYING|CHANGELOG|CITATION)|readme|licen[cs]e)(\.(txt|md|rst|cff))?"
    r"|(?-i:README|LICEN[CS]E)[-_.].*|thumbs\.db|desktop\.ini|dataset_infos?\.json"
    r"|.*\.(py|pyc|ipynb|sh|pl|toml|ya?ml|lock|log|bak|dtd|lp|mps|png|jpe?g|gif|svg)",
    re.IGNORECASE,
)
# zipfile raises RuntimeError for a password or an unknown compression; LookupError is an unknown encoding.
_UNREADABLE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, LookupError, ValueError)


@dataclass(frozen=True)
class File:
    origin: str
    name: str
    open: Callable[[], Any]

    @classmethod
    def at(cls, path: str | Path) -> "File":
        if str(path) == "-":
            return cls("stdin", "stdin", _Stdin)
        return cls(str(path), Path(path).name, partial(open, path, "rb"))

    @property
    def stem(self) -> str:
        return self._unpacked.stem

    @property
    def suffix(self) -> str:
        return self._unpacked.suffix[1:].lower()

    @property
    def _unpacked(self) -> Path:
        return Path(self.name[:-3] if self.name.lower().endswith(".gz") else self.name)


@dataclass(frozen=True)
class Folder:
    origin: str
    name: str
    entries: dict[str, "File | Folder"] = field(default_factory=dict)

    def sorted(self) -> list["File | Folder"]:
        return [self.entries[name] for name in sorted(self.entries)]

    def child(self, name: str) -> "Folder | None":
        found = (e for e in self.entries.values() if isinstance(e, Folder) and e.name.lower() == name)
        return next(found, None)


def files_below(node: File | Folder | None) -> Iterator[File]:
    if isinstance(node, File):
        yield node
    elif node:
        for entry in node.sorted():
            yield from files_below(entry)


def tree(path: str | Path, ancestors: tuple[Path, ...] = ()) -> File | Folder:
    """What lies at `path`. Whatever cannot be listed becomes a file that says why when it is read."""
    path = Path(path)
    try:
        if path.is_dir():
            real = path.resolve()
            names = [] if real in ancestors else os.listdir(path)  # a link may lead back up
            kept = (name for name in names if not _skipped(name, os.path.isdir(path / name)))
            entries = {name: tree(path / name, (*ancestors, real)) for name in kept}
            return Folder(str(path), Path(os.path.abspath(path)).name, entries)
        return _archive(path) if path.suffix.lower() == ".zip" else File.at(path)
    except _UNREADABLE as error:
        return File(str(path), path.name, partial(_raise, error))


@contextmanager
def reading(file: File) -> Iterator[BufferedReader]:
    """The file's bytes, gunzipped. Any failure inside the block becomes an InputError that names the file."""
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(BufferedReader(file.open(), HEAD_BYTES))
            if stream.peek().startswith(b"\x1f\x8b"):
                stream = stack.enter_context(BufferedReader(gzip.GzipFile(fileobj=stream), HEAD_BYTES))
            yield stream
    except UnicodeError as error:
        raise InputError(f"{file.origin}: not readable as text ({error}); name its --encoding") from None
    except _UNREADABLE as error:
        raise InputError(f"{file.origin}: {getattr(error, 'strerror', None) or error}") from None


def read_at_most(stream: BufferedReader, limit: int, what: str) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"over the limit of {limit >> 20} MB for {what}")
    return data


def _skipped(name: str, is_folder: bool) -> bool:
    return bool(_JUNK.fullmatch(name) or (not is_folder and _NOT_AN_INSTANCE.fullmatch(name)))


def _archive(path: Path) -> Folder:
    archive = zipfile.ZipFile(path)
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_ZIP_FILES or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise InputError(f"over the limit of {MAX_ZIP_BYTES >> 30} GB or {MAX_ZIP_FILES:,} files; unpack it")
    root = Folder(str(path), path.stem)
    for member in members:
        parts = [part for part in re.split(r"[/\\]", member.filename) if part not in ("", ".")]
        if not parts or any(map(_JUNK.fullmatch, parts)) or _skipped(parts[-1], False):
            continue
        folder = root
        for part in parts[:-1]:
            child = folder.entries.setdefault(part, Folder(f"{folder.origin}/{part}", part))
            if not isinstance(child, Folder):
                raise InputError(f"'{part}' is both a file and a folder")
            folder = child
        name = parts[-1]
        folder.entries[name] = File(f"{folder.origin}/{name}", name, partial(archive.open, member))
    return root


class _Stdin(RawIOBase):
    """Closing this leaves stdin open."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return sys.stdin.buffer.readinto(buffer)  # type: ignore[union-attr]


def _raise(error: Exception) -> None:
    raise error
