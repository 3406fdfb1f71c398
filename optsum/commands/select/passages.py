"""Passages for a prompt: the most relevant ones that fit, with near copies counted once."""

import numpy as np
from scipy import sparse

from optsum.forms.functions import FacilityLocation
from optsum.forms.gram import unit_rows
from optsum.jit.kernel import Floats, Ints

_NEAR = 0.1  # of the mean distance within the first block
_ROUNDING = 1e-5  # of a cosine in single precision
_BLOCK = 100
_BUDGETS_LISTED = 4
_LISTED_UNDER_CONSTRAINTS = 5000  # rows, since a constraint may bar all of the first ones


def cosines(vectors: np.ndarray, query: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors), dtype=np.float64)
    return vectors @ (query / np.linalg.norm(query)).astype(vectors.dtype) / np.where(lengths > 0, lengths, 1)


def distinct_relevance(
    vectors: np.ndarray, scores: Floats, budget: float, costs: Floats | None, constrained: bool = False
) -> FacilityLocation:
    """A passage is worth 1 / rank² among the distinct ones, and of near copies only the best chosen counts.

    Ranks need no scale, so any encoder or reranker will do. Passages past the shortlist are worth nothing.

    >>> vectors = np.array([[1.0, 0], [1, 0], [0, 1]])
    >>> distinct_relevance(vectors, np.array([9, 9, 2]), 2, None).value([0, 1, 2])
    1.25
    """
    order = np.argsort(-scores, kind="stable")
    sizes = np.ones(len(order)) if costs is None else costs
    sizes = np.where(sizes <= budget, sizes, 0)
    least = _LISTED_UNDER_CONSTRAINTS if constrained else 0
    leaders = _leaders(vectors, order, sizes, _BUDGETS_LISTED * budget, least)
    listed = order[: len(leaders)]
    distinct, groups = np.unique(leaders, return_inverse=True)
    levels, ahead = np.unique(-scores[listed[distinct]], return_index=True)  # equal scores share a rank
    worth = (1 + np.interp(-scores[listed], levels, ahead)) ** -2.0
    by_row = np.argsort(listed)
    starts = np.searchsorted(listed[by_row], np.arange(len(order) + 1))
    return FacilityLocation(
        sparse.csr_array((worth[by_row], groups[by_row], starts), shape=(len(order), len(distinct)))
    )


def _leaders(vectors: np.ndarray, order: Ints, sizes: Floats, enough: float, least: int) -> Ints:
    """For each of the first places in `order`, that of the best distinct passage that it copies, or its own.

    The list ends once it has `least` rows, and distinct ones of `enough` size in all.
    """
    leaders, total = np.arange(len(order)), 0.0
    distinct, distinct_units = leaders[:0], vectors[:0]
    for start in range(0, len(order), _BLOCK):
        places = np.arange(start, min(start + _BLOCK, len(order)))
        units = unit_rows(vectors[order[places]])
        inner = units @ units.T
        if not start:
            near = 1 - max(_NEAR * (1 - inner.mean()), _ROUNDING)
        close = np.hstack([units @ distinct_units.T >= near, np.tril(inner >= near, -1)])
        others, leads = np.append(distinct, places), np.ones(close.shape[1], bool)
        for row in np.flatnonzero(close.any(axis=1)).tolist():
            first = (copied := close[row] & leads).argmax()
            if copied[first]:
                leaders[start + row], leads[len(distinct) + row] = others[first], False
        new = leads[len(distinct) :]
        distinct, distinct_units = others[leads], np.concatenate([distinct_units, units[new]])
        total += sizes[order[places[new]]].sum()
        if total >= enough and start + _BLOCK >= least:
            break
    return leaders[: start + _BLOCK]
