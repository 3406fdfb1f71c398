"""Kobayashi et al. 2015: a summary whose cloud of word vectors lies near the document's."""

from typing import Literal

import numpy as np
from scipy import sparse

from optsum.forms.base import Form
from optsum.forms.distances import NearestDistance
from optsum.forms.gram import unit_rows
from optsum.objectives._vectors import Words, vectors_of
from optsum.task import Task


def build(
    task: Task,
    *,
    g: Literal["ln", "x", "exp"] = "ln",
    level: Literal["word", "sentence"] | None = None,
    words: Words = "content",
    normalize: bool = True,
) -> Form:
    """A cap less g of each word's distance to the nearest other word chosen. Monotone and submodular."""
    vectors = vectors_of(task, words)
    if level == "sentence" or (level is None and vectors.source.kind == "rows"):
        known = np.flatnonzero(vectors.sentences.any(axis=1))
        counts, points = (
            sparse.eye_array(len(vectors.sentences), format="csr")[:, known],
            vectors.sentences[known],
        )
    else:
        counts, points = vectors.words
    points = unit_rows(points) if normalize else points
    return vectors.credited(NearestDistance(counts, points, g, rounding=1e-6))  # of a model or an SVD
