"""fastText's own `.bin` models, in which a word is the mean of its row and its character n-grams' rows."""

import mmap
import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from optsum.errors import InputError

MAGIC = struct.pack("<i", 793712314)
_HEAD = struct.Struct("<14id3i2q")  # magic, version, 13 training options, and the dictionary's sizes
_MATRIX = struct.Struct("<?2q")


class FastText:
    def __init__(self, path: Path, data: mmap.mmap) -> None:
        try:
            head = _HEAD.unpack_from(data)
            self.buckets, self.shortest, self.longest = head[10:13]
            entries, self.words, _, _, pruned = head[15:]
            self.rows: dict[bytes, int] = {}
            place = _HEAD.size
            for row in range(entries):
                end = data.find(b"\0", place)
                if end < 0:
                    raise ValueError
                if row < self.words:
                    self.rows[data[place:end]] = row
                place = end + 10  # a count and a type follow the word
            quantized, height, width = _MATRIX.unpack_from(data, place + 8 * max(pruned, 0))
            if quantized or pruned >= 0 or height != self.words + self.buckets or self.longest > 100:
                raise ValueError
            self.matrix = np.ndarray((height, width), "<f4", data, place + _MATRIX.size)
        except (struct.error, TypeError, ValueError):
            raise InputError(
                f"{path}: a fastText model that is quantized or cut short; use its .vec"
            ) from None

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(words), self.matrix.shape[1]))
        for vector, word in zip(vectors, words):
            if rows := self._rows_of(word):
                vector[:] = self.matrix[rows].mean(axis=0, dtype=np.float64)
        return vectors

    def _rows_of(self, word: str) -> list[int]:
        rows = [self.rows[word.encode()]] if word.encode() in self.rows else []
        marked = f"<{word}>"
        for size in range(max(self.shortest, 1), self.longest + 1 if self.buckets > 0 else 0):
            grams = (marked[start : start + size] for start in range(len(marked) - size + 1))
            rows += [self.words + _hash(gram) % self.buckets for gram in grams if gram not in ("<", ">")]
        return rows


def _hash(gram: str) -> int:
    """FNV-1a, over signed bytes as fastText has it."""
    value = 2166136261
    for byte in memoryview(gram.encode()).cast("b"):
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value
