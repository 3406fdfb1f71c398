"""D-optimal experimental design."""

from optsum.errors import NotApplicable
from optsum.forms.d_optimal import DOptimal
from optsum.task import Task


def build(task: Task) -> DOptimal:
    """log det of the sum of v v' over the chosen `vectors` of a numeric instance. Monotone and submodular."""
    if "vectors" not in (task.instance.numeric or {}):
        raise NotApplicable("the instance has no 'vectors'")
    return DOptimal(task.numbers("vectors"))
