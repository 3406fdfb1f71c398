"""Kågebäck et al. 2014: the objective of Lin and Bilmes on embeddings."""

from typing import Literal

import numpy as np

from optsum.forms.base import Form
from optsum.objectives._similarity import coverage_and_diversity
from optsum.objectives._vectors import Words, cosines, vectors_of
from optsum.task import Task


def build(
    task: Task,
    *,
    alpha: float | None = None,
    lambda_: float = 6.0,
    clusters: float = 0.2,
    negative: Literal["clip", "shift"] = "clip",
    words: Words = "content",
) -> Form:
    """lin-bilmes on cosines of embeddings, clipped at 0 or shifted to (1+cos)/2. Monotone and submodular."""
    vectors = vectors_of(task, words)
    matrix, known = cosines(vectors.sentences), vectors.sentences.any(axis=1)
    if negative == "shift":
        matrix = (1 + matrix) / 2 * np.outer(known, known)
    return vectors.credited(coverage_and_diversity(task, np.maximum(matrix, 0), alpha, lambda_, clusters))
