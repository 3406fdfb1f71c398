"""The maximum spanning arborescence of a dense graph (Chu, Liu and Edmonds), in quadratic time."""

import numpy as np

from optsum.errors import InputError


def best_parents(scores: np.ndarray, single_root: bool) -> np.ndarray:
    """The parent of each node in a best tree, and -1 for node 0. An error if there is no tree."""
    size = len(scores)
    # A group is a node or a contracted cycle of groups. For each outside node, it has the score of the best
    # arc from there and the member which that arc enters.
    incoming = list(np.ascontiguousarray(scores.T))
    entered = [np.full(size, node) for node in range(size)]
    outermost = np.arange(size)
    enclosing: dict[int, int] = {}
    source: dict[int, int] = {}
    group = 1
    while group < len(incoming):
        source[group] = _best_source(incoming[group], outermost == group, single_root)
        cycle = [group]
        while (above := outermost.item(source[cycle[-1]])) in source and above != group:
            cycle.append(above)
        if above == group:
            gains = np.array([incoming[member] - incoming[member][source[member]] for member in cycle])
            best = gains.argmax(axis=0), np.arange(size)
            entered.append(np.array([entered[member] for member in cycle])[best])
            for member in cycle:
                enclosing[member] = len(incoming)
                outermost[outermost == member] = len(incoming)
            incoming.append(gains[best])
        group += 1

    parents = np.full(size, -1)
    while source:  # outermost groups first: an arc into a cycle displaces the cycle's own arc to that member
        group, parent = source.popitem()
        member = entered[group].item(parent)
        parents[member] = parent
        while member != group:
            del source[member]
            member = enclosing[member]
    if single_root and (forced := np.flatnonzero(parents == 0)).size > 1:
        raise InputError(f"the scores allow no tree with one child of the root: it needs {forced.size}")
    return parents


def _best_source(incoming: np.ndarray, members: np.ndarray, root_last: bool) -> int:
    """Taking the root only as a last resort gives the best tree among those with the fewest root arcs."""
    outside = np.where(members, -np.inf, incoming)
    source = int(outside[1:].argmax()) + 1
    if outside[source] > (-np.inf if root_last else outside[0]):
        return source
    if outside[0] == -np.inf:
        raise InputError(f"the scores allow no tree: node {members.argmax()} cannot be reached from the root")
    return 0
