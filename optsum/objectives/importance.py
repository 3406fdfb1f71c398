"""Peyrard 2019."""

from optsum.algorithms.problem import Problem
from optsum.forms.divergences import Importance
from optsum.importance.background import Background
from optsum.importance.model import ImportanceModel, Knowledge
from optsum.importance.units import Kind, Words
from optsum.objectives._divergence import with_minimum_length
from optsum.task import Task


def build(
    task: Task,
    *,
    alpha: float = 1.0,
    beta: float | None = None,
    units: Kind = "stems",
    words: Words = "content",
    background: Knowledge = "auto",
    smoothing: float = 1.0,
) -> Problem:
    """Entropy + alpha * relevance + beta * informativeness against the background.
    Neither monotone nor submodular.
    """
    known = Background() if background == "uniform" else task.settings.background
    model = ImportanceModel(
        task.document, known, alpha=alpha, beta=beta, units=units, words=words, smoothing=smoothing
    )
    return with_minimum_length(task, model, Importance(model.counts(), model.log_weights))
