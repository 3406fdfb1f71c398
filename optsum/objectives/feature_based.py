"""A concave function of each word's count, weighted by how much the text uses the word."""

from typing import Literal

import numpy as np

from optsum.forms.functions import FeatureBased
from optsum.objectives._similarity import column_weights
from optsum.task import Task


def build(task: Task, *, concave: Literal["sqrt", "log", "exp"] = "sqrt") -> FeatureBased:
    """A concave function of each content word's count, times its frequency. Monotone and submodular."""
    if (features := task.numbers("features")) is not None:
        return FeatureBased(features, concave, column_weights(task))
    counts = task.document.concepts(1)
    return FeatureBased(
        counts, concave, np.bincount(counts.indices, minlength=counts.shape[1]) / counts.shape[0]
    )
