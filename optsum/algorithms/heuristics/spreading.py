"""Local search for max-min diversity: push the members apart until none is within a target of another."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.partial import Incumbent, assign, beats, incumbent_of, items_of
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.queue import draw, new_seed
from optsum.forms.diversity import MaxMinDiversity
from optsum.forms.pair_rows import PairRows, fetch
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, leaf
from optsum.jit.timer import expired, new_timer

MOST_ENTRIES = 2**27  # members times items
_ROW_CACHE = 2**22
_MARGINS = (1e-9, 0.004, 0.015, 0.04)  # by which the targets of successive rounds pass the best value
_SWEEPS = 60  # over the members, in a round


class _Layout(NamedTuple):
    members: Ints
    apart: Floats  # their distances
    weights: Floats  # of each pair's overlap; it grows while the overlap lasts
    counts: Ints  # of the items within the target of each member
    near: Ints  # those items
    overlaps: Floats  # and by what share of the target


@leaf
def _put(rows: PairRows, layout: _Layout, place: int, item: int, target: float) -> None:
    members, apart, _, counts, near, overlaps = layout
    members[place], distances, count = item, rows.table[fetch(rows, item)], 0
    for other in range(len(members)):
        apart[place, other] = apart[other, place] = distances[members[other]] if other != place else np.inf
    for other in range(len(distances)):
        if distances[other] < target:
            near[place, count], overlaps[place, count] = other, 1.01 - distances[other] / target
            count += 1
    counts[place] = count


@leaf
def _best_site(layout: _Layout, place: int, closed: Floats, costs: Floats, seed: Ints) -> int:
    """The item at which this member would overlap the others least; the scan starts anywhere, for ties."""
    assign(costs, closed)
    for other, member in enumerate(layout.members):
        if other != place:
            weight, near, overlaps = layout.weights[place, other], layout.near[other], layout.overlaps[other]
            for entry in range(layout.counts[other]):
                costs[near[entry]] += weight * overlaps[entry]
            costs[member] = np.inf
    best, first = layout.members[place], draw(seed, len(costs))
    least = costs[best]
    for start, end in ((first, len(costs)), (0, first)):
        for item in range(np.uint64(start), np.uint64(end)):
            if costs[item] < least:
                best, least = np.int64(item), costs[item]
    return best


def _spread(
    rows: PairRows, space: Space, best: Incumbent, patience: int, seed: Ints, deadline: float
) -> bool:
    """Improve `best`, and tell whether time ran out."""
    n, size, timer = len(space.costs), best.size[0], new_timer(deadline)
    layout = _Layout(
        members=best.items[:size].copy(),
        apart=np.empty((size, size)),
        weights=np.empty((size, size)),
        counts=np.zeros(size, np.int64),
        near=np.empty((size, n), np.uint32),
        overlaps=np.empty((size, n), np.float32),
    )
    members, apart, weights = layout[:3]
    closed, costs, moves, last_gain = np.empty(n), np.empty(n), 0, 0
    for item in range(n):
        closed[item] = 0.0 if space.allowed[item] else np.inf
    while moves - last_gain < patience:
        if draw(seed, 2):
            assign(members, best.items[:size])
        target = best.value[0] * (1 + _MARGINS[draw(seed, len(_MARGINS))]) or 1e-300
        weights[:] = 1.0
        for place in range(size):
            if expired(timer):
                return True
            _put(rows, layout, place, members[place], target)
        for _ in range(_SWEEPS):
            for place in range(size):
                moves += 1
                if space.allowed[members[place]] and apart[place].min() < target:
                    if expired(timer):
                        return True
                    item = _best_site(layout, place, closed, costs, seed)
                    if item != members[place]:
                        _put(rows, layout, place, item, target)
            value = np.inf
            for place in range(size):
                for other in range(place):
                    value = min(value, apart[place, other])
                    factor = 1.2 + draw(seed, 60) / 100 if apart[place, other] < target else 0.95
                    weights[place, other] = weights[other, place] = max(factor * weights[place, other], 1.0)
            if beats(value, best):
                assign(best.items, members)
                best.value[0], last_gain = value, moves
            if value >= target:
                break
    return False


def spread(problem: Problem, run: Run, floor: Answer, patience: int = 0) -> Answer:
    """From the set of `floor`, until `patience` moves bring nothing. Only the count may bind."""
    form, best, size = problem.form, incumbent_of(problem, floor.selected), len(floor.selected or ())
    assert isinstance(form, MaxMinDiversity)
    if size < 2 or size * form.n > MOST_ENTRIES:
        return floor
    run.follow(problem, lambda: items_of(best))
    patience = patience if patience > 0 else min(20 * form.n, 2000 * size) * size
    timed_out = run_kernel(
        _spread, form.rows(_ROW_CACHE), problem.space, best, patience, new_seed(run.seed), run.deadline
    )
    return Answer(items_of(best), floor.bound, timed_out=floor.timed_out or timed_out)
