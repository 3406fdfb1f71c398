"""Splitting text into sentences: sentencex, with line breaks and its known slips dealt with."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import sentencex

from optsum.text.languages import SEGMENTED, detect_language
from optsum.text.lines import CLOSERS, unwrap
from optsum.text.settings import TextSettings

LONG_SENTENCE = 300  # characters; a third of that in Chinese and Japanese
_QUOTES = re.compile("[\"“”„«»‘()\\[\\]「」『』（）]|(?<!\\w)['’]|['’](?!\\w)|`")
_ITEM_NUMBER = re.compile(r"\d{1,3} ?[.)]\s*")
_HAS_WORD = re.compile(r"[^\W_]")
_AFTER_QUOTATION = ("と", "って", "など", "の", "を", "が", "、")  # 「…。」と言った is one sentence


def split_sentences(text: str, settings: TextSettings | None = None) -> list[str]:
    """The sentences of a text, with accents composed and no white space at their ends."""
    settings = settings or TextSettings()
    if not text.isascii():
        # JSON can carry half a surrogate pair, which sentencex cannot take.
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode().replace("\ufeff", ""))
    if settings.split == "lines":
        return list(filter(None, map(str.strip, text.splitlines())))
    language = settings.language or detect_language(text)
    return [sentence for line in unwrap(text) for sentence in _mend(_split_line(line, language))]


def _split_line(line: str, language: str) -> Iterator[str]:
    longest = LONG_SENTENCE // 3 if language in SEGMENTED else LONG_SENTENCE
    # sentencex waits for a capital after ? and !, which never comes in lower-case text.
    masked = re.sub(r"[?!](?= \w)", ".", line) if line.islower() and language not in SEGMENTED else line
    for piece in _cut(line, masked, language):
        if len(piece) > longest:
            # sentencex never splits a quotation, so one stray mark can swallow a page.
            yield from _cut(piece, _QUOTES.sub(" ", piece), language)
        else:
            yield piece


def _cut(text: str, masked: str, language: str) -> Iterator[str]:
    """Cut `text` where sentencex cuts `masked`, which has the same length."""
    # Its time is quadratic on text without spaces, so it sees a window at a time.
    # The last cut in a window lacks context, and is left to the next.
    start, usual = 0, 1_000 if language in SEGMENTED else 20_000
    window = usual
    while start < len(text):
        position = first = start
        pieces = sentencex.segment(language, masked[start : start + window])
        last_window = start + window >= len(text)
        for piece in filter(None, map(str.strip, pieces[: -1 if last_window else -2])):
            end = position = masked.index(piece, position) + len(piece)
            while end < len(text) and text[end] in CLOSERS:
                end += 1
            yield text[start:end]
            start = end
        if last_window:
            yield text[start:]
            return
        window = usual if start > first else 2 * window


def _mend(pieces: Iterable[str]) -> list[str]:
    """Join item numbers to what follows, and bare punctuation or a quotation's verb to what precedes."""
    groups: list[list[str]] = []
    numbered, last = False, ""
    for piece in pieces:
        quoted = last[-1:] in ("」", "』") and piece.startswith(_AFTER_QUOTATION)
        if groups and (numbered or quoted or not (piece[1:2].isalnum() or _HAS_WORD.search(piece))):
            groups[-1].append(piece)
        else:
            groups.append([piece])
        numbered, last = len(piece) < 8 and bool(_ITEM_NUMBER.fullmatch(piece.lstrip())), piece
    return list(map(str.strip, map("".join, groups)))
