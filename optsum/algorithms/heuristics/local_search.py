"""Tabu search over additions, removals and swaps, with noisy greedy restarts."""

from typing import Any

import numpy as np

from optsum.algorithms.bounds.lagrangian.linear import applies, linear_bound
from optsum.algorithms.heuristics.greedy import incumbent
from optsum.algorithms.heuristics.neighbours import Index, index_of, take_out, update_gains
from optsum.algorithms.partial import (
    Partial,
    Record,
    assign,
    beats,
    begin,
    copy_into,
    fits,
    items_of,
    offer,
    push,
    record_of,
    satisfied,
)
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.queue import complete, draw, new_queue, new_seed
from optsum.algorithms.tolerance import cutoff
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, leaf
from optsum.jit.timer import Timer, expired, interrupted, new_timer

_WINDOW = 64  # the most members tried for removal in one move
_BLOCK = 32


@leaf
def _best_addition(
    space: Space, p: Partial, gains: Floats, barred: Ints, move: int, best: Record, to_beat: float
) -> int:
    """The item that takes the set's value highest above `to_beat`; a barred one only for a new record."""
    chosen, least, room = -1, to_beat - p.value[0], p.room[0]
    for first in range(0, len(gains), _BLOCK):
        last, hopeful = min(first + _BLOCK, len(gains)), False
        for item in range(np.uint64(first), np.uint64(last)):  # a test that vectorizes
            hopeful |= (gains[item] > least) & (space.costs[item] <= room)
        for item in range(first, last if hopeful else 0):
            if gains[item] > least and fits(space, p, item, space.limits) and satisfied(space, p, item):  # noqa: SIM102
                if barred[item] < move or beats(p.value[0] + gains[item], best):
                    chosen, least = item, gains[item]
    return chosen


@leaf
def _rebuild(f: Any, space: Space, origin: Partial, items: Ints, p: Partial, timer: Timer) -> None:
    """Make `p` the set of `items`, from scratch so that no rounding error piles up."""
    copy_into(p, origin)
    for item in items:
        if p.free[item] and not expired(timer):
            push(f, space, p, item, f.gain(p.state, item))


def _tabu(
    f: Any,
    space: Space,
    state: Floats,
    index: Index,
    submodular: bool,
    best: Record,
    top: float,
    patience: int,
    seed: Ints,
    deadline: float,
) -> bool:
    """Improve `best` until it nears the bound `top` or patience ends; tell whether time ran out first."""
    n = len(space.costs)
    origin, p, rest = begin(f, space, state), begin(f, space, state), begin(f, space, state)
    gains, rest_gains, barred = np.zeros(n), np.zeros(n), np.zeros(n, np.int64)
    q = new_queue(np.zeros(n), np.zeros(n, np.int64), np.zeros(n), deadline)
    timer, swaps = q.timer, new_timer(deadline)  # one counts gains, the other passes over all items
    _rebuild(f, space, origin, best.items[: max(best.size[0], 0)], p, timer)
    move, last_gain, restart_at, stale = 0, 0, min(5000, patience // 5), True
    while move - last_gain < patience and top > cutoff(best.value[0], 0.0, 0.0):
        move += 1
        if move >= restart_at:
            copy_into(p, origin)
            for item in range(n):
                q.divisors[item] = space.costs[item] * (1 + draw(seed, 1000) / 2000)
            complete(f, space, p, q, submodular and space.packing)
            restart_at, stale = move + min(5000, patience // 5), True
        if stale:
            update_gains(f, index, -1, p, p, gains, timer)
            stale = False
        if offer(best, space, p, -1, 0.0):
            last_gain = move
        if interrupted(timer) or expired(swaps):
            return True
        # An addition must gain, or it would only clutter the set.
        to_beat = p.value[0] if satisfied(space, p, -1) else -np.inf
        leaving, entering = -1, _best_addition(space, p, gains, barred, move, best, to_beat)
        value = p.value[0] + gains[entering] if entering >= 0 else -np.inf
        members = p.size[0] - origin.size[0]
        offset = draw(seed, max(members, 1))
        for turn in range(min(members, _WINDOW)):
            place = origin.size[0] + (offset + turn) % members
            if barred[p.items[place]] >= move:
                continue
            take_out(f, space, index, origin, p, place, rest, timer)
            if rest.value[0] > max(value, p.value[0]) and satisfied(space, rest, -1):
                leaving, entering, value = place, -1, rest.value[0]
            assign(rest_gains, gains)
            update_gains(f, index, p.items[place], p, rest, rest_gains, timer)
            if interrupted(timer) or expired(swaps):
                return True
            item = _best_addition(space, rest, rest_gains, barred, move, best, value)
            if item >= 0:
                leaving, entering, value = place, item, rest.value[0] + rest_gains[item]
        if leaving < 0 and entering < 0 and members:
            leaving = origin.size[0] + offset  # no swap fits, so make room
        if leaving >= 0:
            item = p.items[leaving]
            barred[item] = move + 5 + draw(seed, 10)
            take_out(f, space, index, origin, p, leaving, rest, timer)
            update_gains(f, index, item, p, rest, gains, timer)
            _rebuild(f, space, origin, rest.items[: rest.size[0]], p, timer)
            if interrupted(timer):
                return True
            stale = not len(index.items)
        if entering >= 0:
            barred[entering] = move + 1 + draw(seed, 3)
            copy_into(rest, p)
            push(f, space, p, entering, f.gain(p.state, entering))
            update_gains(f, index, entering, rest, p, gains, timer)
            stale = False
    offer(best, space, p, -1, 0.0)
    return False


def local_search(problem: Problem, run: Run, *, patience: int = 0) -> Answer:
    """Tabu search from greedy's set, until `patience` moves bring nothing (default n^2/2). No guarantee."""
    return improve(problem, run, incumbent(problem, run), patience)


def improve(problem: Problem, run: Run, floor: Answer, patience: int = 0) -> Answer:
    """Tabu search from the set of `floor`, whose bound is kept unless a lower one is found."""
    if run.remaining <= 0:
        return floor._replace(timed_out=True)
    form = problem.form
    best = record_of(problem, floor.selected)
    top = min(linear_bound(problem, run, floor.selected)[0], floor.bound - form.empty_value)
    indexed, index = index_of(form, applies(problem))
    moves = patience if patience > 0 else max(200, problem.n**2 // 2)
    arguments = (index, form.submodular, best, top, moves, new_seed(run.seed), run.deadline)
    timed_out = run_kernel(_tabu, indexed.kernel, problem.space, indexed.start(), *arguments)
    return Answer(items_of(best), form.empty_value + top, timed_out=timed_out)
