"""Gillick and Favre 2009: cover the bigrams that many documents share."""

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.functions import Coverage
from optsum.task import Task


def build(task: Task, *, n: int = 2, min_count: int = 2) -> Coverage:
    """Coverage of n-grams, weighted by the documents (or sentences) that hold them. Monotone and submodular."""
    if n < 1:
        raise InputError(f"concepts:n must be at least 1, not {n}")
    present, sources = task.document.concepts(n).sign(), task.document.sources
    by_source = sparse.csr_array((np.ones(len(sources)), (sources, np.arange(len(sources)))))
    in_documents, in_sentences = (by_source @ present).sign().sum(axis=0), present.sum(axis=0)
    # Documents that share too little to fill the budget are counted by sentence, and at last nothing is pruned.
    for weights, least in ((in_documents, max(min_count, 2)), (in_sentences, min_count), (in_sentences, 0)):
        if task.costs @ (present @ (weights >= least) > 0) > task.budget:
            break
    kept = np.flatnonzero(weights >= min(least, min_count))
    return Coverage(present[:, kept], weights[kept])
