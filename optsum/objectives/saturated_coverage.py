"""The coverage term of Lin and Bilmes 2011."""

from optsum.forms.functions import SaturatedCoverage
from optsum.objectives._similarity import saturated, similarity
from optsum.task import Task


def build(task: Task, *, alpha: float | None = None) -> SaturatedCoverage:
    """Summed cosines, each up to alpha of its total. Monotone and submodular if none is negative."""
    return saturated(task, similarity(task), alpha)
