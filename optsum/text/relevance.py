"""How much each sentence has to do with a query."""

import math
from itertools import chain, pairwise

import numpy as np

from optsum.text.document import Document
from optsum.text.standalone import cues, standing

_SPOKEN_PASSAGE = 30  # sentences; talk repeats a word for as long as it stays on the subject
_BIGRAM_SHARE = 0.5


def query_matches(document: Document, query: str) -> tuple[np.ndarray, np.ndarray]:
    """Which sentences hold each key word and bigram of the query (terms x sentences), and the terms' idf."""
    return document.once(("query", query), lambda: _matches(document, query))


def _matches(document: Document, query: str) -> tuple[np.ndarray, np.ndarray]:
    tokens, words = document.tokens(), _key_words(document, query)
    bigrams = {pair for pair in pairwise(document.tokenize(query)) if not words.isdisjoint(pair)}
    holders: dict[tuple[str, ...], list[int]] = {}
    for place, own in enumerate(tokens):
        if shared := words.intersection(own):
            for term in (*zip(shared), *bigrams.intersection(pairwise(own))):
                holders.setdefault(term, []).append(place)
    terms, span = sorted(holders), _SPOKEN_PASSAGE if standing(document).is_dialogue else 1
    holds, idf = np.zeros((len(terms), len(tokens))), np.zeros(len(terms))
    for row, term in enumerate(terms):
        holds[row, holders[term]] = 1
        rarity = (1 + math.ceil(len(tokens) / span)) / len({place // span for place in holders[term]})
        idf[row] = math.log(rarity) * (1 if len(term) == 1 else _BIGRAM_SHARE)
    return holds, idf


def _key_words(document: Document, query: str) -> set[str]:
    """Those in the text, without words that only ask, and without speakers' names if others remain."""
    asking = document.tokenize(cues()["asking"]) if len(query.split()) > 2 else []
    wanted = set(document.tokenize(query, drop_stopwords=True)).difference(asking)
    found = wanted.intersection(chain.from_iterable(document.tokens())) if wanted else wanted
    return found.difference(document.tokenize(" ".join(standing(document).named_in(query)))) or found


def query_relevance(document: Document, query: str) -> np.ndarray | None:
    """Each sentence's idf-weighted overlap with the query, the best being 1; None if no word is shared.

    >>> from optsum.instance import Instance
    >>> document = Document(Instance("storm", sentences=("Rain fell.", "The ferries waited.")))
    >>> query_relevance(document, "the ferry").tolist()
    [0.0, 1.0]
    """
    holds, idf = query_matches(document, query)
    overlap = idf @ holds
    return overlap / overlap.max() if len(idf) else None
