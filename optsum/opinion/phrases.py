"""What lexicons and aspects share: lists of phrases, and the cells of their files."""

import hashlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Phrases(Generic[T]):
    """A value for each phrase, whose tokens are joined by spaces."""

    def __init__(self, values: Mapping[str, T]) -> None:
        self.values = values
        self._longest: dict[str, int] = {}
        for first, *rest in (phrase.split() for phrase in values if " " in phrase):
            self._longest[first] = max(self._longest.get(first, 0), 1 + len(rest))

    def find(self, tokens: Sequence[str], stems: Sequence[str] = ()) -> Iterator[tuple[int, int, T]]:
        """Place, length and value of each longest match, none overlapping. A stem stands in for its word."""
        end = 0  # of the last match
        for place, token in enumerate(tokens):
            if place < end:
                continue
            size, value = 1, self.values.get(token)
            if value is None and stems:
                value = self.values.get(stems[place])
            if token in self._longest:
                for length in range(2, min(self._longest[token], len(tokens) - place) + 1):
                    if (longer := self.values.get(" ".join(tokens[place : place + length]))) is not None:
                        size, value = length, longer
            if value is not None:
                yield place, size, value
                end = place + size


def number(cell: str) -> float | None:
    """With a decimal point or comma; None if the cell is no finite number."""
    try:
        value = float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def column_named(header: Sequence[str], *names: str) -> int | None:
    """The place of the first of `names` that `header` has, whatever its case and punctuation."""
    cells = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    return next((cells.index(name) for name in names if name in cells), None)


def digest(content: Any) -> str:
    return "#" + hashlib.sha256(ascii(content).encode()).hexdigest()[:8]
