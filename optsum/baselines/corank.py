"""Wan 2011."""

from typing import Any

import numpy as np

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._bilingual import neighbours, row_shares, without_redundancy
from optsum.errors import InputError
from optsum.task import Task
from optsum.translation.segmentation import source_document

_MOST_ROUNDS = 1000


def corank_scores(target: Any, source: Any, across: Any, alpha: float) -> np.ndarray:
    """The translations' scores; each side has a share alpha from itself and the rest from the other."""
    within_target, within_source, between = (row_shares(weights).T for weights in (target, source, across))
    ranks = np.full((2, target.shape[0]), 1 / target.shape[0])
    for _ in range(_MOST_ROUNDS):
        u, v = ranks
        moved = alpha * np.array([within_target @ u, within_source @ v])
        moved += (1 - alpha) * np.array([between @ v, between @ u])
        moved += ranks  # the same fixed point, but no swinging between two states
        ranks = moved / moved.sum(axis=1, keepdims=True)
        if np.abs(ranks - (u, v)).sum() < 1e-10:
            break
    return ranks[0]


def select(task: Task, problem: Problem, run: Run, *, alpha: float = 0.5) -> Answer:
    """CoRank: source and translated sentences rank each other, less redundancy. No guarantee."""
    if not 0 <= alpha <= 1:
        raise InputError(f"corank:alpha must lie between 0 and 1, not {alpha}")
    source = source_document(task)
    target_weights, source_weights = neighbours(task.document), neighbours(source)
    across = (task.document.similarity * source.similarity).sqrt()
    scores = corank_scores(target_weights, source_weights, across, alpha)
    return without_redundancy(task, problem, scores, target_weights)
