"""What the cross-language baselines share: Wan's ranking on the source, the translation or both."""

from typing import Any

import numpy as np

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._graphs import pagerank, product_graph
from optsum.baselines._ranking import pick_in_turn, whole_sentences
from optsum.jit import clock
from optsum.task import Task
from optsum.text.document import Document


def neighbours(document: Document, run: Run) -> Any:
    """Cosines between different sentences."""
    with clock.paused():
        vectors = document.tfidf
    return product_graph(vectors, lambda rows, columns, cosines: np.where(rows == columns, 0, cosines), run)


def inverse_sums(weights: Any) -> np.ndarray:
    """What scales each row to a sum of 1; 0 for an empty row."""
    sums = weights @ np.ones(weights.shape[1])
    return np.divide(1, sums, out=np.zeros(len(sums)), where=sums > 0)


def without_redundancy(task: Task, problem: Problem, run: Run, scores: np.ndarray, weights: Any) -> Answer:
    """Take the best sentence, charge each other one its share of that score, and go on."""
    scale, charged = inverse_sums(weights), np.zeros(len(scores))

    def remaining(added: list[int]) -> np.ndarray:
        for item in added:
            row = slice(*weights.indptr[item : item + 2])
            charged[weights.indices[row]] += weights.data[row] * scores[item]
        return scores - scale * charged

    return whole_sentences(task, problem, lambda sentences: pick_in_turn(sentences, run, remaining))


def one_sided(task: Task, problem: Problem, run: Run, document: Document, damping: float) -> Answer:
    """Rank the sentences of one language by PageRank, less redundancy."""
    weights = neighbours(document, run)
    return without_redundancy(task, problem, run, pagerank(weights, damping, run), weights)
