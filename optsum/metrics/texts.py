"""Summaries and references as lines of text, and their truncation as in ROUGE-1.5.5."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from optsum.errors import InputError
from optsum.text.languages import SEGMENTED
from optsum.text.tokens import words

Text = str | Sequence[str]  # a list of sentences, or a string with one a line or in <t> tags


class Case(NamedTuple):
    """A summary to score, one sentence a line, with what it is scored against."""

    summary: str
    references: tuple[str, ...]
    source: tuple[str, ...] = ()  # sentences or documents


def as_lines(text: Text) -> str:
    """The text with one sentence a line."""
    if isinstance(text, str):
        if "<" in text and ("<t>" in text or "</t>" in text):
            return re.sub("</?t>", "\n", " ".join(text.split()))
        return text.replace("\r", "\n")
    if not isinstance(text, list | tuple) or not all(isinstance(sentence, str) for sentence in text):
        raise InputError(f"a text must be a string or a list of sentences, not {text!r:.60}")
    return "\n".join([as_lines(sentence.replace("\r", " ").replace("\n", " ")) for sentence in text])


def paired(summaries: Iterable[Text], references: Iterable[str | Sequence[Text]]) -> Iterator[list[str]]:
    """For each summary, its lines and then those of each of its references."""
    if isinstance(summaries, str) or isinstance(references, str):
        raise InputError("a batch is a list of summaries and a list of their references, not a string")
    for number, (summary, given) in enumerate(zip_longest(summaries, references, fillvalue=...), 1):
        if summary is ... or given is ...:
            raise InputError(f"the numbers of summaries and references differ: one list ends at {number - 1}")
        if isinstance(given, str):
            yield [as_lines(summary), as_lines(given)]
        elif isinstance(given, list | tuple) and given:
            yield [as_lines(summary), *map(as_lines, given)]
        else:
            raise InputError(f"summary {number} needs a reference or a list of them, not {given!r:.60}")


def sentences_of(text: Text) -> list[str]:
    """The text's sentences, without empty ones."""
    return list(filter(None, map(str.strip, as_lines(text).split("\n"))))


def first_words(text: str, limit: int, language: str) -> str:
    """The first words of a text, counted as `length` counts them."""
    kept = []
    for sentence in sentences_of(text):
        found = words(sentence, language) if language in SEGMENTED else sentence.split()
        kept.append(" ".join(found[:limit]))
        if (limit := limit - len(found)) <= 0:
            break
    return "\n".join(kept)


def first_bytes(text: str, limit: int, *, add_up: bool = True) -> str:
    """The first bytes of a text, not counting the breaks between sentences.

    For the sentences of ROUGE-L and W the official script does not add up the lengths:
    it stops only at a sentence that reaches the limit alone.
    """
    kept = []
    for sentence in sentences_of(text):
        data = sentence.encode(errors="replace")
        kept.append(data[:limit].decode(errors="ignore"))
        if len(data) >= limit:
            break
        if add_up:
            limit -= len(data)
    return "\n".join(kept)
