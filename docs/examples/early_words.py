"""An objective for `--objective docs/examples/early_words.py`."""

import numpy as np

from optsum.objectives import Coverage


def build(task, *, decay: float = 0.9):
    """Covers content words. A word counts for less the later the sentence in which it first occurs."""
    counts = task.document.concepts(1)  # sentences x words
    first_sentence = counts.sign().argmax(axis=0)
    return Coverage(counts.sign(), weights=np.power(decay, first_sentence))
