"""Maximum-entropy sampling."""

from optsum.errors import NotApplicable
from optsum.forms.entropy import Entropy
from optsum.task import Task


def build(task: Task) -> Entropy:
    """log det of the chosen part of a numeric instance's `covariance`, or of its `vectors`. Submodular."""
    numeric = task.instance.numeric or {}
    if "covariance" not in numeric and "vectors" not in numeric:
        raise NotApplicable("the instance has neither 'covariance' nor 'vectors'")
    return Entropy(numeric.get("covariance"), vectors=numeric.get("vectors"))
