"""Turning a whole batch of texts into token numbers at once.

The kernel only finds the distinct words. What a word is, and its token, is up to `optsum.text.tokens`.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from optsum.text.tokens import ASCII_FOLD, Tokenizer, words

_SPACE, _NEWLINE = b" \n"
_SCATTER = 0x5851F42D4C957F2D
# Bytes past ASCII come only from text that is already cut into words, so they stay.
_FOLD = np.frombuffer(ASCII_FOLD[:128] + bytes(range(128, 256)), np.uint8)


class Numbered(NamedTuple):
    tokens: np.ndarray  # equal tokens have equal numbers, from 1
    sentence_starts: np.ndarray  # into tokens, with the end as a last entry
    text_starts: np.ndarray  # into sentence_starts, likewise


def cut_into_words(texts: list[str], language: str, characters: bool) -> list[str]:
    """The texts as `number_tokens` takes them."""
    return [
        text
        if text.isascii()
        else "\n".join([" ".join(words(line, language, characters)) for line in text.split("\n")])
        for text in texts
    ]


def number_tokens(texts: list[str], tokenizer: Tokenizer) -> Numbered:
    """Each text has one sentence a line, and is ASCII or else holds only words and white space."""
    encoded = [text.encode() for text in texts]
    data = np.frombuffer(b"\n".join([*encoded, b""]), np.uint8)
    text_ends = np.cumsum(np.fromiter(map(len, encoded), np.int64, len(texts)) + 1)
    # There are under 200 words of one byte, and any other takes three with its space.
    table_bits = (len(data) // 3 + 200).bit_length()
    found, sentence_starts, text_starts, spellings = _number_words(data, text_ends, _FOLD, table_bits)
    stems = map(tokenizer.__getitem__, spellings.tobytes().decode().split(" ")[:-1])
    numbers = {"": 0}  # a stop word
    tokens = np.array([numbers.setdefault(stem, len(numbers)) for stem in stems], np.int32)[found]
    if tokenizer.stopwords:
        kept = np.flatnonzero(tokens)
        tokens, sentence_starts = tokens[kept], kept.searchsorted(sentence_starts)
    return Numbered(tokens, sentence_starts, text_starts)


@njit(cache=True)
def _number_words(data: np.ndarray, text_ends: np.ndarray, fold: np.ndarray, bits: int) -> tuple:
    """Each word's number, where sentences and texts start, and the distinct words, a space after each."""
    most = len(data) // 2 + 2
    found, spellings = np.empty(most, np.int32), np.empty(len(data) + 1, np.uint8)
    sentence_starts, text_starts = np.empty(most, np.int64), np.empty(len(text_ends) + 1, np.int64)
    # An open hash table from a word's key to its number. A word of up to seven bytes is its own key.
    slots, keys, places = np.zeros(1 << bits, np.int32), np.empty(most, np.int64), np.empty(most, np.int64)
    count = distinct = sentences = at = used = 0
    sentence_starts[0] = text_starts[0] = 0
    for text in range(len(text_ends)):
        while at < text_ends[text]:
            key = size = 0
            while fold[data[np.uint64(at + size)]] != _SPACE:  # unsigned: no test for a negative index
                byte = fold[data[np.uint64(at + size)]]
                spellings[np.uint64(used + size)] = byte
                key = key * 257 + byte
                size += 1
            if size:
                spellings[used + size] = _SPACE
                key |= (size > 7) << 62
                slot = ((key * _SCATTER) >> (64 - bits)) & (len(slots) - 1)
                while slots[slot]:
                    word, same = slots[slot], 0
                    if keys[word] == key:
                        if size <= 7:
                            break
                        while same <= size and spellings[places[word] + same] == spellings[used + same]:
                            same += 1
                        if same > size:
                            break
                    slot = (slot + 1) & (len(slots) - 1)
                if not slots[slot]:
                    distinct += 1
                    slots[slot], keys[distinct], places[distinct] = distinct, key, used
                    used += size + 1
                found[count] = slots[slot] - 1
                count += 1
            at += size + 1
            if data[at - 1] == _NEWLINE and count > sentence_starts[sentences]:
                sentences += 1
                sentence_starts[sentences] = count
        text_starts[text + 1] = sentences
    return found[:count], sentence_starts[: sentences + 1], text_starts, spellings[:used]
