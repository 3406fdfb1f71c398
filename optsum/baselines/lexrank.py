"""Erkan and Radev 2004."""

from typing import Any, Literal

import numpy as np

from optsum.algorithms.heuristics.orderings import by_score
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._ranking import content_counts, pagerank, sentences_of
from optsum.errors import InputError
from optsum.jit import clock
from optsum.task import Task
from optsum.text.document import MAX_SIMILARITIES, Document

MOST_TOPICS = 1000


def lexrank_scores(similarity: Any, threshold: float = 0.1, damping: float = 0.85) -> np.ndarray:
    """Each sentence's centrality, summing to 1, from symmetric cosines such as `Document.similarity`.

    Cosines above `threshold` are edges of equal weight; at 0 the cosines are the weights.
    """
    if not 0 <= threshold < 1:
        raise InputError(f"the threshold must be at least 0 and below 1, not {threshold}")
    return pagerank((similarity > threshold).astype(float) if threshold else similarity, damping)


def topic_similarity(document: Document, topics: int, seed: int) -> np.ndarray:
    """Cosines of the sentences' topic shares, under an LDA model of this document alone."""
    from sklearn.decomposition import LatentDirichletAllocation

    counts = content_counts(document)
    if not 1 <= topics <= MOST_TOPICS or counts.shape[0] ** 2 > MAX_SIMILARITIES:
        raise InputError(f"LDA takes 1 to {MOST_TOPICS:,} topics and {MAX_SIMILARITIES**0.5:,.0f} sentences")
    if not counts.nnz:
        return np.eye(counts.shape[0])
    shares = LatentDirichletAllocation(topics, random_state=seed % 2**32).fit_transform(counts)
    # A sentence with no words would get the prior, which is close to everything.
    shares *= (counts.sum(axis=1) > 0)[:, None] / np.linalg.norm(shares, axis=1, keepdims=True)
    return shares @ shares.T


def select(
    task: Task,
    problem: Problem,
    run: Run,
    *,
    vectors: Literal["tfidf", "lda"] = "tfidf",
    threshold: float | None = None,
    damping: float = 0.85,
    topics: int = 10,
) -> Answer:
    """The sentences of highest PageRank on cosines of tf-idf or LDA topic vectors. No guarantee."""
    with clock.paused():
        document = sentences_of(task, problem)
        similarity = topic_similarity(document, topics, run.seed) if vectors == "lda" else document.similarity
    if threshold is None:
        threshold = 0.0 if vectors == "lda" else 0.1
    return by_score(problem, lexrank_scores(similarity, threshold, damping))
