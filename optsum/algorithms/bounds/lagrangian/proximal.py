"""Solves a node's linear relaxation by the proximal method of multipliers, for long selections.

Subgradient steps have one length for thousands of multipliers, and stall. Here each multiplier answers to
its own column, so distant parts of a problem settle side by side, and the items' shares converge too.
All of this only chooses multipliers: the bound and the fixing come from pricing every row at them.
"""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.fixing import LIVE, PACKED, REQUIRED, bound_and_fix
from optsum.algorithms.bounds.interface import Goal, threshold
from optsum.algorithms.bounds.lagrangian.branching import branching_row
from optsum.algorithms.bounds.lagrangian.layout import END
from optsum.algorithms.bounds.lagrangian.presolve import CAPPED
from optsum.algorithms.bounds.lagrangian.pricing import price_columns, price_rows
from optsum.algorithms.bounds.lagrangian.probing import Probes, strongest_row
from optsum.algorithms.bounds.lagrangian.working_set import (
    PRICE,
    STEP,
    WorkingSet,
    change_step,
    index_by_column,
    sweep,
)
from optsum.algorithms.bounds.lagrangian.workspace import Descent, Relaxation
from optsum.algorithms.partial import Partial, copy_into, fits, offer, push
from optsum.algorithms.problem import Space
from optsum.algorithms.queue import Queue, complete
from optsum.forms.separable import SparseKernel
from optsum.jit.kernel import Flags, Floats, leaf
from optsum.jit.timer import expired

# Places in `Proximal.schedule`, after PRICE. See `Duals` for the first two. The rest concern one node: its
# rounds, its least bound, how fast that has lately fallen, and how far it is above the threshold.
SCALE, STIFFNESS, _ROUNDS, _LEAST, _FALL, _LEFT = range(1, 7)


class _Effort(NamedTuple):
    softening: float  # of the stiffness in each round
    tolerance: float  # the bound has settled once a round lowers it by less than this share of what is left
    precision: float  # of the shares
    most_rounds: int


# Chosen on the tuning instances of the benchmarks. They change speed only, never an answer's value.
_AT_ROOT = _Effort(softening=0.9, tolerance=0.005, precision=1e-5, most_rounds=120)
_AT_NODE = _Effort(softening=0.8, tolerance=0.15, precision=3e-4, most_rounds=30)
NODE_STIFFNESS, _PROBE_STIFFNESS, _LEAST_STIFFNESS = 0.15, 0.05, 0.01
_STIFFNESS_FOR_LEFT = 100.0  # multipliers need not move much further than the bound has left to fall
_MOVES_IN_ROUND, _ROUNDS_IN_CALL, _ROUNDS_TO_LEARN_SCALE = 4, 8, 20
_WORTH_REQUIRING = 0.1  # the share of the packed items; fewer do not pay for a new layout
_STAYING_PULL, _JOINING_PULL = -0.1, -0.05


def new_schedule(price: float, scale: float, stiffness: float) -> Floats:
    return np.array([price, scale, stiffness, 0.0, np.inf, 0.0, np.inf])


class Proximal(NamedTuple):
    shares: Floats  # of each item in the relaxation
    schedule: Floats
    awake: Flags  # the items of the working set
    working: WorkingSet
    probes: Probes
    queue: Queue

    @leaf
    def descend(
        self,
        f: SparseKernel,
        space: Space,
        node: Partial,
        constant: float,
        relaxed: Relaxation,
        trial: Partial,
        goal: Goal,
        root: bool,
        fixing: bool,
    ) -> Descent:
        """A few rounds, each of which sweeps the working set and then prices all rows."""
        candidates, rows, columns, profits, usage = relaxed
        count, effort = candidates.sizes[LIVE], _AT_ROOT if root else _AT_NODE
        least, work, settled = np.inf, self.probes.work[0], False
        self.probes.work[0] = 0.0
        for rounds in range(_ROUNDS_IN_CALL + 1):
            if rounds:
                if root and self.schedule[_ROUNDS] < _ROUNDS_TO_LEARN_SCALE:
                    _update_scale(self, relaxed)
                work += _run_round(self, relaxed, node.room[0], effort)
            paid = constant + price_columns(f, node, columns)
            price_rows(rows, columns, candidates, profits)
            knapsack = bound_and_fix(node, candidates, profits, paid, threshold(goal) if fixing else -np.inf)
            least = min(least, knapsack.bound)
            work += rows.sections[count - 1, END] + 20 * candidates.sizes[LIVE]
            self.schedule[_LEFT] = least - threshold(goal)
            if candidates.sizes[REQUIRED] < _WORTH_REQUIRING * candidates.sizes[PACKED]:
                candidates.sizes[REQUIRED] = 0
            if least <= threshold(goal) or candidates.sizes[REQUIRED] or not candidates.sizes[LIVE]:
                break
            settled = rounds > 0 and _has_settled(
                self, relaxed, paid + self.schedule[PRICE] * node.room[0], least, effort
            )
            if settled or (rounds and 2 * candidates.sizes[LIVE] < count) or expired(self.probes.timer):
                break
        for row in candidates.live[: candidates.sizes[LIVE]]:
            usage[row] = self.shares[candidates.items[row]]
        if fixing and settled:
            _offer_rounded(self, f, space, node, trial, goal)
        return Descent(least, work, not settled)

    @leaf
    def branching_row(self, relaxed: Relaxation, node: Partial) -> int:
        """The schedule then begins anew, for the two children."""
        schedule = self.schedule
        change_step(self.working, _step(schedule, _PROBE_STIFFNESS))
        row = strongest_row(self.probes, self.working, relaxed, node)
        schedule[STIFFNESS], schedule[_ROUNDS], schedule[_LEAST], schedule[_FALL] = (
            NODE_STIFFNESS,
            0,
            np.inf,
            0,
        )
        return row if row >= 0 else branching_row(relaxed)


