"""Max-sum diversity."""

from optsum.forms.base import Form
from optsum.forms.diversity import MaxSumDiversity
from optsum.objectives._spread import diversity
from optsum.objectives._vectors import Space
from optsum.task import Task


def build(task: Task, *, metric: str | None = None, vectors: Space | None = None) -> Form:
    """The sum of the distances between chosen items. Monotone, not submodular."""
    return diversity(MaxSumDiversity, task, metric, vectors)
