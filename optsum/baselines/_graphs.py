"""Graphs whose nodes are sentences, and the random walk on them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from optsum.algorithms.problem import Run
from optsum.baselines._ranking import check_time
from optsum.errors import InputError
from optsum.text.document import MAX_SIMILARITIES, Document

MOST_DAMPING = 0.99
_BLOCK_PAIRS = 2_000_000  # some hundredths of a second

Weigh = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def content_counts(document: Document) -> sparse.csr_array:
    """Sentences x content words, or x all words if there are none."""
    return document.counts(1, drop_stopwords=any(document.tokens(drop_stopwords=True)))[0]


def product_graph(vectors: sparse.csr_array, weigh: Weigh, run: Run) -> sparse.csr_array:
    """Edges weigh(rows, columns, dot products), a block of rows at a time so that the work can stop."""
    n, transposed = vectors.shape[0], vectors.T.tocsr()
    if min(n**2, (np.diff(transposed.indptr).astype(float) ** 2).sum()) > MAX_SIMILARITIES:
        raise InputError(f"{n:,} sentences could need over {MAX_SIMILARITIES:,} similarities; split the text")
    step, blocks = max(_BLOCK_PAIRS // n, 1), []
    for first in range(0, n, step):
        check_time(run)
        block = (vectors[first : first + step] if step < n else vectors) @ transposed
        rows = first + np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
        block.data = weigh(rows, block.indices, block.data).astype(float, copy=False)
        block.eliminate_zeros()
        blocks.append(block)
    return sparse.vstack(blocks, format="csr") if len(blocks) > 1 else blocks[0]


def pagerank(weights: Any, damping: float, run: Run, restarts: np.ndarray | None = None) -> np.ndarray:
    """The stationary distribution of a walk on symmetric `weights`, as networkx defines it.

    It starts anew at each node in proportion to `restarts`, or else evenly.
    It works on the matrix, since building a graph of it would take far longer than the walk.
    """
    if not 0 <= damping <= MOST_DAMPING:
        raise InputError(f"damping must lie between 0 and {MOST_DAMPING}, not {damping}")
    n = weights.shape[0]
    degrees = weights @ np.ones(n)
    shares = np.divide(damping, degrees, out=np.zeros(n), where=degrees > 0)
    starts = 1 / n if restarts is None else restarts / restarts.sum()
    ranks, change = np.full(n, 1 / n), 1.0
    while change > 1e-12:
        check_time(run)
        moved = weights @ (ranks * shares)
        moved += (1 - moved.sum()) * starts
        ranks, change = moved, np.abs(moved - ranks).sum()
    return ranks
