"""ICSI, Edmundson and LexRank as scores of any summary, extractive or not."""

from collections.abc import Sequence

import numpy as np

from optsum.baselines.lexrank import lexrank_scores
from optsum.importance.model import ImportanceModel
from optsum.jit.kernel import Floats
from optsum.text.document import Document
from optsum.text.ngrams import count_ngrams

# Model-written, after the kinds of cue that Edmundson (1969) describes.
_BONUS = (
    "best conclude conclusion essential greatest important key main major result significant summary worst"
)
_STIGMA = "anyway example hardly impossible incidentally maybe perhaps possibly unclear"


def edmundson_scores(document: Document) -> Floats:
    """Each sentence's cue, key word, title and position scores, each scaled to at most 1, added up.

    A document's first sentence stands in for its title.
    """
    cues = dict.fromkeys(document.tokenize(_BONUS), 1) | dict.fromkeys(document.tokenize(_STIGMA), -1)
    counts, sources = document.concepts(1), document.sources
    firsts, present = sources.searchsorted(sources), counts.sign()
    frequencies = counts.sum(axis=0)
    parts = [
        np.array([sum(cues.get(token, 0) for token in tokens) for tokens in document.tokens()]),
        present @ (frequencies * (frequencies > 1)),
        present.multiply(present[firsts]).sum(axis=1),
        1 / (1 + np.arange(len(sources)) - firsts),
    ]
    return np.sum([part / (np.abs(part).max() or 1) for part in parts], axis=0)


def extract_scores(model: ImportanceModel, summaries: Sequence[str]) -> list[dict[str, float]]:
    """For the two sentence scores, a summary's sentence stands for the source's sentence most like it."""
    document = model.document
    (singles, words), (pairs, bigrams) = document.counts(1), document.counts(2)
    word_columns, pair_columns = ({gram: k for k, gram in enumerate(grams)} for grams in (words, bigrams))
    content = {token for tokens in document.tokens(drop_stopwords=True) for token in tokens}
    concepts = pairs.sign().sum(axis=0) * np.array([not content.isdisjoint(gram) for gram in bigrams])
    idf = np.log1p(singles.shape[0] / singles.sign().sum(axis=0))
    norms = np.sqrt(singles.power(2) @ idf**2)
    directions = singles.multiply(idf**2).multiply(1 / np.maximum(norms, 1e-9)[:, None]).tocsr()
    by_sentence = {"Edmundson": edmundson_scores(document), "LexRank": lexrank_scores(document.similarity)}
    rows = []
    for summary in summaries:
        tokens = [document.tokenize(sentence) for sentence in model.units.sentences(summary)]
        likeness = directions @ count_ngrams(tokens, 1, word_columns).toarray().T
        nearest = np.unique(likeness.argmax(axis=0)[likeness.any(axis=0)])
        covered = np.unique(count_ngrams(tokens, 2, pair_columns).indices)
        sums = {name: float(scores[nearest].sum()) for name, scores in by_sentence.items()}
        rows.append({"ICSI": float(concepts[covered].sum()), **sums})
    return rows
