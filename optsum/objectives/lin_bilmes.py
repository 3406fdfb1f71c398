"""Lin and Bilmes 2011: coverage plus a reward for diversity."""

from optsum.forms.base import Form
from optsum.objectives._similarity import coverage_and_diversity
from optsum.task import Task


def build(task: Task, *, alpha: float | None = None, lambda_: float = 6.0, clusters: float = 0.2) -> Form:
    """Saturated coverage plus lambda times square roots over clusters. Monotone and submodular."""
    return coverage_and_diversity(task, task.document.similarity, alpha, lambda_, clusters)
