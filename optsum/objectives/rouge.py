"""ROUGE-N against the instance's references."""

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP
from optsum.task import Task


def recall(counts: sparse.csr_array, wanted: np.ndarray) -> Separable:
    """Pooled recall, clipped per reference: one column for each n-gram and each count wanted of it."""
    _, grams = np.nonzero(wanted)
    (grams, caps), references = np.unique([grams, wanted[wanted > 0]], axis=1, return_counts=True)
    return Separable(counts[:, grams.astype(int)], CAP, references / max(wanted.sum(), 1), caps)


def build(task: Task, *, n: int = 1) -> Separable:
    """ROUGE-N recall, pooled over the references. Monotone and submodular."""
    if n < 1:
        raise InputError(f"rouge:n must be at least 1, not {n}")
    counts, wanted, _ = task.document.reference_counts(n)
    return recall(counts, wanted)
