"""Branch and bound for any kernel: a set's best extension is at most a knapsack of its ceilings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.bounds.interface import Goal, exact_threshold, threshold
from optsum.algorithms.partial import (
    Incumbent,
    Partial,
    begin,
    copy_into,
    fits,
    incumbent_of,
    items_of,
    offer,
    push,
)
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, jitable, leaf
from optsum.jit.timer import Timer, expired, interrupted, new_timer


class _Level(NamedTuple):
    """A set and the items that may extend it, densest first. Child i omits the first i of them."""

    chosen: Partial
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
    bound = level.chosen.value[0]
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
    f: Any,
    space: Space,
    level: _Level,
    candidates: Ints,
    submodular: bool,
    bounded: bool,
    best: Incumbent,
    timer: Timer,
) -> None:
    """Score every one-item extension, and keep those that could be extended in turn."""
    chosen, count, cheapest = level.chosen, 0, np.inf
    for item in candidates:
        cheapest = min(cheapest, space.costs[item])
    for item in candidates:
        if not fits(space, chosen, item, space.loose_limits):
            continue
        if expired(timer):
            return
        gain = f.gain(chosen.state, item)
        if gain <= 0 and submodular and space.packing:
            continue
        if chosen.value[0] + gain > best.value[0]:
            offer(best, space, chosen, item, gain)
        if 2 * cheapest > chosen.room[0]:
            continue
        level.gains[item] = gain
        density = 0.0
        if bounded:
            level.ceilings[item] = ceiling = max(gain if submodular else f.ceiling(chosen.state, item), 0.0)
            density = ceiling / space.costs[item] if space.costs[item] > 0 else np.inf
        level.items[count], level.densities[count] = item, density
        count += 1
    level.span[0], level.span[1] = 0, count
    _sort(level)


def _search(
    f: Any, space: Space, state: Floats, submodular: bool, bounded: bool, goal: Goal, work: float
) -> float:
    """Returns a bound on the sets that it left unseen, -inf if none."""
    levels, best = [_new_level(f, space, state)], goal.best
    timer = new_timer(goal.deadline)
    offer(best, space, levels[0].chosen, -1, 0.0)
    _expand(f, space, levels[0], levels[0].items, submodular, bounded, best, timer)
    if interrupted(timer):
        return np.inf
    depth, unseen = 0, -np.inf
    while depth >= 0:
        level = levels[depth]
        place, room = level.span[0], level.chosen.room[0]
        if place + 1 >= level.span[1]:
            depth -= 1
            continue
        bound = _suffix_bound(space, level, place, room) if bounded else np.inf
        if interrupted(timer) or work < 0 or bound <= threshold(goal):
            unseen = max(unseen, bound)
            depth -= 1
            continue
        level.span[0] += 1
        work -= level.span[1] - place + len(space.costs) / 4
        item = level.items[place]
        if depth + 1 == len(levels):
            levels.append(_new_level(f, space, state))
        depth += 1
        child = levels[depth]
        copy_into(child.chosen, level.chosen)
        push(f, space, child.chosen, item, level.gains[item])
        _expand(f, space, child, level.items[place + 1 : level.span[1]], submodular, bounded, best, timer)
        if interrupted(timer) or expired(timer):  # back to the parent, whose bound covers this child
            level.span[0] -= 1
            depth -= 1
    return unseen if unseen > exact_threshold(goal) else -np.inf


def marginal_search(
    problem: Problem, run: Run, start: Sequence[int] | None, prune: bool = True, work: float = np.inf
) -> Answer:
    """Without `prune`, or for a form with no ceilings, this scores every feasible set.

    It gives up after about `work` gains.
    """
    form = problem.form
    goal = Goal(incumbent_of(problem, start), -np.inf, 0.0, run.gap, form.empty_value, run.deadline)
    submodular, bounded = prune and form.submodular, prune and form.bounded
    run.follow(problem, lambda: items_of(goal.best))
    unseen = run_kernel(_search, form.kernel, problem.space, form.start(), submodular, bounded, goal, work)
    method = "marginal bound" if bounded else "enumeration"
    proven = unseen == -np.inf
    timed_out = not proven and run.remaining <= 0
    return Answer(items_of(goal.best), form.empty_value + unseen, proven, method=method, timed_out=timed_out)
