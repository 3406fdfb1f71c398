"""Discourse trees over sentences, induced from their similarities."""

import numpy as np
from numpy.typing import ArrayLike

from optsum.structure.dependency import DependencyTree, tree_marginals
from optsum.structure.model import finite, square

DAMPING = 0.9


def arc_scores(similarity: ArrayLike) -> np.ndarray:
    """Log scores [parent, child], with node 0 the root and sentence i as node i + 1.

    A sentence's centrality is its summed similarity to the others. An arc weighs the pair's similarity times
    the parent's centrality. The root's arc to a sentence weighs what an arc from a typical neighbour would:
    the mean nearest-neighbour similarity times the sentence's own centrality. Similarities are made
    symmetric, and those of 0 or less forbid the arc.
    """
    matrix = square(similarity, "similarity", least=0)
    np.fill_diagonal(matrix, 0)
    matrix = finite(matrix, "similarity", matrix.shape)
    matrix = ((matrix + matrix.T) / 2).clip(min=0)
    centrality = matrix.sum(axis=1)
    linked = centrality > 0
    scores = np.full((len(matrix) + 1, len(matrix) + 1), -np.inf)
    scores[0, 1:] = 0  # a sentence like no other can only hang from the root, at any score
    if linked.any():
        with np.errstate(divide="ignore"):
            scores[1:, 1:] = np.log(matrix) + np.log(centrality)[:, None]
        scores[0, 1:][linked] = np.log(matrix.max(axis=1)[linked].mean()) + np.log(centrality[linked])
    return scores


def discourse_rank(similarity: ArrayLike) -> np.ndarray:
    """Each sentence's DiscourseRank: PageRank in which a sentence votes for its likely parents.

    This is the ranking step of Isonuma, Mori and Sakata (2019) alone, without their neural model.
    """
    votes = tree_marginals(arc_scores(similarity))
    size = len(votes)
    votes[1:, 0] = 1 / max(size - 1, 1)
    return np.linalg.solve(np.eye(size) - DAMPING * votes, np.full(size, (1 - DAMPING) / size))[1:]


def induced_parents(similarity: ArrayLike) -> np.ndarray:
    """Each sentence's parent in the best tree, and -1 for a child of the root."""
    return DependencyTree(arc_scores(similarity)).best()[1:] - 1