@leaf
def _step(schedule: Floats, stiffness: float) -> float:
    return 1 / min(stiffness * schedule[SCALE], _STIFFNESS_FOR_LEFT * schedule[_LEFT])


@leaf
def _has_settled(method: Proximal, relaxed: Relaxation, paid: float, upper: float, effort: _Effort) -> bool:
    """Whether the bound has stopped falling, and the Lagrangian at the shares agrees with it."""
    candidates, schedule, estimate = relaxed.candidates, method.schedule, paid
    for row in candidates.live[: candidates.sizes[LIVE]]:
        reduced = relaxed.profits[row] - schedule[PRICE] * candidates.costs[row]
        estimate += method.shares[candidates.items[row]] * reduced
    fall = max(schedule[_LEAST] - upper, 0.0) if schedule[_LEAST] < np.inf else 0.0
    schedule[_LEAST], schedule[_FALL] = min(schedule[_LEAST], upper), (schedule[_FALL] + fall) / 2
    tolerance = effort.tolerance * schedule[_LEFT]
    steady = schedule[_FALL] <= tolerance and abs(schedule[_LEAST] - estimate) <= 4 * tolerance
    return schedule[_ROUNDS] >= (2 if steady else effort.most_rounds)


@leaf
def _update_scale(method: Proximal, relaxed: Relaxation) -> None:
    """Move the scale a little towards what a used item earns from the columns, so that it stays above 0."""
    candidates, earned, shares = relaxed.candidates, 0.0, 1e-9
    for row in candidates.live[: candidates.sizes[LIVE]]:
        share = method.shares[candidates.items[row]]
        earned += share * abs(relaxed.profits[row] - relaxed.rows.additive[row])
        shares += share
    method.schedule[SCALE] += 0.2 * (earned / shares - method.schedule[SCALE])


@leaf
def _choose_working_set(method: Proximal, relaxed: Relaxation, step: float) -> None:
    """Rows with a share, or near one, stay. Of the others that are near one, an even sample joins."""
    candidates, sections, working = relaxed.candidates, relaxed.rows.sections, method.working
    live, price = candidates.live[: candidates.sizes[LIVE]], method.schedule[PRICE]
    used, waiting = 0.0, 1.0  # entries
    for row in live:
        item, entries = candidates.items[row], sections[row, END] - sections[row, CAPPED]
        pull = step * (relaxed.profits[row] - price * candidates.costs[row])
        method.awake[item] = method.shares[item] > 0 or (method.awake[item] and pull > _STAYING_PULL)
        used += method.shares[item] * entries
        waiting += entries if not method.awake[item] and pull > _JOINING_PULL else 0.0
    rate = min((2 * used + 2000) / waiting, 1.0)
    count, turn = 0, method.schedule[_ROUNDS] * 0.618 % 1  # another sample in each round
    for row in live:
        item = candidates.items[row]
        pull = step * (relaxed.profits[row] - price * candidates.costs[row])
        if not method.awake[item] and pull > _JOINING_PULL:
            turn += rate
            if turn >= 1:
                turn, method.awake[item] = turn - 1, True
        if method.awake[item]:
            working.rows[count], working.costs[count] = row, candidates.costs[row]
            working.anchors[count], working.pulls[count] = method.shares[item], method.shares[item] + pull
            count += 1
    working.size[0], working.scalars[PRICE], working.scalars[STEP] = count, price, step


@leaf
def _run_round(method: Proximal, relaxed: Relaxation, room: float, effort: _Effort) -> float:
    """Returns its work."""
    schedule, working = method.schedule, method.working
    step = _step(schedule, schedule[STIFFNESS])
    _choose_working_set(method, relaxed, step)
    index_by_column(working, relaxed.rows, relaxed.columns)
    precision = min(effort.precision, 0.02 * schedule[_LEFT] * step)
    work = sweep(working, relaxed.columns, room, _MOVES_IN_ROUND, precision)
    for member in range(working.size[0]):
        method.shares[relaxed.candidates.items[working.rows[member]]] = working.anchors[member]
    schedule[PRICE] = working.scalars[PRICE]
    schedule[STIFFNESS] = max(schedule[STIFFNESS] * effort.softening, _LEAST_STIFFNESS)
    schedule[_ROUNDS] += 1
    return work + 10.0 * working.row_starts[working.size[0]]


@leaf
def _offer_rounded(
    method: Proximal, f: SparseKernel, space: Space, node: Partial, trial: Partial, goal: Goal
) -> None:
    """The items with more than half a share, topped up greedily."""
    copy_into(trial, node)
    for item in range(len(node.free)):
        if method.shares[item] > 0.5 and fits(space, trial, item, space.limits):
            push(f, space, trial, item, f.gain(trial.state, item))
    complete(f, space, trial, method.queue, True)
    offer(goal.best, space, trial, -1, 0.0)
