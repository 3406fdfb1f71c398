"""Weighted set coverage, for numeric instances."""

from optsum.errors import NotApplicable
from optsum.forms.functions import Coverage
from optsum.task import Task


def build(task: Task) -> Coverage:
    """The weight of the elements in the chosen `sets` of a numeric instance. Monotone and submodular."""
    if task.instance.numeric is None:
        raise NotApplicable("coverage needs a numeric instance; on text, use concepts")
    return Coverage.from_sets(task.numbers("sets"), task.instance.numeric.get("weights"))
