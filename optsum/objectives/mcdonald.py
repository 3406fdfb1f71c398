"""McDonald 2007: relevance less redundancy, the set function nearest to MMR."""

from typing import Any

import numpy as np

from optsum.errors import InputError
from optsum.forms.arrays import as_matrix
from optsum.forms.base import Form
from optsum.forms.gram import symmetric
from optsum.forms.pairwise import Pairwise
from optsum.objectives._vectors import Space, on_similarity
from optsum.task import Task


def build(task: Task, *, lambda_: float = 1.0, vectors: Space | None = None) -> Form:
    """Each sentence's cosine with the whole text, less lambda times each pair's. Submodular, not monotone."""
    if lambda_ < 0:
        raise InputError(f"mcdonald:lambda must not be negative, not {lambda_}")

    def pairwise(given: Any) -> Form:
        matrix = symmetric(as_matrix(given, "similarity"), "similarity")
        totals = matrix.sum(axis=1)  # inner products with the sum of all unit vectors
        centrality, relevance = totals / (np.sqrt(max(totals.sum(), 0)) or 1), task.relevance()
        return Pairwise(centrality if relevance is None else centrality + relevance, lambda_ * matrix)

    return on_similarity(task, vectors, pairwise)
