"""What the cross-language baselines share: Wan's ranking on the source, the translation or both."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from optsum.algorithms.problem import Answer, Problem
from optsum.baselines._ranking import pagerank, pick_in_turn, sentences_of
from optsum.forms.compression import Compression
from optsum.forms.functions import Additive
from optsum.jit import clock
from optsum.task import Task
from optsum.text.document import Document


def neighbours(document: Document) -> Any:
    """Cosines between different sentences."""
    with clock.paused():
        cosines = document.similarity
    return sparse.csr_array(cosines - sparse.diags_array(cosines.diagonal()))


def row_shares(weights: Any) -> Any:
    sums = weights.sum(axis=1)
    return sparse.csr_array(weights * np.divide(1, sums, out=np.zeros(len(sums)), where=sums > 0)[:, None])


def without_redundancy(task: Task, problem: Problem, scores: np.ndarray, weights: Any) -> Answer:
    """Take the best sentence, charge each other one its share of that score, and go on."""
    shares = row_shares(weights)

    def remaining(selected: list[int]) -> np.ndarray:
        taken = np.zeros(len(scores))
        taken[selected] = scores[selected]
        return scores - shares @ taken

    return _whole_sentences(task, problem, lambda sentences: pick_in_turn(sentences, remaining))


def one_sided(task: Task, problem: Problem, document: Document, damping: float) -> Answer:
    weights = neighbours(document)
    return without_redundancy(task, problem, pagerank(weights, damping), weights)


def _whole_sentences(task: Task, problem: Problem, choose: Callable[[Problem], Answer]) -> Answer:
    """Where the items are phrases, a chosen sentence keeps all of them."""
    form = problem.form
    if not isinstance(form, Compression):
        sentences_of(task, problem)
        return choose(problem)
    owners, count = form.chains.owners, form.sentence_count
    whole = Problem(
        Additive(np.zeros(count)), task.budget, np.bincount(owners, problem.costs), task.constraints
    )
    chosen = choose(whole.fixing(exclude=np.flatnonzero(np.diff(form.chains.bounds) == 0).tolist()))
    return Answer(np.flatnonzero(np.isin(owners, list(chosen.selected or ()))).tolist())
