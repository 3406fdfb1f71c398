"""fastText's own `.bin` models, in which a word is the mean of its row and its character n-grams' rows."""

import mmap
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from optsum.errors import InputError

MAGIC = struct.pack("<i", 793712314)
_HEAD = struct.Struct("<14id3i2q")  # magic, version, 13 training options, and the dictionary's sizes
_MATRIX = struct.Struct("<?2q")


class FastText:
    """`words` are the known ones, in the order of the first rows of `matrix`."""

    def __init__(self, path: Path, data: mmap.mmap) -> None:
        try:
            head = _HEAD.unpack_from(data)
            self.buckets, self.shortest, self.longest = head[10:13]
            entries, count, _, _, pruned = head[15:]
            self.words: list[bytes] = []
            place = _HEAD.size
            for row in range(entries):
                end = data.find(b"\0", place)
                if end < 0:
                    raise ValueError
                if row < count:
                    self.words.append(data[place:end])
                place = end + 10  # a count and a type follow the word
            quantized, height, width = _MATRIX.unpack_from(data, place + 8 * max(pruned, 0))
            if quantized or pruned >= 0 or height != count + self.buckets or self.longest > 100:
                raise ValueError
            self.matrix = np.ndarray((height, width), "<f4", data, place + _MATRIX.size)
        except (struct.error, TypeError, ValueError):
            raise InputError(
                f"{path}: a fastText model that is quantized or cut short; use its .vec"
            ) from None

    def entry(self, row: int) -> tuple[bytes, np.ndarray]:
        return self.words[row], self.vector(self.words[row].decode(errors="replace"), [row])

    def vector(self, word: str, own_rows: Iterable[int] = ()) -> np.ndarray:
        """An unknown word has no row of its own, only its n-grams."""
        rows = list(own_rows)
        marked = f"<{word}>"
        for size in range(max(self.shortest, 1), self.longest + 1 if self.buckets > 0 else 0):
            grams = (marked[start : start + size] for start in range(len(marked) - size + 1))
            rows += [len(self.words) + _hash(gram) % self.buckets for gram in grams if gram not in ("<", ">")]
        return self.matrix[rows].sum(axis=0, dtype=np.float64) / max(len(rows), 1)


def _hash(gram: str) -> int:
    """FNV-1a, over signed bytes as fastText has it."""
    value = 2166136261
    for byte in memoryview(gram.encode()).cast("b"):
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value
