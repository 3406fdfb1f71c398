"""What the model knows of a text and of each word and bigram in it. No feature names a word."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from optsum.salience.sentences import Relevance, likeness, positions, relevance
from optsum.text.document import Document
from optsum.text.standalone import WHOLE, standing

# A feature's weight is a sum over these traits of the text, so one model serves every kind of text.
TRAITS = ("any text", "several documents", "short documents", "dialogue", "size", "one subject", "query")
_OF_QUERY = (
    *("in query", "relevance", "best relevance", "relevance nearby", "best nearby"),
    *("relevance of passages", "mean passage", "best passage", "named speaker"),
)
_OF_BOTH = (
    *("constant", "content", "sentences", "sentences if not content", "once", "share of sentences"),
    *("documents", "share of documents", "repeated quotation", "first position", "in first sentences"),
    *("earliness", "first place in text", "last place in text", "spread", "place in sentence"),
    *("in whole sentences", "sentence length", "sentence density", "best centrality", "mean centrality"),
    *("likeness to the opening", *_OF_QUERY),
)
WORD_FEATURES = (*_OF_BOTH, "letters", "capitalized", "number", "speaker")
BIGRAM_FEATURES = (*_OF_BOTH, "cohesion", "weaker word", "stronger word")  # the model adds the last two
_INNER_CAPITAL = re.compile(r" (?<=[\w,] )([A-ZÀ-ÞΑ-ΩА-Я]\w*)")

Features = dict[str, np.ndarray]


class Concepts(NamedTuple):
    """The words, or the bigrams, of a text. Each pair of `holders` and `columns` is one in a sentence."""

    holders: np.ndarray
    columns: np.ndarray
    features: np.ndarray  # features x concepts


class _Occurrences:
    """The sentences that hold each concept, from each occurrence's sentence, concept and place."""

    def __init__(self, holders: np.ndarray, columns: np.ndarray, places: np.ndarray, size: int) -> None:
        pairs, firsts = np.unique(columns * size + holders, return_index=True)
        self.columns, self.holders = np.divmod(pairs, size)
        self.count = np.bincount(self.columns)
        self.starts = self.count.cumsum() - self.count
        self.earliest_place = np.minimum.reduceat(places[firsts], self.starts)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.columns, values[self.holders])

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(values) / self.count

    def most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values[self.holders], self.starts)

    def distinct(self, ascending: np.ndarray) -> np.ndarray:
        labels = ascending[self.holders]
        is_new = labels != np.roll(labels, 1)
        is_new[self.starts] = True
        return np.bincount(self.columns, is_new)

    def concepts(self, features: Features, names: tuple[str, ...]) -> Concepts:
        table = np.zeros((len(names), len(self.count)))  # without a query, its features stay 0
        for name, values in features.items():
            table[names.index(name)] = values
        return Concepts(self.holders, self.columns, table)


