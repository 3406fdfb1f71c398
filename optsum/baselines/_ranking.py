"""What the baselines share: picking sentences in turn, and keeping to the user's time limit."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
from scipy import sparse

from optsum.algorithms.heuristics.orderings import Basket, lead
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.errors import NotApplicable
from optsum.forms.base import Form
from optsum.forms.compression import Compression
from optsum.forms.functions import Additive
from optsum.jit import clock
from optsum.task import Task
from optsum.text.document import Document

Parameters = ParamSpec("Parameters")
Baseline = Callable[Concatenate[Task, Problem, Run, Parameters], Answer]


def sentences_of(task: Task, problem: Problem) -> Document:
    """The document, provided that the problem's items are its sentences."""
    if len(task.document.sentences) != problem.n:
        raise NotApplicable("this baseline chooses whole sentences")
    return task.document


def places(document: Document) -> np.ndarray:
    """Each sentence's place in its own document, from 0."""
    return np.arange(len(document.sources)) - np.searchsorted(document.sources, document.sources)


def in_first_sentences(document: Document, counts: sparse.csr_array) -> np.ndarray:
    """For each column, whether the first sentence of some document holds it."""
    return counts[np.flatnonzero(places(document) == 0)].sum(axis=0) > 0


def without_short(problem: Problem, document: Document, min_words: int) -> Problem:
    """The problem without sentences under `min_words` words, unless no other would be left."""
    short = document.costs("words") < min_words
    if not np.any(problem.space.allowed & ~short & (problem.costs <= problem.budget)):
        return problem
    return problem.fixing(exclude=np.flatnonzero(short).tolist())


def maximize(form: Form, solver: Callable[[Problem, Run], Answer], problem: Problem, run: Run) -> Answer:
    """The solver's set for a baseline's own `form`. Its bound and proof say nothing about the problem's."""
    answer = solver(problem.with_form(form), run)
    return Answer(answer.selected, timed_out=answer.timed_out)


def whole_sentences(task: Task, problem: Problem, choose: Callable[[Problem], Answer]) -> Answer:
    """Let `choose` pick sentences. Where the items are phrases, a chosen sentence keeps all of them."""
    form = problem.form
    if not isinstance(form, Compression):
        sentences_of(task, problem)
        return choose(problem)
    owners, count = form.chains.owners, form.sentence_count
    whole = Problem(
        Additive(np.zeros(count)), task.budget, np.bincount(owners, problem.costs), task.constraints
    )
    whole = whole.fixing(exclude=np.flatnonzero(np.diff(form.chains.bounds) == 0).tolist())
    chosen = choose(task.without_repeats(whole))
    return chosen._replace(selected=np.flatnonzero(np.isin(owners, list(chosen.selected or ()))).tolist())


def lead_if_late(select: Baseline[Parameters]) -> Baseline[Parameters]:
    """A baseline that runs out of time before it has scores answers with the text's order, and says so."""

    @wraps(select)
    def timed(
        task: Task, problem: Problem, run: Run, /, *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Answer:
        try:
            return select(task, problem, run, *args, **kwargs)
        except TimeoutError:
            answer = whole_sentences(task, problem, lambda sentences: lead(sentences, run))
            return answer._replace(method="lead", timed_out=True)

    return timed


def check_time(run: Run) -> None:
    """Raise the TimeoutError that `lead_if_late` catches, once a limit that the user set has passed."""
    if run.overdue:
        raise TimeoutError


def stoppable(run: Run, function: Callable[..., np.ndarray], *arguments: Any, slow: bool) -> np.ndarray:
    """Call library code that reads no clock. A slow call gets a process that a limit or Ctrl-C can end."""
    check_time(run)
    if not slow:
        return function(*arguments)
    from optsum.algorithms import isolation

    return isolation.call(function, arguments, run.hard_deadline - clock.now())


def pick_in_turn(problem: Problem, run: Run, rescore: Callable[[list[int]], np.ndarray]) -> Answer:
    """Add the fitting item that scores highest, until none fits.

    `rescore` is told the items added since its last call. An item that it gives -inf is passed over.
    """
    basket, open_items = Basket(problem), problem.space.allowed.copy()
    added = basket.selected
    room = problem.space.capacity - problem.cost(added)
    while True:
        # `fits` has the last word, so the rounding of `room` must not close an item.
        open_items &= problem.costs <= room + 1e-9 * problem.space.capacity
        for item in _best_first(np.where(open_items, rescore(added).round(12), -np.inf)):
            if run.overdue:
                return Answer(basket.selected, timed_out=True)
            if basket.fits(item):
                break
            open_items[item] = not problem.space.packing  # a child may fit once its parent is in
        else:
            return Answer(basket.selected)
        basket.add(item)
        added, open_items[item] = [item], False
        room -= problem.costs[item]


def _best_first(scores: np.ndarray) -> Iterator[int]:
    """The best item nearly always fits, so the others are sorted only on demand."""
    if count := np.count_nonzero(scores > -np.inf):
        yield int(scores.argmax())
        yield from np.argsort(-scores, kind="stable")[1:count].tolist()
