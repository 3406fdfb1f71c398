"""Gillick and Favre 2009: cover the bigrams that many documents share."""

from typing import Literal

import numpy as np

from optsum.errors import InputError
from optsum.forms.functions import Coverage
from optsum.task import Task
from optsum.text.krimp import word_sets


def build(
    task: Task, *, n: int = 2, min_count: int = 2, kind: Literal["ngrams", "krimp"] = "ngrams"
) -> Coverage:
    """Coverage of n-grams or Krimp word sets, weighted by the documents (or sentences) that hold them.
    Monotone and submodular.
    """
    if n < 1:
        raise InputError(f"concepts:n must be at least 1, not {n}")
    document = task.document
    present = word_sets(document.concepts(1), min_count) if kind == "krimp" else document.concepts(n).sign()
    in_documents, in_sentences = document.documents_holding(present), present.sum(axis=0)
    # Documents that share too little to fill the budget count by sentence, and at last nothing is pruned.
    for weights, least in ((in_documents, max(min_count, 2)), (in_sentences, min_count), (in_sentences, 0)):
        if task.costs @ (present @ (weights >= least) > 0) > task.budget:
            break
    kept = np.flatnonzero(weights >= min(least, min_count))
    return Coverage(present[:, kept], weights[kept])
