"""Branch and bound for any kernel: a set's best extension is at most a knapsack of its ceilings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.partial import (
    Partial,
    Record,
    begin,
    copy_into,
    fits,
    items_of,
    offer,
    push,
    record_of,
)
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.tolerance import cutoff
from optsum.jit.clock import now
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, jitable, leaf


class _Level(NamedTuple):
    """A set and the items that may extend it, densest first. Child i omits the first i of them."""

    p: Partial
    items: Ints
    gains: Floats
    ceilings: Floats
    densities: Floats
    span: Ints  # the next child and the number of items


@jitable
def _new_level(f: Any, space: Space, state: Floats) -> _Level:
    n = len(space.costs)
    return _Level(
        begin(f, space, state), np.arange(n), np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(2, np.int64)
    )


@leaf
def _suffix_bound(space: Space, level: _Level, start: int, room: float) -> float:
    bound = level.p.value[0]
    for place in range(start, level.span[1]):
        item = level.items[place]
        if space.costs[item] > room:
            return bound + level.densities[place] * room
        bound += level.ceilings[item]
        room -= space.costs[item]
    return bound


@leaf
def _sort(level: _Level) -> None:
    """Shell's sort: it allocates nothing, and gains from the parent's order being nearly right."""
    items, densities, stride = level.items, level.densities, 1
    while stride < level.span[1] // 32:
        stride = 3 * stride + 1
    while stride:
        for last in range(stride, level.span[1]):
            place, item, density = last, items[last], densities[last]
            while place >= stride and densities[place - stride] < density:
                items[place], densities[place] = items[place - stride], densities[place - stride]
                place -= stride
            items[place], densities[place] = item, density
        stride //= 3


@leaf
def _expand(
    f: Any, space: Space, level: _Level, candidates: Ints, submodular: bool, bounded: bool, best: Record
) -> None:
    """Score every one-item extension, and keep those that could be extended in turn."""
    p, count, cheapest = level.p, 0, np.inf
    for item in candidates:
        cheapest = min(cheapest, space.costs[item])
    for item in candidates:
        if not fits(space, p, item, space.loose_limits):
            continue
        gain = f.gain(p.state, item)
        if gain <= 0 and submodular and space.packing:
            continue
        if p.value[0] + gain > best.value[0]:
            offer(best, space, p, item, gain)
        if 2 * cheapest > p.room[0]:
            continue
        level.gains[item] = gain
        density = 0.0
        if bounded:
            level.ceilings[item] = ceiling = max(gain if submodular else f.ceiling(p.state, item), 0.0)
            density = ceiling / space.costs[item] if space.costs[item] > 0 else np.inf
        level.items[count], level.densities[count] = item, density
        count += 1
    level.span[0], level.span[1] = 0, count
    _sort(level)


def _search(
    f: Any,
    space: Space,
    state: Floats,
    submodular: bool,
    bounded: bool,
    best: Record,
    gap: float,
    deadline: float,
    stride: int,
) -> float:
    """Returns a bound on the sets that it left unseen, -inf if none."""
    levels = [_new_level(f, space, state)]
    offer(best, space, levels[0].p, -1, 0.0)
    _expand(f, space, levels[0], levels[0].items, submodular, bounded, best)
    depth, work, unseen, late = 0, 0, -np.inf, False
    while depth >= 0:
        level = levels[depth]
        place, room = level.span[0], level.p.room[0]
        if place + 1 >= level.span[1]:
            depth -= 1
            continue
        bound = _suffix_bound(space, level, place, room) if bounded else np.inf
        if late or bound <= cutoff(best.value[0], 0.0, gap):
            unseen = max(unseen, bound)
            depth -= 1
            continue
        level.span[0] += 1
        item = level.items[place]
        if depth + 1 == len(levels):
            levels.append(_new_level(f, space, state))
        depth += 1
        child = levels[depth]
        copy_into(child.p, level.p)
        push(f, space, child.p, item, level.gains[item])
        _expand(f, space, child, level.items[place + 1 : level.span[1]], submodular, bounded, best)
        work += level.span[1] - place
        if work > stride:
            work, late = 0, now() > deadline
    return unseen if unseen > cutoff(best.value[0], 0.0, 0.0) else -np.inf


def marginal_search(problem: Problem, run: Run, start: Sequence[int] | None, prune: bool = True) -> Answer:
    """Without `prune`, or for a form with no ceilings, this scores every feasible set."""
    form = problem.form
    best = record_of(problem, start)
    stride = 2000 if isinstance(form.kernel, tuple) else 0  # gains between looks at the clock
    flags = (prune and form.submodular, prune and form.bounded)
    gap = 0.0 if form.empty_value else run.gap
    unseen = run_kernel(
        _search, form.kernel, problem.space, form.start(), *flags, best, gap, run.deadline, stride
    )
    method = "marginal bound" if flags[1] else "enumeration"
    proven = unseen == -np.inf
    timed_out = not proven and run.remaining <= 0
    return Answer(items_of(best), form.empty_value + unseen, proven, method=method, timed_out=timed_out)
