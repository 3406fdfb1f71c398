"""Maximal marginal relevance, Carbonell and Goldstein 1998."""

import numpy as np

from optsum.algorithms import clock
from optsum.algorithms.orderings import Basket
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._ranking import sentences_of
from optsum.errors import InputError
from optsum.task import Task


def select(task: Task, problem: Problem, run: Run, *, lambda_: float = 0.7) -> Answer:
    """Picks by lambda * cosine to the centroid - (1 - lambda) * largest cosine to a pick. No guarantee."""
    if not 0 <= lambda_ <= 1:
        raise InputError(f"mmr:lambda must lie between 0 and 1, not {lambda_}")
    with clock.paused():
        vectors = sentences_of(task, problem).tfidf
    centroid = vectors.sum(axis=0)
    relevance = vectors @ centroid / (np.linalg.norm(centroid) or 1)
    basket, redundancy, candidates = Basket(problem), np.zeros(problem.n), np.arange(problem.n)
    picked = basket.selected
    while True:
        for item in picked:
            redundancy = np.maximum(redundancy, vectors @ vectors[[item]].toarray()[0])
        room = problem.space.capacity - problem.cost(basket.selected)
        candidates = candidates[problem.costs[candidates] <= room]
        scores = (lambda_ * relevance - (1 - lambda_) * redundancy)[candidates].round(12)
        ranked = candidates[np.argsort(-scores, kind="stable")]
        best = next((int(item) for item in ranked if basket.fits(item)), None)
        if best is None:
            return Answer(basket.selected)
        basket.add(best)
        picked = [best]
