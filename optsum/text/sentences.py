"""Splitting text into sentences: sentencex, with line breaks and its known slips dealt with."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import sentencex

from optsum.text import boundaries, unpunctuated
from optsum.text.boundaries import LONG_SENTENCE
from optsum.text.detection import detect_language
from optsum.text.languages import SEGMENTED
from optsum.text.lines import CLOSERS, unwrap
from optsum.text.settings import TextSettings

_QUOTES = re.compile("[\"“”„«»‘()\\[\\]「」『』（）]|(?<!\\w)['’]|['’](?!\\w)|`")
_ITEM_NUMBER = re.compile(r"\d{1,3} ?[.)]\s*")
_HAS_WORD = re.compile(r"[^\W_]")
_EMOJI = re.compile(
    r"(?:\s*(?:[\u2600-\u27bf\u2b50\U0001f000-\U0001faff][\u200d\ufe0f]*|[:;]-?[()DP](?!\w)))+"
)


def split_sentences(text: str, settings: TextSettings | None = None) -> list[str]:
    """The sentences of a text, with accents composed and no white space at their ends."""
    settings = settings or TextSettings()
    if not text.isascii():
        # JSON can carry half a surrogate pair, which sentencex cannot take.
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode().replace("\ufeff", ""))
    if settings.split == "lines":
        return list(filter(None, map(str.strip, text.splitlines())))
    language = settings.language or detect_language(text)
    return [
        piece
        for line in unwrap(text, language)
        for sentence in _mend(_split_line(line, language), language)
        for piece in unpunctuated.pieces(sentence, language)
    ]


def _split_line(line: str, language: str) -> Iterator[str]:
    longest = LONG_SENTENCE // 3 if language in SEGMENTED else LONG_SENTENCE
    for piece in _cut(line, boundaries.masked(line, language), language):
        if len(piece) > longest:
            # sentencex never splits a quotation, so one stray mark can swallow a page.
            yield from _cut(piece, boundaries.masked(_QUOTES.sub(" ", piece), language), language)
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
            end = position = masked.index(piece, position) + len(piece.removesuffix(" “"))
            while end < len(text) and text[end] in CLOSERS:
                end += 1
            yield text[start:end]
            start = end
        if last_window:
            yield text[start:]
            return
        window = usual if start > first else 2 * window


def _mend(pieces: Iterable[str], language: str) -> list[str]:
    """Undo false cuts. Item numbers go with what follows; emoji and bare punctuation with what precedes."""
    groups: list[list[str]] = []
    last = ""
    for piece in pieces:
        if last and piece.lstrip().startswith("” "):
            before, mark, piece = piece.partition("”")
            groups[-1].append(before + mark)
        emoji = _EMOJI.match(piece) if last and not piece[1:2].isalpha() else None
        if emoji and not _EMOJI.match(groups[-1][0]):  # else they serve as bullets
            groups[-1].append(emoji[0])
            piece = piece[emoji.end() :]
        if not (bare := piece.strip()):
            continue
        if last and (
            not (bare[0].isalnum() or _HAS_WORD.search(bare))
            or (len(last) < 6 and _ITEM_NUMBER.fullmatch(last))
            or boundaries.continues(last, bare, language)
        ):
            groups[-1].append(piece)
        else:
            groups.append([piece])
        last = bare
    return list(map(str.strip, map("".join, groups)))
