"""From printed lines to paragraphs, without headers, footers, page numbers, stamps and footnotes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from optsum.text.lines import is_closed, rejoined

_PAGE_NUMBER = re.compile(
    r"\W*(?:page\s*|p\. ?)?(?:\d{1,4}|[ivx]{1,6})(?:\s*(?:of|/)\s*\d+)?\W*", re.IGNORECASE
)
_NOTE_MARK = re.compile(r"[\d*∗†‡§¹²³]")
_BULLET = re.compile(r"[•◦▪●■\uf0a7\uf0b7]\s*")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_EDGE_ROWS = 3  # the most that a header or footer has
_SMALLER = 0.93  # of a size of type
_SET_OFF = 1.3  # times the usual distance between lines
_SHORT = 0.75  # of a full line


class Line(NamedTuple):
    text: str
    size: float  # of its type
    height: float  # of its baseline on the page
    angle: int  # 0 for level text, in 24ths of a turn


class _Body(NamedTuple):
    """The measures of the main text."""

    size: float
    pitch: float  # the distance between lines, in sizes of type
    length: float  # of a full line, in characters


def running_text(pages: list[list[Line]]) -> str:
    """The paragraphs of the pages, each on one line, joined across columns and pages."""
    pages = [_level(lines) for lines in pages if lines]
    if not pages:
        return ""
    body = _measure(pages)
    bare = [_without_calls(_without_notes(own, body), own) for own in _without_furniture(pages, body)]
    text = "\n\n".join(rejoined(list(_paragraphs(bare, body))))
    return unicodedata.normalize(
        "NFC", _LIGATURE.sub(lambda own: unicodedata.normalize("NFKC", own[0]), text)
    )


def _commonest(lines: Iterable[Line], measure: Callable[[Line], float]) -> float:
    characters: Counter[float] = Counter()
    for line in lines:
        characters[measure(line)] += len(line.text)
    return characters.most_common(1)[0][0]


def _level(lines: list[Line]) -> list[Line]:
    """Watermarks and stamps in the margin run at another angle than the text."""
    angle = _commonest(lines, lambda line: line.angle)
    return [line for line in lines if line.angle == angle]


def _measure(pages: list[list[Line]]) -> _Body:
    lines = [line for page in pages for line in page]
    size = _commonest(lines, lambda line: round(line.size, 1)) or 1.0
    steps = ((above.height - below.height) / size for page in pages for above, below in pairwise(page))
    pitches = Counter(round(step, 1) for step in steps if 0.8 < step < 3)
    pitch = max(sorted(pitches), key=pitches.__getitem__, default=1.2)
    return _Body(size, pitch, _full_length(lines))


def _full_length(lines: list[Line]) -> float:
    """The median, over the longer half of the lines."""
    lengths = sorted(len(line.text) for line in lines)
    return median(lengths[len(lengths) // 2 :])


def _edges(lines: list[Line], body: _Body) -> Iterator[Line]:
    """The rows at the top and bottom that white space sets off; failing that, a short outermost one."""
    downwards = sorted(lines, key=lambda line: -line.height)
    for inwards in (downwards, downwards[::-1]):
        rows, end = 0, 0
        for count, (outer, inner) in enumerate(pairwise(inwards), 1):
            step = abs(outer.height - inner.height) / body.size
            end = count if step > _SET_OFF * body.pitch else end
            if (rows := rows + (step > 0.5)) == _EDGE_ROWS:
                break
        yield from inwards[: end or int(len(inwards[0].text) < _SHORT * body.length or len(lines) == 1)]


def _without_furniture(pages: list[list[Line]], body: _Body) -> list[list[Line]]:
    """Furniture is at an edge, and is a page number or stands in the same place on other pages."""

    def pattern(line: Line) -> tuple[str, int]:
        is_prose = is_closed(line.text) and line.size > _SMALLER * body.size
        return line.text if is_prose else re.sub(r"\d+", "0", line.text), round(line.height / body.size)

    edges = [set(_edges(lines, body)) for lines in pages]
    seen = Counter(own for lines in edges for own in set(map(pattern, lines)))
    kept = []
    for lines, edge in zip(pages, edges):
        furniture = {
            line
            for line in edge
            if seen[pattern(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text) or _is_small_print(line, body)
        }
        kept.append([line for line in lines if line not in furniture])
    return kept if any(kept) else pages


def _is_small_print(line: Line, body: _Body) -> bool:
    """Such as a running head that changes from page to page, or that of a single page."""
    return line.size < _SMALLER * body.size and not is_closed(line.text) and not _NOTE_MARK.match(line.text)


def _without_notes(lines: list[Line], body: _Body) -> list[Line]:
    """Footnotes are the small type, from a mark on, that ends a column."""
    kept: list[Line] = []
    note: int | None = None  # where in `kept` one may have begun
    for line in lines:
        small = line.size < _SMALLER * body.size
        if note is not None and not small:
            if line.height > kept[note].height:  # the next column
                del kept[note:]
            note = None
        if small and note is None and kept and kept[-1].height > line.height and _NOTE_MARK.match(line.text):
            note = len(kept) if any(own.size >= _SMALLER * body.size for own in kept) else None
        kept.append(line)
    return kept[:note]


def _without_calls(kept: list[Line], page: list[Line]) -> list[Line]:
    """Without the numbers that called the page's footnotes, as in "the port,3 which"."""
    if len(kept) == len(page):
        return kept
    marks = {
        mark[0] for line in set(page) - set(kept) if (mark := re.match(r"\d{1,2}(?= ?[^\W\d])", line.text))
    }
    call = re.compile(rf"(?<=[a-z)”][,.;:])(?:{'|'.join(marks)})(?= |$)")
    return [line._replace(text=call.sub("", line.text)) for line in kept]


def _paragraphs(pages: list[list[Line]], body: _Body) -> Iterator[list[str]]:
    paragraph: list[str] = []
    above = None
    for lines in filter(None, pages):
        full = min(body.length, _full_length(lines)) if len(lines) > 10 else body.length
        for line in lines:
            if above and paragraph and _begins_paragraph(line, above, body.pitch, full):
                yield paragraph
                paragraph = []
            bullet = _BULLET.match(line.text)
            if text := line.text[bullet.end() if bullet else 0 :]:
                paragraph.append(text)
            above = line
    if paragraph:
        yield paragraph


def _begins_paragraph(line: Line, above: Line, pitch: float, full: float) -> bool:
    smaller, larger = sorted((line.size, above.size))
    if _BULLET.match(line.text) or smaller < 0.8 * larger:
        return True
    if line.text[0].islower() or above.text.endswith(("-", ",")):
        return False
    spaced = above.height - line.height > _SET_OFF * pitch * larger
    had_room = len(above.text) + len(line.text.partition(" ")[0]) < _SHORT * full
    return spaced or had_room or smaller < _SMALLER * larger
