"""What the baselines share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from optsum.algorithms.heuristics.orderings import Basket
from optsum.algorithms.problem import Answer, Problem
from optsum.errors import InputError, NotApplicable
from optsum.task import Task
from optsum.text.document import Document

MOST_DAMPING = 0.99


def sentences_of(task: Task, problem: Problem) -> Document:
    """The document, provided that the problem's items are its sentences."""
    if len(task.document.sentences) != problem.n:
        raise NotApplicable("this baseline chooses whole sentences")
    return task.document


def pagerank(weights: Any, damping: float) -> np.ndarray:
    """The stationary distribution of a walk on symmetric `weights`, as networkx defines it.

    It works on the matrix, since building a graph of it would take far longer than the walk.
    """
    if not 0 <= damping <= MOST_DAMPING:
        raise InputError(f"damping must lie between 0 and {MOST_DAMPING}, not {damping}")
    n = weights.shape[0]
    degrees = weights @ np.ones(n)
    shares = np.divide(damping, degrees, out=np.zeros(n), where=degrees > 0)
    ranks, change = np.full(n, 1 / n), 1.0
    while change > 1e-12:
        moved = weights @ (ranks * shares)
        moved += (1 - moved.sum()) / n
        ranks, change = moved, np.abs(moved - ranks).sum()
    return ranks


def content_counts(document: Document) -> Any:
    """Sentences x content words, or x all words if there are none."""
    return document.counts(1, drop_stopwords=any(document.tokens(drop_stopwords=True)))[0]


def pick_in_turn(problem: Problem, scores: Callable[[list[int]], np.ndarray]) -> Answer:
    """Add the fitting item that scores highest, given those chosen so far, until none fits."""
    basket, open_items = Basket(problem), np.ones(problem.n, dtype=bool)
    while True:
        selected = basket.selected
        current = scores(selected).round(12)
        open_items &= problem.costs <= problem.space.capacity - problem.cost(selected)
        while open_items.any():
            best = int(np.where(open_items, current, -np.inf).argmax())
            open_items[best] = False
            if basket.fits(best):
                basket.add(best)
                break
        else:
            return Answer(selected)
