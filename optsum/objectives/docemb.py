"""The cosine baseline of Kobayashi et al. 2015."""

from optsum.forms.base import Form
from optsum.forms.cosine import Cosine
from optsum.objectives._vectors import Words, vectors_of
from optsum.task import Task


def build(task: Task, *, words: Words = "content") -> Form:
    """The cosine between the summary's and the document's summed vectors. Neither monotone nor submodular."""
    vectors = vectors_of(task, words)
    return vectors.credited(Cosine(vectors.sentences))
