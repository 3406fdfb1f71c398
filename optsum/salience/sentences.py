"""What the model knows of each sentence: where it stands, how central it is, and how it meets a query."""

from typing import NamedTuple

import numpy as np

from optsum.text.document import Document
from optsum.text.relevance import query_matches
from optsum.text.standalone import DEBRIS, standing

_NEARBY, _PASSAGE = 3.0, 15.0  # sentences of talk over which a match spreads
_PROSE_SCALE = 0.3  # prose takes fewer sentences to say a thing


class Positions(NamedTuple):
    before: np.ndarray  # how many sentences precede each in its document
    share: np.ndarray  # the same as a share of the document


class Relevance(NamedTuple):
    """How well each sentence, its neighbours and its passage match a query. The best of each is 1."""

    own: np.ndarray
    nearby: np.ndarray
    passage: np.ndarray
    by_named_speaker: np.ndarray


def positions(document: Document) -> Positions:
    """Headings and captions do not count, so that a document starts with its first real sentence."""
    sources, counted = document.sources, standing(document).grades != DEBRIS
    totals = np.bincount(sources, counted)
    before = counted.cumsum() - counted - (totals.cumsum() - totals)[sources]
    return Positions(before + ~counted, before / np.maximum(totals, 1)[sources])


def likeness(holders: np.ndarray, words: np.ndarray, attention: np.ndarray) -> np.ndarray:
    """How much each sentence shares with the others, which count by their `attention`. The best is 1.

    `holders` and `words` give the sentence and the number of each occurrence of a content word.
    """
    size, shares = len(attention), attention[holders]
    idf = np.log1p(size / np.bincount(words)[words])
    elsewhere = np.maximum(np.bincount(words, shares)[words] - shares, 0)
    sums = np.bincount(holders, idf * np.sqrt(elsewhere), size) / np.sqrt(
        np.bincount(holders, None, size) + 4
    )
    return sums / (sums.max() or 1)


def relevance(document: Document, query: str) -> Relevance | None:
    """None if the text has no word of the query."""
    holds, idf = query_matches(document, query)
    if not len(idf):
        return None
    speech = standing(document)

    def around(width: float) -> np.ndarray:
        width *= 1.0 if speech.is_dialogue else _PROSE_SCALE
        reach = int(4 * width)
        bell = np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2)
        mentions = np.array([np.convolve(row, bell)[reach:-reach] for row in holds])
        return idf @ (mentions / (mentions + 1))  # several of the words count for more than one many times

    own, nearby, passage = (
        (fit / fit.max()) ** 2 for fit in (idf @ holds, around(_NEARBY), around(_PASSAGE))
    )
    named = speech.named_in(query)
    return Relevance(own, nearby, passage, np.array([speaker in named for speaker in speech.speakers]))