class Description:
    """A text as the model sees it, under a `query` that may be empty."""

    def __init__(self, document: Document, query: str = "") -> None:
        self._document, self._standing = document, standing(document)
        tokens = document.tokens()
        flat = list(chain.from_iterable(tokens))
        self._numbers = {word: number for number, word in enumerate(dict.fromkeys(flat))}
        words = np.fromiter(map(self._numbers.__getitem__, flat), np.int64, len(flat))
        size, lengths = len(tokens), np.fromiter(map(len, tokens), np.int64)
        holders = np.repeat(np.arange(size), lengths)
        places = np.log1p(np.arange(len(words)) - (lengths.cumsum() - lengths)[holders])
        counts, letters = np.bincount(words), np.fromiter(map(len, self._numbers), np.float64)
        content = self._among(chain.from_iterable(document.tokens(drop_stopwords=True)))
        if content.all() and len(words) > 100:  # a language without a list of stop words
            content = (letters > 3) | (counts == 1)
        self.is_content = content = content & ~self._among(self._standing.empty_words)

        width, inner = max(len(counts), 1), holders[1:] == holders[:-1]
        self._codes, bigrams = np.unique((words[:-1] * width + words[1:])[inner], return_inverse=True)
        self.parts = first, second = np.divmod(self._codes, width)  # each bigram's two words
        self.relevance = relevance(document, query) if query else None
        self._describe_sentences(holders[content[words]], words[content[words]], lengths)
        asked_words, asked_bigrams = self.held_by(document.tokenize(query) if self.relevance else [])

        found = _Occurrences(holders, words, places, size)
        capitalized = set(_INNER_CAPITAL.findall("\n".join(document.sentences)))
        own = {
            "in query": asked_words & content,
            "letters": np.log(np.minimum(letters, 10) / 5),
            "capitalized": self._among(document.tokenize(" ".join(capitalized))) & content,
            "number": np.fromiter(map(str.isdigit, self._numbers), bool),
            "speaker": self._among(document.tokenize(" ".join(set(self._standing.speakers)))),
        }
        self.words = found.concepts(self._features(found, content) | own, WORD_FEATURES)

        found = _Occurrences(holders[1:][inner], bigrams, places[:-1][inner], size)
        cohesion = np.bincount(bigrams) / np.minimum(counts[first], counts[second])
        own = {"in query": asked_bigrams, "cohesion": cohesion}
        features = self._features(found, content[first] | content[second])
        self.bigrams = found.concepts(features | own, BIGRAM_FEATURES[:-2])
        self.traits = self._traits(commonest=counts[content].max(initial=0))

    def trait(self, name: str) -> float:
        """One of `TRAITS`."""
        return float(self.traits[TRAITS.index(name)])

    def held_by(self, tokens: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the words and of the bigrams that are among other `tokens`, such as a reference's."""
        numbers, width = [self._numbers.get(token, -1) for token in tokens], len(self._numbers)
        codes = [first * width + second for first, second in pairwise(numbers) if min(first, second) >= 0]
        return self._among(tokens), np.isin(self._codes, codes) if codes else np.zeros(len(self._codes), bool)

    def _among(self, tokens: Iterable[str]) -> np.ndarray:
        mask = np.zeros(len(self._numbers), bool)
        mask[[self._numbers[token] for token in self._numbers.keys() & tokens]] = True
        return mask

    def _describe_sentences(
        self, holders: np.ndarray, content_words: np.ndarray, lengths: np.ndarray
    ) -> None:
        document = self._document
        self._documents = np.count_nonzero(np.bincount(document.sources))
        self._positions = positions(document)
        self._centrality = likeness(holders, content_words, np.ones(len(lengths)))
        self._like_opening = likeness(holders, content_words, np.exp(-self._positions.before / 1.5))
        self._log_lengths = np.log((lengths + 1) / 20)
        self._density = 2 * np.bincount(holders, None, len(lengths)) / (lengths + 2) - 1
        self._quotes = np.array(['"' in own or "“" in own or "”" in own for own in document.sentences])

    def _features(self, found: _Occurrences, is_content: np.ndarray) -> Features:
        """Those that words and bigrams share, shifted and scaled to lie near 0 and 1."""
        (before, share), count = self._positions, found.count
        log_count, documents = np.log(count), found.distinct(self._document.sources)
        return (_query_features(found, self.relevance) if self.relevance else {}) | {
            "constant": np.ones(len(count)),
            "content": is_content,
            "sentences": log_count,
            "sentences if not content": np.where(is_content, 0, log_count),
            "once": count == 1,
            "share of sentences": np.sqrt(count / len(before)),
            "documents": np.log(documents),
            "share of documents": (documents - 1) / max(self._documents - 1, 1),
            "repeated quotation": np.log(documents) * found.mean(self._quotes),
            "first position": np.log1p(-found.most(-before)) - 2,
            "in first sentences": np.sqrt(found.total(before == 0) / self._documents),
            "earliness": np.log1p(4 * found.total(1 / (1 + before)) / np.sqrt(self._documents)),
            "first place in text": -found.most(-share),
            "last place in text": found.most(share),
            "spread": np.sqrt(np.maximum(found.mean(share**2) - found.mean(share) ** 2, 0)),
            "place in sentence": found.earliest_place - 2,
            "in whole sentences": found.mean(self._standing.grades == WHOLE),
            "sentence length": found.mean(self._log_lengths),
            "sentence density": found.mean(self._density),
            "best centrality": found.most(self._centrality),
            "mean centrality": found.mean(self._centrality),
            "likeness to the opening": found.most(self._like_opening),
        }

    def _traits(self, commonest: int) -> np.ndarray:
        size, several = len(self._document.sentences), 1 - 1 / self._documents
        traits = {
            "any text": 1.0,
            "several documents": several,
            "short documents": several * np.exp(-size / self._documents / 8),
            "dialogue": self._standing.is_dialogue,
            "size": np.log(min(max(size, 5), 300) / 40) / 2,
            "one subject": min(commonest / size, 1.0) ** 2,
            "query": self.relevance is not None,
        }
        return np.array([traits[name] for name in TRAITS])


def _query_features(found: _Occurrences, fit: Relevance) -> Features:
    return {
        "relevance": np.log1p(4 * found.total(fit.own)),
        "best relevance": found.most(fit.own),
        "relevance nearby": np.log1p(4 * found.total(fit.nearby**2)),
        "best nearby": found.most(fit.nearby),
        "relevance of passages": np.log1p(4 * found.total(fit.passage**2)),
        "mean passage": found.mean(fit.passage**2),
        "best passage": found.most(fit.passage),
        "named speaker": found.most(np.where(fit.by_named_speaker, fit.passage, 0)),
    }
