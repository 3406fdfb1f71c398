"""The graph of each unit vector's nearest others."""

import math

import numpy as np
from scipy import sparse

from optsum.forms.gram import unit_rows

_PROBES = 8  # cells in which an item's neighbours are sought
_BLOCK = 1 << 22


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def _blocks(rows: np.ndarray, width: int) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) * width // _BLOCK + 1)


def _cells(units: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The members of each k-means cell, and the items that look there."""
    n, count = len(units), math.isqrt(len(units))
    sample = units[np.random.default_rng(0).choice(n, min(40 * count, n), replace=False)]
    centres = sample[:count]
    for _ in range(5):
        members = (
            np.ones(len(sample), units.dtype),
            ((sample @ centres.T).argmax(axis=1), range(len(sample))),
        )
        centres = unit_rows(sparse.csr_array(members, shape=(count, len(sample))) @ sample)
    homes, near = np.empty(n, int), np.empty((n, min(_PROBES, count)), int)
    for rows in _blocks(np.arange(n), count):
        scores = units[rows] @ centres.T
        homes[rows], near[rows] = scores.argmax(axis=1), _largest(scores, near.shape[1])
    return [(np.flatnonzero(homes == cell), np.nonzero(near == cell)[0]) for cell in np.unique(homes)]


def neighbour_graph(units: np.ndarray, count: int, approximate: bool) -> sparse.csr_array:
    """Column u holds the positive cosines of unit vector u with itself and its `count` nearest others."""
    n = len(units)
    best, found = np.zeros((n, count), units.dtype), np.zeros((n, count), np.int32)
    for members, seekers in _cells(units) if approximate else [(np.arange(n), np.arange(n))]:
        candidates = units[members].T
        for rows in _blocks(seekers, len(members) + count):
            cosines = units[rows] @ candidates
            cosines[rows[:, None] == members] = 0
            scores = np.hstack([best[rows], cosines])
            kept = _largest(scores, count)
            earlier = np.take_along_axis(found[rows], np.minimum(kept, count - 1), axis=1)
            found[rows] = np.where(kept < count, earlier, members[np.maximum(kept - count, 0)])
            best[rows] = np.take_along_axis(scores, kept, axis=1)
    others = sparse.csc_array((best.ravel(), found.ravel(), np.arange(n + 1) * count), shape=(n, n))
    return sparse.csr_array(others + sparse.diags_array(units.any(axis=1).astype(float)))
