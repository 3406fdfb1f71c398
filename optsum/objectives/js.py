"""The Jensen-Shannon divergence from the document."""

from optsum.algorithms.problem import Problem
from optsum.forms.divergences import JensenShannon
from optsum.importance.background import Background
from optsum.importance.model import ImportanceModel
from optsum.importance.units import Kind, Words
from optsum.objectives._divergence import with_minimum_length
from optsum.task import Task


def build(task: Task, *, units: Kind = "stems", words: Words = "content") -> Problem:
    """Minus the Jensen-Shannon divergence of summary and document. Neither monotone nor submodular."""
    model = ImportanceModel(task.document, Background(), units=units, words=words)
    return with_minimum_length(task, model, JensenShannon(model.counts()))
