"""Files of word vectors. One pass notes where each word is; only the vectors asked for are parsed."""

import codecs
import mmap
import re
import shutil
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from optsum.errors import InputError
from optsum.io.decoding import read_text
from optsum.io.sources import File, reading
from optsum.text.settings import fold
from optsum.vectors import fasttext

MAX_UNPACKED_BYTES = 16 << 30
_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_NUMBER = rb"[ \t]+[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TEXT_ENTRY = re.compile(rb"\s*\S+((?:%s)+)[ \t\r]*(?:\n|\Z)" % _NUMBER)
_LINE = re.compile(rb"\s*(\S+)[^\n]*")
_FORMATS = (
    "expected word2vec, GloVe or fastText vectors: on each line of UTF-8, a word and its numbers, spaced"
)

Entries = Iterator[tuple[bytes, int]]  # each word and where it starts
Reader = Callable[[int], tuple[bytes, np.ndarray]]  # the word and vector that start somewhere


class _Index:
    """Sixteen bytes a word. A word's own spelling wins, else the first that differs only in case."""

    unknown: Callable[[str], np.ndarray] | None = None  # the vector of a word with no entry

    def __init__(self, path: Path, entries: Iterable[tuple[bytes, int]], read: Reader) -> None:
        hashes, places = array("q"), array("q")
        for word, place in entries:
            hashes.append(hash(_key(word)))
            places.append(place)
        if not places:
            raise InputError(f"{path}: holds no vectors")
        order = np.argsort(hashes, kind="stable")
        self.hashes, self.places = np.array(hashes)[order], np.array(places)[order]
        self.path, self.read, self.width = path, read, len(read(places[0])[1])

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(words), self.width))
        for row, word in enumerate(words):
            key = word.encode()
            first, end = self.hashes.searchsorted(hash(key)), self.hashes.searchsorted(hash(key), "right")
            found = [
                entry for entry in map(self.read, self.places[first:end].tolist()) if _key(entry[0]) == key
            ]
            if found:
                vectors[row] = min(found, key=lambda entry: entry[0] != key)[1]
                if not np.isfinite(vectors[row]).all():
                    raise InputError(f"{self.path}: the vector of '{word}' is not finite")
            elif self.unknown:
                vectors[row] = self.unknown(word)
        return vectors


def _key(word: bytes) -> bytes:
    return word.lower() if word.isascii() else fold(word.decode(errors="replace")).encode()


def vocabulary_of(path: Path) -> Path:
    return path.with_suffix(".vocab")


def open_vectors(path: Path) -> Callable[[Sequence[str]], np.ndarray]:
    """A function from lower-case words to their vectors, with zeros for unknown ones."""
    if path.suffix.lower() == ".npy":
        return _matrix_with_vocabulary(path)
    data = _mapped(path)
    if data[:4] == fasttext.MAGIC:
        model = fasttext.FastText(path, data)
        index = _Index(path, zip(model.words, count()), model.entry)
        index.unknown = model.vector
        return index
    if data[:2] == b"PK" and data[2] < 9 or data[:1] == b"\x80":
        raise InputError(f"{path}: an archive or a pickle; unpack it, or save it in word2vec format")
    start = 3 if data[:3] == codecs.BOM_UTF8 else 0
    header = _HEADER.match(data, start)
    start = header.end() if header else start
    first = _TEXT_ENTRY.match(data, start)
    found = len(first[1].split()) if first else 0
    width = int(header[2]) if header else found
    if header and found < min(width, 2):
        entries = _binary_entries(path, data, start, int(header[1]), width)
        return _Index(path, entries, partial(_binary_entry, data, width))
    if not width:
        raise InputError(f"{path}:{2 if header else 1}: {_FORMATS}")
    lines = ((line[1], line.start(1)) for line in _LINE.finditer(data, start))
    index = _Index(path, lines, partial(_text_entry, path, data, width))
    if header and len(index.places) < int(header[1]):
        raise InputError(f"{path}:1: promises {int(header[1]):,} words but holds {len(index.places):,}")
    return index


def _mapped(path: Path) -> mmap.mmap:
    """A compressed file is unpacked once into a temporary one, so that look-ups can jump about."""
    with reading(File.at(path)) as stream, open(path, "rb") as raw, tempfile.TemporaryFile() as unpacked:
        if not stream.peek():
            raise InputError("the file is empty")
        if raw.read(2) != b"\x1f\x8b":
            return mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ)
        room = min(MAX_UNPACKED_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 2)
        while piece := stream.read(1 << 22):
            if unpacked.tell() + unpacked.write(piece) > room:
                raise InputError(f"unpacks to over {room >> 20:,} MB; gunzip it first")
        unpacked.flush()
        return mmap.mmap(unpacked.fileno(), 0, access=mmap.ACCESS_READ)


def _text_entry(path: Path, data: mmap.mmap, width: int, place: int) -> tuple[bytes, np.ndarray]:
    end = data.find(b"\n", place)
    word, *numbers = data[place : end if end >= 0 else len(data)].rsplit(None, width)
    try:
        # Some GloVe words hold spaces, but none ends in a number.
        if len(numbers) == width and not re.search(_NUMBER + rb"\Z", word):
            return word, np.array(numbers, dtype=np.float64)
    except ValueError:
        pass
    line = 1 + sum(data[i : min(i + (1 << 24), place)].count(b"\n") for i in range(0, place, 1 << 24))
    raise InputError(f"{path}:{line}: expected a word and {width} numbers")


def _binary_entries(path: Path, data: mmap.mmap, place: int, total: int, width: int) -> Entries:
    for number in range(total):
        space = data.find(b" ", place)
        if space < 0 or space + 1 + 4 * width > len(data):
            raise InputError(
                f"{path}: cut short at word {number + 1:,} of {total:,}, or malformed; {_FORMATS}"
            )
        yield data[place:space].lstrip(), place
        place = space + 1 + 4 * width
    if data[place : place + 16].strip():
        raise InputError(f"{path}:2: {_FORMATS}")


def _binary_entry(data: mmap.mmap, width: int, place: int) -> tuple[bytes, np.ndarray]:
    space = data.find(b" ", place)
    return data[place:space].lstrip(), np.frombuffer(data, "<f4", width, space + 1)


def _matrix_with_vocabulary(path: Path) -> _Index:
    words = [line.split()[0].encode() for line in read_text(vocabulary_of(path)).split("\n") if line.strip()]
    with reading(File.at(path)):  # for its messages
        matrix = np.lib.format.open_memmap(path, "r")
    if matrix.ndim != 2 or len(matrix) != len(words) or matrix.dtype.kind not in "fiu":
        raise InputError(f"{path}: expected {len(words):,} rows of numbers, as in {vocabulary_of(path).name}")
    return _Index(path, zip(words, count()), lambda row: (words[row], matrix[row]))
