"""A bound for additive functions: the fractional knapsack with a cut on the number of items.

The cut has one multiplier, which is found exactly (Martello and Toth 1997).
"""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.fixing import (
    LIVE,
    PACKED,
    Candidates,
    bound_and_fix,
    list_required,
    new_candidates,
    reset_candidates,
)
from optsum.algorithms.bounds.interface import Goal, Verdict, threshold
from optsum.algorithms.bounds.units import usable_capacity
from optsum.algorithms.knapsack import pack
from optsum.algorithms.partial import Partial, begin, copy_into, offer, push
from optsum.algorithms.problem import Space
from optsum.forms.separable import SparseKernel
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Flags, Floats, Ints, leaf

_MOST_STEPS, _MOST_SWAPS = 30, 4


class _Point(NamedTuple):
    """The bound at one multiplier, as a function of which it is convex."""

    multiplier: float
    bound: float
    slope: float


class CountedKnapsack(NamedTuple):
    """A node's rows are its free items, from the cheapest up."""

    memory: Floats
    by_cost: Ints  # all items
    unusable: float  # the part of the budget that no set can fill
    candidates: Candidates
    values: Floats
    profits: Floats  # the values less the multiplier
    ones: Floats
    taken: Flags
    trial: Partial

    @leaf
    def evaluate(
        self, f: SparseKernel, space: Space, node: Partial, goal: Goal, root: bool, required: Ints
    ) -> Verdict:
        candidates, size = self.candidates, 0
        for item in self.by_cost:
            node.free[item] &= f.additive[item] > 0
            if node.free[item]:
                candidates.items[size], candidates.costs[size] = item, space.costs[item]
                self.values[size] = f.additive[item]
                size += 1
        reset_candidates(candidates, size)
        room = node.room[0]
        node.room[0] = max(room - self.unusable, 0.0)
        plain = _point(self, node, 0.0, 0.0)
        multiplier, count = 0.0, 0.0
        if plain.bound > threshold(goal):
            _round(self, f, space, node, size, goal)
            multiplier, count = _cut(self, node, plain, threshold(goal))
        constant = _shift(self, node, multiplier, count)
        upper = bound_and_fix(node, candidates, self.profits, constant, threshold(goal)).bound
        node.room[0] = room
        return Verdict(upper, list_required(candidates, required), again=False, work=10.0 * size)

    @leaf
    def branch(self, node: Partial, free_without: Flags) -> int:
        """The item that the knapsack splits. Without it, no dearer item that is worth less is needed."""
        candidates = self.candidates
        split = candidates.packed[0] if candidates.sizes[PACKED] else candidates.live[0]
        for row in candidates.live[: candidates.sizes[LIVE]]:
            if candidates.costs[row] >= candidates.costs[split] and self.values[row] <= self.values[split]:
                free_without[candidates.items[row]] = False
        return candidates.items[split]


@leaf
def _shift(bound: CountedKnapsack, node: Partial, multiplier: float, count: float) -> float:
    """Charge each row the multiplier and refund it `count` times. Returns the constant, rounded up."""
    size = bound.candidates.sizes[LIVE]
    for row in range(size):
        bound.profits[row] = bound.values[row] - multiplier
    return node.value[0] + multiplier * count + 1e-14 * abs(multiplier) * count


@leaf
def _point(bound: CountedKnapsack, node: Partial, multiplier: float, count: float) -> _Point:
    constant = _shift(bound, node, multiplier, count)
    knapsack = bound_and_fix(node, bound.candidates, bound.profits, constant, -np.inf)
    return _Point(multiplier, knapsack.bound, count - (bound.candidates.sizes[PACKED] - 1 + knapsack.share))


@leaf
def _cut(bound: CountedKnapsack, node: Partial, plain: _Point, least: float) -> tuple[float, float]:
    """The multiplier and the count of a cut that the plain knapsack breaks; zeros if there is none.

    A positive multiplier says that no more items fit; a negative one, that no fewer can beat `least`.
    """
    _, costs, sizes, live, packed, _, densities = bound.candidates
    rows, whole = live[: sizes[LIVE]], np.floor(-plain.slope)
    if plain.bound <= least or whole == -plain.slope:
        return 0.0, 0.0
    if pack(bound.ones, costs, rows, node.room[0], packed, densities)[0] < whole + 1 - 1e-6:
        count, stride = whole, plain.bound - node.value[0]
    elif node.value[0] + pack(bound.values, bound.ones, rows, whole, packed, densities)[0] <= least:
        count, stride = whole + 1, node.value[0] - plain.bound
    else:
        return 0.0, 0.0
    near = best = _Point(0.0, plain.bound, count + plain.slope)
    far = _point(bound, node, stride, count)
    for _ in range(_MOST_STEPS if near.slope * far.slope < 0 else 0):
        # The next multiplier is where the tangents on the two sides of the least bound meet.
        rise = far.bound - near.bound + far.slope * (near.multiplier - far.multiplier)
        step = rise / (near.slope - far.slope)
        if not 0 < step / (far.multiplier - near.multiplier) < 1:  # so the multiplier keeps its sign
            break
        new = _point(bound, node, near.multiplier + step, count)
        best = new if new.bound < best.bound else best
        if new.bound <= max(least, near.bound + near.slope * step + 1e-12 * abs(new.bound)):
            break
        near, far = (new, far) if new.slope * near.slope > 0 else (near, new)
    return far.multiplier if far.bound < best.bound else best.multiplier, count


@leaf
def _round(
    bound: CountedKnapsack, f: SparseKernel, space: Space, node: Partial, size: int, goal: Goal
) -> None:
    """Offer the last knapsack's whole rows, after the best few additions and swaps."""
    candidates, costs, values, taken = bound.candidates, bound.candidates.costs, bound.values, bound.taken
    room = node.room[0]
    for row in range(size):
        taken[row] = False
    for place in range(candidates.sizes[PACKED] - 1, -1, -1):
        row = candidates.packed[place]
        if costs[row] <= room:
            taken[row], room = True, room - costs[row]
    for _ in range(_MOST_SWAPS):
        leaving, entering, most, reach, richest = -1, -1, 0.0, 0, -1
        for out in range(-1, size):  # -1 takes nothing out
            if out >= 0 and not taken[out]:
                continue
            freed, lost = (costs[out], values[out]) if out >= 0 else (0.0, 0.0)
            while reach < size and costs[reach] <= room + freed:
                if not taken[reach] and (richest < 0 or values[reach] > values[richest]):
                    richest = reach
                reach += 1
            if richest >= 0 and values[richest] - lost > most:
                leaving, entering, most = out, richest, values[richest] - lost
        if entering < 0:
            break
        taken[entering], room = True, room - costs[entering]
        if leaving >= 0:
            taken[leaving], room = False, room + costs[leaving]
    copy_into(bound.trial, node)
    for row in range(size):
        if taken[row] and costs[row] <= bound.trial.room[0]:
            push(f, space, bound.trial, candidates.items[row], values[row])
    offer(goal.best, space, bound.trial, -1, 0.0)


def counted_knapsack(f: SparseKernel, space: Space) -> CountedKnapsack:
    """For a form with no columns, and no side constraints."""
    n = len(space.costs)
    return CountedKnapsack(
        memory=np.zeros(0),
        by_cost=np.argsort(space.costs, kind="stable"),
        unusable=float(space.capacity - run_kernel(usable_capacity, space)),
        candidates=new_candidates(n),
        values=np.empty(n),
        profits=np.empty(n),
        ones=np.ones(n),
        taken=np.empty(n, np.bool_),
        trial=begin(f, space, np.zeros(0)),
    )
