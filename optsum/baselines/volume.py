"""Yogatama et al. 2015: greedily enlarge the volume that the sentences' vectors span."""

from typing import Literal

import numpy as np

from optsum.algorithms.heuristics.orderings import Basket
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._ranking import sentences_of
from optsum.errors import InputError
from optsum.jit import clock
from optsum.objectives._vectors import uses_embeddings, vectors_of
from optsum.task import Task
from optsum.vectors.text import reduced


def farthest_first(problem: Problem, points: np.ndarray, affine: bool) -> list[int]:
    """The point farthest from the centroid, the one farthest from that, then each farthest from the span."""
    basket, residuals = Basket(problem), points.astype(np.float64)
    scale = np.einsum("ij,ij->i", residuals, residuals).max(initial=0) or 1.0
    spanned = 0
    while True:
        for item in basket.selected[spanned:]:
            newest = residuals[item].copy()
            if affine and not spanned:
                residuals -= newest
            elif newest @ newest > 1e-12 * scale:
                residuals -= np.outer(residuals @ newest, newest / (newest @ newest))
            spanned += 1
        offsets = residuals if spanned > 1 else points - points[basket.selected or slice(None)].mean(axis=0)
        distances = (np.einsum("ij,ij->i", offsets, offsets) / scale).round(12)
        ranked = np.argsort(-distances, kind="stable").tolist()
        # A sentence without features is far from the others, but says nothing.
        chosen = next((item for item in ranked if basket.fits(item) and points[item].any()), None)
        if chosen is None or (spanned and not distances[chosen]):
            return basket.selected
        basket.add(chosen)


def sentence_points(task: Task, vectors: str | None = None, dimensions: int = 500) -> np.ndarray:
    if uses_embeddings(task, vectors):
        return vectors_of(task).sentences
    counts = task.document.counts(2)[0]
    counts = counts if counts.nnz else task.document.counts(1)[0]
    return reduced(counts.astype(np.float64), dimensions) * (np.diff(counts.indptr) > 0)[:, None]


def select(
    task: Task,
    problem: Problem,
    run: Run,
    *,
    dimensions: int = 500,
    span: Literal["linear", "affine"] = "linear",
    vectors: Literal["bigrams", "embeddings"] | None = None,
) -> Answer:
    """Semantic volume: Gram-Schmidt greedy on SVD-reduced bigram counts or embeddings. No guarantee."""
    if dimensions < 1:
        raise InputError(f"volume:dimensions must be at least 1, not {dimensions}")
    with clock.paused():
        sentences_of(task, problem)
        points = sentence_points(task, vectors, dimensions)
    return Answer(farthest_first(problem, points, span == "affine"))
