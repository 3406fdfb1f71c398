"""Strong branching: try a few sweeps with an item in and with it out, and remember what each cost.

Many shares are fractional only because items tie. A branch on those doubles the tree and gains nothing.
The estimates choose the branch, and never enter a bound.
"""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.lagrangian.presolve import CURVED
from optsum.algorithms.bounds.lagrangian.working_set import PRICE, STEP, WorkingSet, sweep
from optsum.algorithms.bounds.lagrangian.workspace import Relaxation
from optsum.algorithms.partial import Partial, assign
from optsum.jit.kernel import Flags, Floats, Ints, leaf
from optsum.jit.timer import Timer, expired, new_timer

_WHOLE = 0.02  # a share this near to 0 or 1 is not worth a branch
_FORCE = 1e3  # a pull that keeps an item in or out
_MOVES, _PRECISION = 6, 3e-3  # of a probe
_NEW_AT_ROOT, _NEW_AT_NODE, _REPEATED = 100, 6, 2  # items probed before a branch
_MOST_VISITS = 4000  # to each of the working set's entries, after which no new item is probed


class Probes(NamedTuple):
    branchings: Ints
    known: Flags  # by item
    costs_in: Floats  # how far the bound fell, for each unit by which the share moved
    costs_out: Floats
    fresh: Flags  # by member: probed at this node
    multipliers: Floats  # these four keep the node's state during a probe
    anchors: Floats
    pulls: Floats
    scalars: Floats
    work: Floats  # done and not yet counted
    timer: Timer


def new_probes(n: int, width: int, deadline: float) -> Probes:
    return Probes(
        branchings=np.zeros(1, np.int64),
        known=np.zeros(n, np.bool_),
        costs_in=np.zeros(n),
        costs_out=np.zeros(n),
        fresh=np.zeros(n, np.bool_),
        multipliers=np.empty(width),
        anchors=np.empty(n),
        pulls=np.empty(n),
        scalars=np.empty(2),
        work=np.zeros(1),
        timer=new_timer(deadline),
    )


@leaf
def _estimate(working: WorkingSet, relaxed: Relaxation, room: float) -> float:
    """The Lagrangian at the working set's shares, up to a constant."""
    columns, total = relaxed.columns, 0.0
    for member in range(working.size[0]):
        total += working.anchors[member] * (working.pulls[member] - working.anchors[member])
    total = total / working.scalars[STEP] + working.scalars[PRICE] * room
    for u in range(columns.ends[CURVED]):
        total += columns.multipliers[u] * columns.slacks[u]
    return total


@leaf
def _probe(
    probes: Probes, working: WorkingSet, relaxed: Relaxation, room: float, member: int, share: float
) -> float:
    """The estimate with a member's share held at 0 or 1. The state is put back afterwards."""
    count, width, force = working.size[0], relaxed.columns.ends[CURVED], _FORCE if share else -_FORCE
    for u in range(width):
        working.moving[u] = False
    assign(working.told, working.anchors[:count])
    working.pulls[member] += force + share - working.anchors[member]
    working.anchors[member] = share
    probes.work[0] += sweep(working, relaxed.columns, room, _MOVES, _PRECISION)
    working.pulls[member] -= force
    estimate = _estimate(working, relaxed, room)
    assign(relaxed.columns.multipliers, probes.multipliers[:width])
    assign(working.anchors, probes.anchors[:count])
    assign(working.pulls, probes.pulls[:count])
    assign(working.scalars, probes.scalars)
    return estimate


@leaf
def _most_promising(
    probes: Probes, working: WorkingSet, relaxed: Relaxation, node: Partial, known: bool
) -> int:
    """The best fractional member among those probed before, or among the others; -1 if there is none."""
    chosen, most = -1, 0.0
    for member in range(working.size[0]):
        item, share = relaxed.candidates.items[working.rows[member]], working.anchors[member]
        if _WHOLE < share < 1 - _WHOLE and node.free[item] and probes.known[item] == known:
            score = share * (1 - share)
            if known:
                score *= probes.costs_in[item] * probes.costs_out[item]
            if score > most:
                chosen, most = member, score
    return chosen


@leaf
def strongest_row(probes: Probes, working: WorkingSet, relaxed: Relaxation, node: Partial) -> int:
    """The row whose two branches promise the largest product of falls; -1 if no share is fractional."""
    room, count = node.room[0], working.size[0]
    assign(probes.multipliers, relaxed.columns.multipliers[: relaxed.columns.ends[CURVED]])
    assign(probes.anchors, working.anchors[:count])
    assign(probes.pulls, working.pulls[:count])
    assign(probes.scalars, working.scalars)
    for member in range(count):
        probes.fresh[member] = False
    before, least_fall = _estimate(working, relaxed, room), 1e-6 / working.scalars[STEP]
    new = _NEW_AT_NODE if probes.branchings[0] else _NEW_AT_ROOT
    probes.branchings[0] += 1
    for turn in range(new + _REPEATED):
        if turn < new and probes.work[0] > _MOST_VISITS * (working.row_starts[count] + 1e4):
            continue
        member = _most_promising(probes, working, relaxed, node, turn >= new)
        if member < 0 or probes.fresh[member] or expired(probes.timer):
            continue
        item, share = relaxed.candidates.items[working.rows[member]], working.anchors[member]
        fall_in = before - _probe(probes, working, relaxed, room, member, 1.0)
        fall_out = before - _probe(probes, working, relaxed, room, member, 0.0)
        probes.costs_in[item] = max(fall_in, least_fall) / (1 - share)
        probes.costs_out[item] = max(fall_out, least_fall) / share
        probes.known[item] = probes.fresh[member] = True
    member = _most_promising(probes, working, relaxed, node, True)
    return working.rows[member] if member >= 0 else -1
