"""Mihalcea and Tarau 2004."""

import numpy as np
from scipy import sparse

from optsum.algorithms.heuristics.orderings import by_score
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._ranking import content_counts, pagerank, sentences_of
from optsum.errors import InputError
from optsum.jit import clock
from optsum.task import Task
from optsum.text.document import MAX_SIMILARITIES, Document


def overlap_graph(document: Document) -> sparse.csr_array:
    """An edge weighs shared content words / (ln |a| + ln |b|), with the divisor at least ln 2."""
    counts = content_counts(document)
    present, logs = counts.sign(), np.log(np.maximum(counts.sum(axis=1), 1))
    if min(len(logs) ** 2, (present.sum(axis=0) ** 2).sum()) > MAX_SIMILARITIES:
        raise InputError(f"textrank takes at most {MAX_SIMILARITIES:,} pairs of sentences; split the text")
    shared = present @ present.T
    rows = np.repeat(np.arange(len(logs)), np.diff(shared.indptr))
    weights = (
        shared.data * (rows != shared.indices) / np.maximum(logs[rows] + logs[shared.indices], np.log(2))
    )
    return sparse.csr_array((weights, shared.indices, shared.indptr), shared.shape)


def select(task: Task, problem: Problem, run: Run, *, damping: float = 0.85) -> Answer:
    """The sentences of highest PageRank on a graph of shared words. No guarantee."""
    with clock.paused():
        graph = overlap_graph(sentences_of(task, problem))
    return by_score(problem, pagerank(graph, damping))
