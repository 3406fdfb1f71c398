"""One sentence with its translation: words, word links and ready phrases."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from optsum.errors import InputError
from optsum.text.languages import CJK

UNSPACED = f"{CJK}\u3000-\u303f\uff00-\uff65"  # characters that take no space beside them
_NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")
_LINK = re.compile(r"(\d{1,9})[-p?](\d{1,9})")  # `p` and `?` mark possible links
TRACE = re.compile(r"\|(\d{1,9})-(\d{1,9})(?:,[^|]*)?\|")
_MOSES_ESCAPE = re.compile(r"&(amp|lt|gt|apos|quot|#124|#91|#93);")

Link = tuple[int, int]


class Block(NamedTuple):
    """A phrase pair: target[first:last] translates source[start:end]."""

    first: int
    last: int
    start: int
    end: int


class Aligned(NamedTuple):
    source: tuple[str, ...]
    target: tuple[str, ...]
    links: tuple[Link, ...] | None = None  # (source word, target word)
    blocks: tuple[Block, ...] | None = None  # a ready segmentation, in target order


def join_words(words: Iterable[str]) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join(words))


def _words(text: Any) -> tuple[str, ...]:
    if not isinstance(text, str):
        raise InputError(f"expected a sentence, not {text!r:.40}")
    text = _MOSES_ESCAPE.sub(lambda escape: html.unescape(escape[0]), text)
    # Aligners split at ASCII white space alone, so a no-break space is part of a word.
    return tuple(re.findall(r"[^ \t\r\n]+", unicodedata.normalize("NFC", text)))


def parse_pair(source: str, target: Any, links: Any = None) -> Aligned:
    """`target` is words, a Moses trace or a list of phrases. Links stay numbered as they were given."""
    words = _words(source)
    if isinstance(target, list):
        return _segmented(words, _listed_phrases(target))
    if isinstance(target, str) and TRACE.search(target):
        *parts, rest = TRACE.split(target)
        if rest.strip():
            raise InputError(f"'{rest.strip():.40}' has no source span |i-j| after it")
        return _segmented(words, zip(parts[::3], map(int, parts[1::3]), map(int, parts[2::3])))
    return Aligned(words, _words(target), None if links is None else _links(links))


def _is_index_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and [type(index) for index in value] == [int, int]


def _links(given: Any) -> tuple[Link, ...]:
    links = []
    for link in given.split() if isinstance(given, str) else given if isinstance(given, list) else [given]:
        match = _LINK.fullmatch(link) if isinstance(link, str) else None
        if not (match or _is_index_pair(link)):
            raise InputError(f"expected links such as 0-0 1-2, not {link!r:.40}")
        source, target = map(int, match.groups() if match else link)
        links.append((source, target))
    return tuple(links)


def _listed_phrases(phrases: list[Any]) -> Iterable[tuple[str, int, int]]:
    for phrase in phrases:
        if not (isinstance(phrase, dict) and _is_index_pair(phrase.get("span"))):
            raise InputError(f'expected a phrase such as {{"target": "...", "span": [0, 1]}}: {phrase!r:.40}')
        yield phrase.get("target", ""), *phrase["span"]


def _segmented(source: tuple[str, ...], phrases: Iterable[tuple[str, int, int]]) -> Aligned:
    target: list[str] = []
    blocks, used = [], set[int]()
    for text, first, last in phrases:
        if not 0 <= first <= last < len(source):
            raise InputError(f"the span {first}-{last} is not among the {len(source)} source words, from 0")
        if not used.isdisjoint(span := range(first, last + 1)):
            raise InputError(f"the span {first}-{last} overlaps another")
        used.update(span)
        if words := _words(text):
            blocks.append(Block(len(target), len(target) + len(words), first, last + 1))
            target += words
    return Aligned(source, tuple(target), blocks=tuple(blocks))


def from_zero(pairs: Sequence[Aligned], places: Sequence[str], base: int | None) -> tuple[Aligned, ...]:
    """The pairs with checked links that count from 0. A 0 or a last position tells how they came."""
    linked = [(pair, place) for pair, place in zip(pairs, places) if pair.links]
    if base is None and linked:
        zeros = sum(any(0 in link for link in pair.links or ()) for pair, _ in linked)
        ends = sum(any(i == len(p.source) or j == len(p.target) for i, j in p.links or ()) for p, _ in linked)
        if not zeros and not ends and all(_stray(pair, 0) is None for pair, _ in linked):
            raise InputError(f"{linked[0][1]}: the links could count from 0 or 1; give --alignment-base")
        base = int(ends > zeros)
    shift = base or 0
    for pair, place in linked:
        if stray := _stray(pair, shift):
            raise InputError(
                f"{place}: the link {stray[0]}-{stray[1]} is out of range for {len(pair.source)} source and "
                f"{len(pair.target)} target words, counted from {shift}; words are separated by spaces, "
                "and the source comes first"
            )
    return tuple(
        pair._replace(links=tuple((i - shift, j - shift) for i, j in pair.links)) if pair.links else pair
        for pair in pairs
    )


def _stray(pair: Aligned, base: int) -> Link | None:
    sources, targets = (range(base, len(words) + base) for words in (pair.source, pair.target))
    return next(((i, j) for i, j in pair.links or () if i not in sources or j not in targets), None)
