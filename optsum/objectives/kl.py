"""KL-Sum, of Haghighi and Vanderwende 2009."""

from optsum.algorithms.problem import Problem
from optsum.forms.divergences import KullbackLeibler
from optsum.importance.background import Background
from optsum.importance.model import KL_SMOOTHING, ImportanceModel
from optsum.importance.units import Kind, Words
from optsum.objectives._divergence import with_minimum_length
from optsum.task import Task


def build(
    task: Task, *, units: Kind = "stems", words: Words = "content", smoothing: float = KL_SMOOTHING
) -> Problem:
    """Minus KL(document, smoothed summary). Neither monotone nor submodular."""
    model = ImportanceModel(task.document, Background(), units=units, words=words)
    return with_minimum_length(task, model, KullbackLeibler(model.counts(), smoothing=smoothing))
