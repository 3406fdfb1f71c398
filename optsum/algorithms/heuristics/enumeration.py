"""Partial enumeration: greedy from every small set."""

from typing import Any

import numpy as np

from optsum.algorithms.bounds.lagrangian.linear import linear_bound
from optsum.algorithms.heuristics.greedy import incumbent
from optsum.algorithms.heuristics.guarantees import FULL, HALF, guarantee
from optsum.algorithms.knapsack import pack
from optsum.algorithms.partial import (
    Partial,
    Record,
    assign,
    begin,
    copy_into,
    fits,
    items_of,
    offer,
    push,
    record_of,
)
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.queue import Queue, choose, load, new_queue
from optsum.errors import InputError
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, leaf
from optsum.jit.timer import expired, interrupted, new_timer


@leaf
def _complete(
    f: Any, space: Space, p: Partial, q: Queue, lazy: bool, best: Record, top: float, penalties: Floats
) -> None:
    """Finish a set greedily, giving up once its items' penalties show that it cannot win."""
    for item in range(len(q.stamps)):
        q.stamps[item] = -1
    load(q, p, space, p.room[0])
    while top > best.value[0]:
        item = choose(f, space, p, q, lazy, False)
        if item < 0:
            offer(best, space, p, -1, 0.0)
            return
        push(f, space, p, item, q.gains[item])
        top -= penalties[item]


def _enumerate(
    f: Any,
    space: Space,
    state: Floats,
    depth: int,
    submodular: bool,
    best: Record,
    top: float,
    penalties: Floats,
    deadline: float,
) -> bool:
    """Visit the seeds in lexicographic order, and tell whether the time sufficed for all.

    No set is worth more than `top` less its items' penalties.
    """
    n = len(space.costs)
    seeds = [begin(f, space, state) for _ in range(depth + 2)]
    work = seeds[-1]
    gains, everything = np.zeros((depth, n)), np.arange(n)
    cursors, tops = np.zeros(depth + 1, np.int64), np.full(depth + 1, top)
    bounds, prices = np.full(depth, np.inf), np.zeros(depth)
    packed, densities = np.empty(n + 1, np.int64), np.empty(n + 1)
    q = new_queue(np.zeros(n), np.full(n, -1, np.int64), space.costs, deadline)
    visits = new_timer(deadline)
    level, entering = 0, True
    while level >= 0:
        seed = seeds[level]
        if entering:
            entering = False
            for item in range(n):
                if expired(q.timer):
                    return False
                usable = seed.free[item] and space.costs[item] <= seed.room[0]
                gains[level, item] = f.gain(seed.state, item) if usable else 0.0
            if submodular:
                bound, price, _, _ = pack(
                    gains[level], space.costs, everything, seed.room[0], packed, densities
                )
                bounds[level], prices[level] = seed.value[0] + bound, price
        item = cursors[level]
        if item == n or tops[level] <= best.value[0]:
            level -= 1
            continue
        cursors[level] += 1
        gain = gains[level, item]
        if not fits(space, seed, item, space.limits) or (gain <= 0 and submodular and space.packing):
            continue
        tops[level + 1] = tops[level] - penalties[item]
        marginal = bounds[level] + min(0.0, gain - prices[level] * space.costs[item])
        if min(tops[level + 1], marginal) <= best.value[0]:
            continue
        if expired(visits):
            return False
        child = seeds[level + 1]
        copy_into(child, seed)
        push(f, space, child, item, gain)
        offer(best, space, child, -1, 0.0)
        copy_into(work, child)
        assign(q.gains, gains[level])
        _complete(f, space, work, q, submodular and space.packing, best, tops[level + 1], penalties)
        if interrupted(q.timer):
            return False
        if level + 1 < depth:
            level, entering = level + 1, True
            cursors[level] = item + 1
    return True


def enumerate_seeds(problem: Problem, run: Run, *, depth: int = 2) -> Answer:
    """Greedy from every set of up to `depth` items. 1-1/e at depth 2 or 3, (1-1/e)/2 at depth 1."""
    if depth not in (1, 2, 3):
        raise InputError(f"depth must be 1, 2 or 3, not {depth}")
    form, floor = problem.form, incumbent(problem, run)
    if run.remaining <= 0:
        return floor._replace(timed_out=True)
    best = record_of(problem, floor.selected)
    top, penalties = linear_bound(problem, run, floor.selected)
    arguments = (problem.space, form.start(), depth, form.submodular, best, top, penalties, run.deadline)
    ended = run_kernel(_enumerate, form.kernel, *arguments)
    ratio = guarantee(problem, FULL if ended and depth > 1 else HALF)
    return Answer(
        items_of(best), min(floor.bound, form.empty_value + top), guarantee=ratio, timed_out=not ended
    )
