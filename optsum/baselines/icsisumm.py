"""ICSISumm: Gillick, Favre and others, TAC 2008 and 2009."""

import numpy as np

from optsum.algorithms.exact import exact
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._ranking import in_first_sentences, maximize, sentences_of, without_short
from optsum.errors import InputError
from optsum.forms.functions import Coverage
from optsum.jit import clock
from optsum.objectives import concepts
from optsum.task import Task


def select(
    task: Task, problem: Problem, run: Run, *, min_count: int = 2, first: float = 1.0, min_words: int = 10
) -> Answer:
    """The best coverage of shared bigrams, with more weight on those of first sentences. No guarantee."""
    if first < 0:
        raise InputError(f"icsisumm:first must not be negative, not {first}")
    with clock.paused():
        document = sentences_of(task, problem)
        bigrams = concepts.build(task, min_count=min_count)
        in_first = in_first_sentences(document, bigrams.matrix)
        form = Coverage(bigrams.matrix, bigrams.weights * np.where(in_first, 1 + first, 1))
    return maximize(form, exact, without_short(problem, document, min_words), run)
