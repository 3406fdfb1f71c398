"""The three terms of the objective: phrase scores, bigram scores and distortion."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.separable import Separable
from optsum.forms.shapes import TABLE
from optsum.jit.kernel import Floats, Ints
from optsum.task import Task
from optsum.text.document import Document
from optsum.translation.segmentation import Sentence

# A repeat worth less than this share of the first use counts as 0: MIP solvers could not tell it from 0.
LEAST_SHARE = 1e-4


class Weights(NamedTuple):
    d: float
    eta: float
    bigram: float


def _frequencies(holders: Iterable[Hashable], things: Sequence[int], size: int, by_sentence: bool) -> Floats:
    """In how many documents each thing is; sentences are counted on a scale that grows as slowly."""
    found = np.array([thing for _, thing in set(zip(holders, things))], dtype=np.int64)
    counts = np.bincount(found, minlength=size)
    return 1 + np.log2(np.maximum(counts, 1)) if by_sentence else counts.astype(float)


def _documents(task: Task) -> list[Any]:
    groups, sources = task.instance.extra.get("groups"), task.document.sources.tolist()
    if isinstance(groups, list | tuple) and len(groups) != len(sources):
        raise InputError(f"`groups` has {len(groups)} labels for {len(sources)} sentences")
    return list(map(str, groups)) if isinstance(groups, list | tuple) else sources


class Scores:
    """Phrases are numbered through the text; sentence s has those from bounds[s] to bounds[s + 1].

    Two phrases are the same if their source has the same content words. Bigrams are those of the target.
    """

    def __init__(
        self, task: Task, sentences: list[Sentence], source: Document, target: Document, weights: Weights
    ) -> None:
        self.sentences, self.weights = sentences, weights
        self.phrases = [phrase for sentence in sentences for phrase in sentence.phrases]
        sizes = [len(sentence.phrases) for sentence in sentences]
        self.bounds = np.cumsum([0, *sizes])
        self.owners = np.repeat(np.arange(len(sentences)), sizes)
        self._spans = np.array([phrase[2:] for phrase in self.phrases], dtype=np.int64).reshape(-1, 2)
        documents = _documents(task)
        self._by_sentence = len(set(documents)) < 2
        self._holders = self.owners.tolist() if self._by_sentence else [documents[s] for s in self.owners]
        self._score_phrases(source)
        self._score_bigrams(target)

    def _score_phrases(self, source: Document) -> None:
        drop = any(source.tokens(drop_stopwords=True))
        content = cache(lambda text: tuple(source.tokenize(text, drop_stopwords=drop)))
        numbers: dict[tuple[str, ...], int] = {(): 0}
        keys = [numbers.setdefault(content(phrase.source), len(numbers)) for phrase in self.phrases]
        self.keys = np.array(keys, dtype=np.int64)
        self.worth = _frequencies(self._holders, keys, len(numbers), self._by_sentence)
        self.worth[0] = 0.0
        shares = self.weights.d ** np.arange(np.bincount(self.keys)[1:].max(initial=1), dtype=float)
        self.table = np.cumsum([0, *shares[shares >= LEAST_SHARE], 0])

    def _score_bigrams(self, target: Document) -> None:
        numbers: dict[str, int] = {"": 0}  # stands for a phrase of no words
        tokens = cache(
            lambda text: [numbers.setdefault(t, len(numbers)) for t in target.tokenize(text)] or [0]
        )
        chains = [tokens(phrase.target) for phrase in self.phrases]
        self._edges = np.array([(chain[0], chain[-1]) for chain in chains], dtype=np.int64).reshape(-1, 2)
        content = {numbers.get(token) for words in target.tokens(drop_stopwords=True) for token in words}
        owners, self._width = self.owners.tolist(), len(numbers)
        words = ((token, p) for p, chain in enumerate(chains) for token in chain)
        found = [
            (a * self._width + b, p, q)
            for (a, p), (b, q) in pairwise(words)
            if a and b and owners[p] == owners[q] and (a in content or b in content)
        ]
        codes, left, right = np.array(found, dtype=np.int64).reshape(-1, 3).T
        self._codes, grams = np.unique(np.append(codes, self._width**2), return_inverse=True)
        holders, grams = [self._holders[p] for p in left], grams[:-1]
        frequencies = _frequencies(holders, grams.tolist(), len(self._codes), self._by_sentence)
        self._bigrams = self.weights.bigram * frequencies
        within = np.where(left == right, self._bigrams[grams], 0.0)
        self.inner = np.bincount(left, within, len(chains)).astype(float)

    def junctions(self, before: Ints, after: Ints) -> Floats:
        """What phrases earn by following one another: the bigram that they form, and the distortion."""
        codes = self._edges[before, 1] * self._width + self._edges[after, 0]
        places = np.searchsorted(self._codes, codes)
        jumps = np.abs(self._spans[after, 0] - self._spans[before, 1])
        return np.where(self._codes[places] == codes, self._bigrams[places], 0) + self.weights.eta * jumps

    def damped(self, items: Ints, additive: Floats) -> Separable:
        """The phrase scores, where phrase p belongs to items[p], plus an additive term."""
        scored = self.keys > 0
        entries = np.ones(scored.sum()), (items[scored], self.keys[scored])
        counts = sparse.csr_array(entries, shape=(len(additive), len(self.worth)))
        return Separable(counts, TABLE, self.worth, 0.0, tables=[self.table], additive=additive)

    def whole_sentences(self) -> Separable:
        before, n = np.flatnonzero(np.diff(self.owners) == 0), len(self.sentences)
        joined = np.bincount(self.owners[before], self.junctions(before, before + 1), n)
        return self.damped(self.owners, np.add(joined, np.bincount(self.owners, self.inner, n), dtype=float))
