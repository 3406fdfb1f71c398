"""Decides one threshold on clusters of items, which are split only where that matters (Contardo 2020)."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.search.dispersion.cliques import FOUND, STOPPED, Graph, find_clique, has, put
from optsum.forms.pair_rows import PairRows, entry
from optsum.jit.kernel import Floats, Ints, jitable, leaf
from optsum.jit.timer import Timer, expired, interrupted, new_timer

_MOST_CLUSTERS = 8192
_MOST_PAIRS = 2000  # of points, that are tried one by one
_ROUNDING = 1 + 1e-11  # of distances, in the triangle inequality


class Clusters(NamedTuple):
    """Each is a stretch of `items` that begins with its centre."""

    rows: PairRows
    threshold: float
    items: Ints
    starts: Ints
    ends: Ints
    radii: Floats  # inf where the triangle inequality may fail
    scratch: Floats


@leaf
def _centres_apart(clusters: Clusters, first: int, second: int) -> float:
    return entry(
        clusters.rows, clusters.items[clusters.starts[first]], clusters.items[clusters.starts[second]]
    )


@leaf
def _are_joined(clusters: Clusters, first: int, second: int, work: Floats, timer: Timer) -> bool:
    """Whether an item of one may be beyond the threshold from an item of the other."""
    rows, threshold, items, starts, ends, radii, _ = clusters
    apart, cost = _centres_apart(clusters, first, second), 5 + len(rows.axes)
    work[0] -= cost
    if apart > threshold or (apart + radii[first] + radii[second]) * _ROUNDING <= threshold:
        return apart > threshold
    if len(rows.cache) and (ends[first] - starts[first]) * (ends[second] - starts[second]) > _MOST_PAIRS:
        return True  # splitting will tell sooner
    for item in items[starts[first] : ends[first]]:
        work[0] -= cost
        if (entry(rows, item, items[starts[second]]) + radii[second]) * _ROUNDING > threshold:
            if expired(timer):
                return True
            for other in items[starts[second] : ends[second]]:
                work[0] -= cost
                if entry(rows, item, other) > threshold:
                    return True
    return False


@leaf
def _measure(rows: PairRows, origin: int, items: Ints, distances: Floats) -> int:
    """Write the distances from `origin`, and return the place of the largest."""
    farthest = 0
    for place, item in enumerate(items):
        distances[place] = entry(rows, origin, item)
        farthest = place if distances[place] > distances[farthest] else farthest
    return farthest


@leaf
def _centre(clusters: Clusters, cluster: int) -> None:
    """Put first the item nearest to the middle of two far ones, and find the radius."""
    rows, items = clusters.rows, clusters.items[clusters.starts[cluster] : clusters.ends[cluster]]
    left, right, middle = clusters.scratch[0], clusters.scratch[1], 0
    pole = items[_measure(rows, items[0], items, left)]
    _measure(rows, items[_measure(rows, pole, items, left)], items, right)
    for place in range(len(items)):
        middle = place if max(left[place], right[place]) < max(left[middle], right[middle]) else middle
    items[0], items[middle] = items[middle], items[0]
    radius = left[_measure(rows, items[0], items, left)]
    clusters.radii[cluster] = radius if len(rows.cache) or len(items) == 1 else np.inf


@leaf
def _split(clusters: Clusters, cluster: int, new: int) -> None:
    """Part a cluster of several items by which of two far ones is nearer."""
    rows, items = clusters.rows, clusters.items[clusters.starts[cluster] : clusters.ends[cluster]]
    left, right, kept = clusters.scratch[0], clusters.scratch[1], 0
    pole = items[_measure(rows, items[0], items, left)]
    _measure(rows, items[_measure(rows, pole, items, left)], items, right)
    for place in range(len(items)):
        if left[place] < right[place]:
            items[kept], items[place] = items[place], items[kept]
            kept += 1
    border = clusters.starts[cluster] + (kept if 0 < kept < len(items) else len(items) // 2)
    clusters.starts[new], clusters.ends[new], clusters.ends[cluster] = border, clusters.ends[cluster], border
    _centre(clusters, cluster)
    _centre(clusters, new)


@leaf
def _link(clusters: Clusters, graph: Graph, cluster: int, other: int, possible: bool, timer: Timer) -> None:
    joined = possible and _are_joined(clusters, cluster, other, graph.work, timer)
    put(graph.edges[cluster], other, joined)
    put(graph.edges[other], cluster, joined)


@leaf
def _to_split(clusters: Clusters, clique: Ints, place: int) -> int:
    """The larger of this cluster and a later one whose centre is too near its own; -1 if there is none."""
    own, sizes = clique[place], clusters.ends
    for other in clique[place + 1 :]:
        if _centres_apart(clusters, own, other) <= clusters.threshold:
            larger = sizes[own] - clusters.starts[own] >= sizes[other] - clusters.starts[other]
            return own if larger else other
    return -1


@jitable
def _new_clusters(rows: PairRows, threshold: float, items: Ints) -> Clusters:
    most = min(len(items), _MOST_CLUSTERS)
    starts, ends = np.zeros(most, np.int64), np.full(most, len(items))
    clusters = Clusters(rows, threshold, items, starts, ends, np.empty(most), np.empty((2, len(items))))
    _centre(clusters, 0)
    return clusters


def seek_far_items(
    rows: PairRows, threshold: float, items: Ints, found: Ints, work: float, deadline: float
) -> int:
    """Fill `found` with some of `items` that are all further apart than `threshold`, which is not negative.

    Returns FOUND, NONE or STOPPED. Rows that are worked out from points must obey the triangle inequality.
    """
    clusters, timer, count, cluster = _new_clusters(rows, threshold, items), new_timer(deadline), 1, 0
    most = len(clusters.starts)
    words = (most + 63) // 64
    graph = Graph(np.zeros((most, words), np.uint64), np.zeros(words, np.uint64), np.full(1, work))
    while cluster < count:  # until no cluster can hold two of the items sought
        if not _are_joined(clusters, cluster, cluster, graph.work, timer):
            put(graph.alive, cluster, True)
            for other in range(cluster):
                _link(clusters, graph, cluster, other, True, timer)
            cluster += 1
        elif count == most or interrupted(timer):
            return STOPPED
        else:
            _split(clusters, cluster, count)
            count += 1
        if graph.work[0] < 0 or expired(timer):
            return STOPPED
    while True:
        outcome, before = find_clique(graph, count, found, timer), count
        if outcome != FOUND:
            return outcome
        for place in range(len(found)):
            cluster = _to_split(clusters, found, place)
            if cluster < 0 or clusters.ends[cluster] - clusters.starts[cluster] == 1:
                continue
            if count == most:
                return STOPPED
            _split(clusters, cluster, count)
            put(graph.alive, count, True)
            for other in range(count):
                possible = has(graph.edges[cluster], other) and has(graph.alive, other)
                _link(clusters, graph, cluster, other, possible, timer)
                _link(clusters, graph, count, other, possible, timer)
            count += 1
        if interrupted(timer):
            return STOPPED
        if count == before:
            for place in range(len(found)):
                found[place] = items[clusters.starts[found[place]]]
            return FOUND
