"""Exact samples of dependency trees: random walks where they finish, and conditioning where they do not."""

import numpy as np

from optsum.jit.compiled import compiled
from optsum.structure.elimination import ZERO, Weights, eliminate, from_log
from optsum.structure.model import choose


def sample_trees(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Trees whose root may have many children. The scores must allow one."""
    size = len(scores)
    incoming = scores.T[1:]
    cumulative = np.exp(incoming - incoming.max(axis=1, keepdims=True)).cumsum(axis=1)
    trees = np.full((count, size), -1)
    # The length of Wilson's walks is independent of the tree they give, so giving up adds no bias.
    finished = _walk(np.ascontiguousarray(cumulative), trees, 1000 * size, int(rng.integers(2**32)))
    for tree in np.flatnonzero(~finished):
        trees[tree] = sample_by_conditioning(scores, rng)
    return trees


@compiled
def _walk(cumulative: np.ndarray, trees: np.ndarray, patience: int, seed: int) -> np.ndarray:
    """Fill each tree by Wilson's loop-erased walks, and say which took no more than `patience` steps."""
    np.random.seed(seed)  # Numba's own generator, not NumPy's
    finished = np.zeros(len(trees), np.bool_)
    for tree, parents in enumerate(trees):
        attached = np.zeros(len(parents), np.bool_)
        attached[0] = True
        steps = 0
        for start in range(1, len(parents)):
            node = start
            while not attached[node] and steps <= patience:
                row = cumulative[node - 1]
                parents[node] = np.searchsorted(row, np.random.random() * row[-1], side="right")
                node = parents[node]
                steps += 1
            node = start
            while not attached[node] and steps <= patience:
                attached[node] = True
                node = parents[node]
        finished[tree] = steps <= patience
    return finished


def sample_by_conditioning(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw each parent given those drawn before, in cubic time whatever the scores.

    A parent's chance is its arc's weight times the chance that a walk from it meets the root before the
    child. Halving the undecided nodes lets them share the eliminations that find those chances.
    """
    size = len(scores)
    parents = np.full(size, -1)
    arcs = from_log(scores.T)

    def decide(nodes: np.ndarray, weights: Weights) -> None:
        # Columns are `nodes`, root first. Rows are `nodes`, then where a walk from any node first meets them.
        count = len(nodes)
        if count == 2:
            child = nodes[1]
            mantissa = arcs.mantissa[child] * weights.mantissa[2:, 0]
            exponent = arcs.exponent[child] + weights.exponent[2:, 0]
            with np.errstate(divide="ignore"):
                parents[child] = choose(np.log(mantissa) + (exponent - exponent.max()) * np.log(2), rng)
            return
        early, late = np.arange(1, (count + 1) // 2), np.arange((count + 1) // 2, count)
        walks = np.arange(count, count + size)
        for kept, removed in (early, late), (late, early):
            order = np.concatenate([[0], kept, removed])
            decided = parents[nodes[order]]
            # A node whose parent is decided moves on as a walk from that parent does.
            half = weights.take(np.concatenate([np.where(decided < 0, order, count + decided), walks]), order)
            keep = np.arange(len(kept) + 1)
            eliminate(*half, len(keep))
            decide(nodes[order[keep]], half.take(np.concatenate([keep, walks]), keep))

    stay = np.eye(size)
    start = Weights(np.vstack([arcs.mantissa, stay]), np.vstack([arcs.exponent, np.where(stay, 0, ZERO)]))
    decide(np.arange(size), start)
    return parents
