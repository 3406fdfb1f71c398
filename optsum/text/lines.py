"""Telling the line breaks of hard-wrapped prose from those that end a title, a remark or a list item."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from optsum.text.languages import CJK

CLOSERS = "\"'”’»)]」』）】"
_STOP = f"[.!?…。！？।؟][{re.escape(CLOSERS)}]*"
_ENDS_SENTENCE = re.compile(f"{_STOP}$")
_HOLDS_SENTENCE_END = re.compile(rf"{_STOP}\s|[。！？]")
_BULLET = re.compile(r"(?:[*+•]|#+)\s|[・●■]")
_HYPHEN = re.compile(r"\w-")
_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff01-\uff60]")
NARROWEST, WIDEST = 30, 200  # columns at which text is believed to be wrapped


def unwrap(text: str) -> Iterator[str]:
    """The stretches of text that no sentence crosses, each as one line."""
    for filled, group in groupby(map(str.strip, text.splitlines()), bool):
        if filled:
            lines = list(group)
            parts = [lines[0]]
            for (line, following), soft in zip(pairwise(lines), _soft_breaks(lines)):
                unspaced = _WIDE.match(line[-1]) or _WIDE.match(following) or _HYPHEN.fullmatch(line[-2:])
                parts += ["\n" if not soft else "" if unspaced else " ", following]
            yield from "".join(parts).split("\n")


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _soft_breaks(lines: list[str]) -> list[bool]:
    """For each break in a paragraph, whether it is there only because the line was full."""
    if len(lines) == 1:
        return []
    closed = [bool(_ENDS_SENTENCE.search(line[-8:])) for line in lines]
    # A long address overflows the margin, so a line of one word says nothing about the width.
    width = max((_columns(line) for line in lines if " " in line or _WIDE.search(line)), default=0)
    ends_inside = sum(bool(_HOLDS_SENTENCE_END.search(line[:-1])) for line in lines)
    punctuated = any(closed) or 3 * ends_inside > len(lines)
    if lines[0][0].islower():
        prose = punctuated and (ends_inside > 0 or width >= 2 * NARROWEST)
    else:
        prose = punctuated or any(line[0].islower() for line in lines)
    if width > WIDEST or not prose:
        return [False] * (len(lines) - 1)
    sentence_case = closed[-1] and lines[0][0].isupper()
    # A dash may start a line of prose by chance, but not many lines.
    dashed = sum(line.startswith("- ") for line in lines) > max(1, len(lines) / 4)
    soft = [
        _runs_on(line, following, width, sentence_case) and not (dashed and following.startswith("- "))
        for line, following in pairwise(lines)
    ]
    # Among remarks, one a line, the longest look full by chance; in wrapped prose most open lines are.
    evidence = [runs_on for runs_on, ended in zip(soft, closed) if not ended]
    # And it goes on without a capital somewhere, or else no line after a title is short.
    goes_on = any(s and not c and not line[0].isupper() for s, c, line in zip(soft, closed, lines[1:]))
    if 2 * sum(evidence) < len(evidence) or not (goes_on or all(soft[1:])):
        return [False] * len(soft)
    soft[0] = soft[0] and not _is_title(lines[0], lines[1])
    return soft


def _runs_on(line: str, following: str, width: int, sentence_case: bool) -> bool:
    if _BULLET.match(following) or line.startswith(("# ", "##")):
        return False
    next_word = following[:2] if _WIDE.match(following) else following.split(maxsplit=1)[0]
    needed = _columns(line) + 1 + _columns(next_word)
    if sentence_case and following[0].islower():
        return needed > 0.6 * width
    return width >= NARROWEST and needed > 0.92 * width


def _is_title(line: str, following: str) -> bool:
    """Whether a first line is capitalised as a heading and the next as prose."""
    heading = line[-1].isalnum() and all(word[0].isupper() for word in line.split() if len(word) > 4)
    return heading and line.split()[-1][0].isupper() and following[0].isupper() and not following.isupper()
