"""Texts that mark their own references or sentences, as the raw files of public data sets do."""

import re
from typing import NamedTuple

_AT_MARK = re.compile(r"^[ \t]*@(highlight|subject|summary|abstract|ann\d+)[ \t]*$", re.MULTILINE)
_INLINE_HIGHLIGHT = re.compile(r"(?<!\S)@(highlight)(?!\S)")
_SECTION = re.compile(r"\[(?:SN|XSUM)\]([A-Z-]+)\[(?:SN|XSUM)\]")
_SENTENCE_MARK = re.compile(r"\[CLS\] ?\[SEP\]|\[SEP\] ?\[CLS\]")


class Marked(NamedTuple):
    text: str
    references: tuple[str, ...] = ()


def unmarked(text: str) -> Marked:
    """The source alone, and the references that were marked in it.

    >>> unmarked("The port closed.\\n@highlight\\nPort shut")
    Marked(text='The port closed.', references=('Port shut',))
    """
    if "[SEP]" in text and _SENTENCE_MARK.search(text):
        parts = _SENTENCE_MARK.split(text.strip().removeprefix("[CLS]").removesuffix("[SEP]"))
        text = "\n\n".join(filter(None, map(str.strip, parts)))
    if "]RESTBODY[" in text:
        _, *parts = _SECTION.split(text)
        sections = dict(zip(parts[::2], map(str.strip, parts[1::2])))
        if "RESTBODY" in sections:
            first = sections.get("FIRST-SENTENCE") or sections.get("INTRODUCTION")
            return Marked(sections["RESTBODY"], (first,) if first else ())
    if "@" not in text:
        return Marked(text)
    source, *parts = _AT_MARK.split(text)
    if not parts and text.count("@highlight") > 1:  # a story on one line
        source, *parts = _INLINE_HIGHLIGHT.split(text)
    by_mark: dict[str, list[str]] = {}  # all highlights together are one reference
    for mark, part in zip(parts[::2], parts[1::2]):
        by_mark.setdefault(mark, []).extend(filter(None, map(str.strip, part.split("\n"))))
    references = tuple("\n".join(lines) for lines in by_mark.values() if lines)
    return Marked(source.strip() if parts else text, references)
