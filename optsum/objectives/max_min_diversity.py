"""Max-min diversity."""

from optsum.forms.base import Form
from optsum.forms.diversity import MaxMinDiversity
from optsum.objectives._spread import diversity
from optsum.objectives._vectors import Space
from optsum.task import Task


def build(task: Task, *, metric: str | None = None, vectors: Space | None = None) -> Form:
    """The least distance between two chosen items. Neither monotone nor submodular."""
    return diversity(MaxMinDiversity, task, metric, vectors)
