"""A concave function of each word's count, weighted by how much the text uses the word."""

from typing import Literal

import numpy as np

from optsum.forms.functions import FeatureBased
from optsum.objectives._similarity import column_weights, sentence_weights
from optsum.task import Task


def build(task: Task, *, concave: Literal["sqrt", "log", "exp"] = "sqrt") -> FeatureBased:
    """A concave function of each content word's count, times its frequency. Monotone and submodular."""
    if (features := task.numbers("features")) is not None:
        return FeatureBased(features, concave, column_weights(task))
    counts = task.document.concepts(1)
    weights = np.ones(counts.shape[0]) if task.relevance() is None else sentence_weights(task)
    return FeatureBased(counts, concave, weights @ counts.sign() / counts.shape[0])
