"""Files, folders, archives and stdin as one kind of tree."""

import gzip
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import IO, Any

from optsum.errors import InputError

HEAD_BYTES = 1 << 18  # how much of a stream `peek` shows
MAX_ZIP_BYTES = 16 << 30
MAX_TAR_BYTES = 4 << 30
MAX_ARCHIVE_FILES = 1_000_000

_TAR = re.compile(r"(.*)\.(tar|tar\.gz|tgz)", re.IGNORECASE)
_SHARD = re.compile(r"(data-\d+-of-\d+|dataset)\.arrow")  # as `save_to_disk` names them
_JUNK = re.compile(r"[.~].*|.*~|__MACOSX|__pycache__")
_NOT_AN_INSTANCE = re.compile(
    r"((?-i:SOURCE|NOTICE|COPYING|CHANGELOG|CITATION)|readme|licen[cs]e)(\.(txt|md|rst|cff))?"
    r"|(?-i:README|LICEN[CS]E)[-_.].*|thumbs\.db|desktop\.ini|dataset_(infos?|dict)\.json"
    r"|.*\.(py|pyc|ipynb|sh|pl|toml|ya?ml|lock|log|bak|dtd|lp|mps|png|jpe?g|gif|svg|webp|ico|css|js|woff2?)",
    re.IGNORECASE,
)
# zipfile raises RuntimeError for a password or an unknown compression; LookupError is an unknown encoding.
_UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    zipfile.BadZipFile,
    RuntimeError,
    LookupError,
    ValueError,
    tarfile.TarError,
)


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

    @classmethod
    def failing(cls, origin: str, error: Exception) -> "File":
        """A stand-in that raises `error` when it is read."""
        return cls(origin, Path(origin).name, partial(_raise, error))

    @property
    def stem(self) -> str:
        return self._unpacked.stem

    @property
    def suffix(self) -> str:
        return self._unpacked.suffix[1:].lower()

    @cached_property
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
            return _pruned(Folder(str(path), Path(os.path.abspath(path)).name, entries))
        if tar := _TAR.fullmatch(path.name):
            return _unpacked(Folder(str(path), tar[1]), _tar_members(path))
        return (
            _unpacked(Folder(str(path), path.stem), _zip_members(path))
            if path.suffix.lower() == ".zip"
            else File.at(path)
        )
    except _UNREADABLE as error:
        return File.failing(str(path), error)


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
    except MemoryError:
        raise InputError(f"{file.origin}: too large for the memory that is free") from None
    except _UNREADABLE as error:
        raise InputError(f"{file.origin}: {getattr(error, 'strerror', None) or error}") from None


def read_at_most(stream: BufferedReader, limit: int, what: str) -> bytes:
    data = stream.read(limit + 1)
    check_size(len(data), limit, what)
    return data


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"over the limit of {limit >> 20} MB for {what}")


def _skipped(name: str, is_folder: bool) -> bool:
    return bool(_JUNK.fullmatch(name) or (not is_folder and _NOT_AN_INSTANCE.fullmatch(name)))


def _pruned(folder: Folder) -> Folder:
    """Without the files that a browser saves beside a page, or Hugging Face beside a data set's shards."""
    entries = folder.entries
    shards = [entries[name] for name in sorted(entries) if _SHARD.fullmatch(name)]
    if shards and "state.json" in entries:
        numbers = [f"-{number:05}" for number in range(len(shards))] if shards[1:] else [""]
        names = [f"{folder.name}{number}.arrow" for number in numbers]
        return replace(folder, entries={name: replace(own, name=name) for name, own in zip(names, shards)})
    assets = {f"{name.rpartition('.')[0]}_files" for name in entries if name.endswith((".html", ".htm"))}
    return replace(folder, entries={name: own for name, own in entries.items() if name not in assets})


_Member = tuple[str, Callable[[], Any]]  # its path in the archive, and what opens it


def _zip_members(path: Path) -> Iterator[_Member]:
    archive = zipfile.ZipFile(path)
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_archive(len(members), sum(member.file_size for member in members), MAX_ZIP_BYTES)
    return ((member.filename, partial(archive.open, member)) for member in members)


def _tar_members(path: Path) -> Iterator[_Member]:
    """Copied end to end into one nameless file, as gzip cannot seek. Links are never followed."""
    store = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as its members
    with tarfile.open(path) as archive:
        for count, member in enumerate(archive, 1):
            start = store.tell()
            _check_archive(count, start + member.size, MAX_TAR_BYTES)
            if member.isfile() and (content := archive.extractfile(member)):
                shutil.copyfileobj(content, store)
                yield member.name, partial(_Slice, store, start, member.size)


def _check_archive(files: int, size: int, limit: int) -> None:
    if files > MAX_ARCHIVE_FILES or size > limit:
        raise InputError(f"over the limit of {limit >> 30} GB or {MAX_ARCHIVE_FILES:,} files; unpack it")


def _unpacked(root: Folder, members: Iterable[_Member]) -> Folder:
    for member, opener in members:
        parts = [part for part in re.split(r"[/\\]", member) if part not in ("", ".")]
        if not parts or any(map(_JUNK.fullmatch, parts)) or _skipped(parts[-1], False):
            continue
        folder = root
        for part in parts[:-1]:
            child = folder.entries.setdefault(part, Folder(f"{folder.origin}/{part}", part))
            if not isinstance(child, Folder):
                raise InputError(f"'{part}' is both a file and a folder")
            folder = child
        name = parts[-1]
        folder.entries[name] = File(f"{folder.origin}/{name}", name, opener)
    return _all_pruned(root)


def _all_pruned(folder: Folder) -> Folder:
    below = {name: _all_pruned(own) for name, own in folder.entries.items() if isinstance(own, Folder)}
    return _pruned(replace(folder, entries=folder.entries | below))


class _Slice(RawIOBase):
    """Part of a file, with a position of its own."""

    def __init__(self, whole: IO[bytes], start: int, size: int) -> None:
        self._whole, self._start, self._size, self._at = whole, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max(0, (0, self._at, self._size)[whence] + offset)
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._whole.seek(self._start + self._at)
        data = self._whole.read(max(0, min(len(buffer), self._size - self._at)))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


class _Stdin(RawIOBase):
    """Closing this leaves stdin open."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return sys.stdin.buffer.readinto(buffer)  # type: ignore[union-attr]


def _raise(error: Exception) -> None:
    raise error
