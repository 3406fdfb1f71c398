"""Cutting text that has no full stops: transcripts of speech, and Thai."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from optsum.text.languages import SEGMENTED
from optsum.text.lines import is_closed
from optsum.text.tokens import segmenter

LONGEST_UNMARKED = 40  # words without any punctuation
LONGEST_HALF_MARKED = 100  # words with either commas or a closing stop
SHORTEST_PIECE, LONGEST_PIECE = 6, 15  # words
_COMMAS = re.compile("[,;:，、；،] ?")
# How readily an English clause starts with each word.
_OPENERS = {
    word: rank
    for rank, words in enumerate(
        [
            "that which who where how why to for with in on at or",
            "i we you he she they it there this",
            "and if when while after before",
            "so but because then now first next finally okay well however",
        ],
        1,
    )
    for word in words.split()
}
_LEANS_FORWARD = frozenset(["a", "an", "the", "of", "my", "our", "your", "their"])
# Thai puts a space between sentences, but also around names and before connectives.
_THAI_SENTENCE = re.compile(
    r".{30,}?(?<=[ก-ฮะ-ู็-์]) +(?=[ก-ฮเ-ไ][ก-์]{14})(?!และ|หรือ|ซึ่ง|ที่|โดย|เพื่อ|ของ|จาก|กับ|ว่า|เป็น|คือ|ได้|จะ)|.+"
)


def pieces(sentence: str, language: str) -> list[str]:
    """The sentence alone, or its pieces if it is really a run of unmarked sentences."""
    if language == "th":
        return list(map(str.strip, _THAI_SENTENCE.findall(sentence)))
    if len(sentence) <= 2 * LONGEST_UNMARKED:
        return [sentence]
    closed = is_closed(sentence)
    if closed and (language in SEGMENTED or sentence.count(" ") < LONGEST_HALF_MARKED):
        return [sentence]
    marks = closed + bool(_COMMAS.search(sentence))
    words = list(segmenter(language)(sentence)) if language in SEGMENTED else re.findall(r"\S+\s*", sentence)
    if marks == 2 or len(words) <= (LONGEST_HALF_MARKED if marks else LONGEST_UNMARKED):
        return [sentence]
    offsets = [0, *accumulate(map(len, words))]
    cuts = [0, *(offsets[at] for at in _cuts([word.strip().lower() for word in words])), len(sentence)]
    return list(filter(None, (sentence[start:end].strip() for start, end in pairwise(cuts))))


def _cuts(words: list[str]) -> Iterator[int]:
    def fitness(at: int) -> tuple[bool, bool, int, int]:
        before = words[at - 1]
        complete = before not in _LEANS_FORWARD and (before not in _OPENERS or before == "it")
        return bool(_COMMAS.match(before[-1:])), complete, _OPENERS.get(words[at], 0), at

    start = 0
    while len(words) - start > LONGEST_PIECE:
        last = min(start + LONGEST_PIECE, len(words) - SHORTEST_PIECE)
        start = max(range(start + SHORTEST_PIECE, last + 1), key=fitness)
        yield start
