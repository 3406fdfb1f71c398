"""The one n-gram counter."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array

from optsum.errors import InputError

Ngram = tuple[str, ...]


def ngrams(tokens: Sequence[str], n: int) -> Iterable[Ngram]:
    """Each run of n tokens, in order."""
    if n < 1:
        raise InputError(f"an n-gram needs n of at least 1, not {n}")
    return zip(*[tokens[start:] for start in range(min(n, len(tokens) + 1))])


def number_ngrams(texts: Iterable[Sequence[str]], n: int) -> dict[Ngram, int]:
    """A column for each distinct n-gram, in order of first appearance."""
    distinct = dict.fromkeys(chain.from_iterable(ngrams(tokens, n) for tokens in texts))
    return dict(zip(distinct, range(len(distinct))))


def ngram_totals(texts: Sequence[Sequence[str]], n: int) -> np.ndarray:
    """How many n-grams each text has."""
    return np.maximum(np.fromiter(map(len, texts), np.int64, len(texts)) - (n - 1), 0)


def count_ngrams(texts: Sequence[Sequence[str]], n: int, columns: Mapping[Ngram, int]) -> csr_array:
    """Counts, texts x columns. No n-gram spans two texts, and those without a column are left out."""
    # One pass over all tokens is quicker than one a text; "" is no token, so it parts the texts.
    joined: list[str] = []
    ends = [0]
    for tokens in texts:
        joined += tokens
        joined.append("")
        ends.append(len(joined))
    found = np.fromiter(map(columns.get, ngrams(joined, n), repeat(-1)), np.int32)
    places = np.flatnonzero(found >= 0)
    starts = places.searchsorted(ends).astype(np.int32)
    counts = csr_array((np.ones(len(places), np.int64), found[places], starts), (len(texts), len(columns)))
    counts.sum_duplicates()
    return counts
