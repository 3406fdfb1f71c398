"""Lin and Bilmes 2010: a graph cut with a penalty for redundancy."""

from optsum.forms.base import Form
from optsum.forms.pairwise import GraphCut
from optsum.objectives._vectors import Space, on_similarity
from optsum.task import Task


def build(task: Task, *, lambda_: float = 4.0, vectors: Space | None = None) -> Form:
    """Cosines from the summary to the rest, less lambda times those within it. Submodular, not monotone."""
    return on_similarity(task, vectors, lambda matrix: GraphCut(matrix, lambda_))
