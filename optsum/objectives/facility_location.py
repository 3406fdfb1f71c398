"""Represent every sentence by the chosen one most like it."""

from optsum.forms.functions import FacilityLocation
from optsum.objectives._similarity import sentence_weights, similarity
from optsum.task import Task


def build(task: Task) -> FacilityLocation:
    """The sum of each sentence's best tf-idf cosine with a chosen one. Monotone and submodular."""
    return FacilityLocation(similarity(task), sentence_weights(task))
