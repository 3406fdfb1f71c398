"""Bounds one node: subgradient steps, with good sets picked up on the way."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.partial import Partial, Record, assign, copy_into, fits, offer, push
from optsum.algorithms.problem import Space
from optsum.algorithms.search.dual import LIVE, NEEDED, PACKED, Dual, fix, lay_lines, price_rows, step
from optsum.algorithms.search.node import Columns, Rows
from optsum.algorithms.search.presolve import CURVED
from optsum.algorithms.tolerance import cutoff
from optsum.forms.separable import SparseKernel
from optsum.jit.clock import now
from optsum.jit.kernel import Floats, leaf

# Chosen on the tuning halves of the benchmark data. They change speed only, never an answer's value.
_ROOT_STEPS, _NODE_STEPS = 30, 12
_ROOT_PATIENCE, _NODE_PATIENCE = 3, 5  # steps without progress before the pace is halved
_PACE, _MOMENTUM, _RECENCY = 1.6, 0.5, 1.05
_UNDERSHOOT = 5e-4  # aiming below the cutoff reaches it in finitely many steps
_LARGE = 200_000  # entries; with more, a single node can outlast the time limit


class Goal(NamedTuple):
    """What a set must beat to be of interest."""

    best: Record
    floor: float
    unit: float
    gap: float
    deadline: float


@leaf
def threshold(goal: Goal) -> float:
    return max(cutoff(goal.best.value[0], goal.unit, goal.gap), goal.floor)


@leaf
def _round(f: SparseKernel, space: Space, p: Partial, trial: Partial, r: Rows, d: Dual, best: Record) -> None:
    """Turn the last knapsack into a feasible set, and top it up greedily."""
    copy_into(trial, p)
    for place in range(d.tally[PACKED] - 1, -1, -1):
        item = r.items[d.packed[place]]
        if fits(space, trial, item, space.limits):
            gain = f.gain(trial.state, item)
            if gain > 0 or not space.packing:
                push(f, space, trial, item, gain)
    while True:
        offer(best, space, trial, -1, 0.0)
        chosen, most = -1, 0.0
        for row in d.live[: d.tally[LIVE]]:
            if r.gains[row] > most and fits(space, trial, r.items[row], space.limits):
                gain = f.gain(trial.state, r.items[row])
                if gain > most:
                    chosen, most = r.items[row], gain
        if chosen < 0:
            return
        push(f, space, trial, chosen, most)


@leaf
def descend(
    f: SparseKernel,
    space: Space,
    p: Partial,
    trial: Partial,
    r: Rows,
    c: Columns,
    d: Dual,
    goal: Goal,
    root: bool,
    penalties: Floats,
) -> tuple[float, int]:
    """The node's bound and the steps taken. With `penalties` to fill, no item is ruled out."""
    extra = max(d.tally[PACKED] - 10, 0)  # a long summary has more multipliers to settle
    most = _ROOT_STEPS + 4 * extra if root else _NODE_STEPS + extra // 8
    patience = _ROOT_PATIENCE + extra // 8 if root else _NODE_PATIENCE
    least, pace, weight, stalled, steps, next_rounding = np.inf, _PACE, 1.0, 0, 0, 0
    while steps < most:
        steps += 1
        paid = p.value[0] + lay_lines(f, p, c)
        price_rows(r, c, d)
        bound, price, share = fix(p, r, d, d.profits, paid, -np.inf if len(penalties) else threshold(goal))
        stalled += 1
        if bound < least:
            least, stalled = bound, 0
            assign(d.best_lifts, c.lifts[: c.ends[CURVED]])
            for row in range(d.tally[LIVE] if len(penalties) else 0):
                penalties[r.items[row]] = max(price * r.costs[row] - d.profits[row], 0.0)
            if root and steps >= next_rounding and bound > threshold(goal):
                next_rounding = steps + 3 + extra // 4
                _round(f, space, p, trial, r, d, goal.best)
        target = threshold(goal)
        if least <= target or d.tally[NEEDED] or (len(r.columns) > _LARGE and now() > goal.deadline):
            break
        if stalled >= patience:
            pace, stalled = pace / 2, 0
        if target == -np.inf:  # no feasible set is known yet
            target = least - 0.1 * abs(least) - 1e-3 * c.scales[0]
        weight *= _RECENCY if steps < 1000 else 1.0
        if not step(r, c, d, share, pace * (bound - target + _UNDERSHOOT * abs(target)), weight, _MOMENTUM):
            break
    if least > threshold(goal):
        assign(c.lifts, d.best_lifts[: c.ends[CURVED]])
        lay_lines(f, p, c)
        _round(f, space, p, trial, r, d, goal.best)
    return least, steps
