"""The few rows that the relaxation uses or may soon use, held by column, and coordinate descent on them.

A row's *pull* is its anchor, the share that it last had, plus a step times its reduced profit. Its share
is that pull, clipped to the range from 0 to 1.
"""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.lagrangian.layout import Columns, Rows
from optsum.algorithms.bounds.lagrangian.presolve import CAPPED, CURVED
from optsum.jit.kernel import Flags, Floats, Ints, inlined, leaf

PRICE, STEP = range(2)  # places in `WorkingSet.scalars`
_NEAR = 0.1  # a row whose pull is less than this below 0 may soon have a share
_DEPTH = 0.15  # lists reach this share as far below a multiplier as its largest entry is above it
_LEAST_RESPONSE = 3.0  # a step in a multiplier allows for at least so many rows to respond


class WorkingSet(NamedTuple):
    size: Ints
    scalars: Floats  # the price of a unit of room, and the step
    rows: Ints  # its members
    costs: Floats
    anchors: Floats
    pulls: Floats
    starts: Ints  # of each column's entries
    members: Ints
    amounts: Floats
    cuts: Floats  # smaller entries of the column are not listed
    lowest: Floats  # the largest of those
    moving: Flags  # whether the column's multiplier may have to move
    told: Floats  # the share that each member had when its columns were last set moving
    row_starts: Ints  # of each member's listed entries in `columns`
    columns: Ints


def new_working_set(n: int, width: int, entries: int) -> WorkingSet:
    return WorkingSet(
        size=np.zeros(1, np.int64),
        scalars=np.zeros(2),
        rows=np.empty(n, np.uint32),
        costs=np.empty(n),
        anchors=np.empty(n),
        pulls=np.empty(n),
        starts=np.empty(width + 2, np.uint32),
        members=np.empty(entries, np.uint32),
        amounts=np.empty(entries),
        cuts=np.empty(width),
        lowest=np.empty(width),
        moving=np.empty(width, np.bool_),
        told=np.empty(n),
        row_starts=np.zeros(n + 1, np.uint32),
        columns=np.empty(entries, np.uint32),
    )


@leaf
def index_by_column(working: WorkingSet, rows: Rows, columns: Columns) -> None:
    """Entries far below their multiplier are left out, and the multiplier then stays above them."""
    starts, lowest, count, width = working.starts, working.lowest, working.size[0], columns.ends[CURVED]
    for u in range(width):
        multiplier = columns.multipliers[u]
        working.cuts[u] = -np.inf
        if u >= columns.ends[CAPPED]:
            working.cuts[u] = multiplier - _DEPTH * (columns.highest[u] - multiplier)
        starts[u + 2], lowest[u], working.moving[u] = 0, 0.0, True
    starts[0] = starts[1] = 0
    for row in working.rows[:count]:
        for entry in range(rows.sections[row, CAPPED], rows.sections[row, CURVED]):
            u, amount = rows.columns[entry], rows.amounts[entry]
            listed = amount >= working.cuts[u]
            starts[u + 2] += 1 if listed else 0
            lowest[u] = max(lowest[u], 0.0 if listed else amount)
    for u in range(width):
        starts[u + 2] += starts[u + 1]
    filled = 0
    for member in range(count):
        row, working.told[member] = working.rows[member], working.anchors[member]
        for entry in range(rows.sections[row, CAPPED], rows.sections[row, CURVED]):
            u, amount = rows.columns[entry], rows.amounts[entry]
            if amount >= working.cuts[u]:
                place = starts[u + 1]
                starts[u + 1] += 1
                working.members[place], working.amounts[place] = member, amount
                working.columns[filled] = u
                filled += 1
        working.row_starts[member + 1] = filled


@leaf
def change_step(working: WorkingSet, step: float) -> None:
    factor, working.scalars[STEP] = step / working.scalars[STEP], step
    for member in range(working.size[0]):
        working.pulls[member] = working.anchors[member] + factor * (
            working.pulls[member] - working.anchors[member]
        )


@leaf
def _share(pull: float) -> float:
    return min(max(pull, 0.0), 1.0)


@inlined
def _move_capped(working: WorkingSet, columns: Columns, u: int, step: float, precision: float) -> bool:
    """Move a multiplier towards where the shares just fill its column or side constraint; False if there."""
    first, end, members, amounts, pulls = (
        working.starts[u],
        working.starts[u + 1],
        working.members,
        working.amounts,
        working.pulls,
    )
    excess, response, largest = -columns.slacks[u], 0.0, 0.0
    for entry in range(first, end):
        pull, square = pulls[members[entry]], amounts[entry] * amounts[entry]
        excess += _share(pull) * amounts[entry]
        response += square if pull > -_NEAR else 0.0
        largest = max(largest, square)
    response = max(response, _LEAST_RESPONSE * largest) if largest else _LEAST_RESPONSE
    old = columns.multipliers[u]
    new = min(max(old + excess / (step * response), 0.0), columns.highest[u])
    if new == old or excess * excess <= precision * precision * largest:
        return False
    columns.multipliers[u] = new
    for entry in range(first, end):
        pulls[members[entry]] -= step * (new - old) * amounts[entry]
    return True


@inlined
def _move_largest(working: WorkingSet, columns: Columns, u: int, step: float, precision: float) -> bool:
    """Move a multiplier towards where the shares of the entries above it add up to 1; False if there.

    That sum jumps at each entry, so a move stops at the next one.
    """
    first, end, members, amounts, pulls = (
        working.starts[u],
        working.starts[u + 1],
        working.members,
        working.amounts,
        working.pulls,
    )
    old, above, level, response = columns.multipliers[u], 0.0, 0.0, 0.0
    higher, lower = np.inf, working.lowest[u]
    for entry in range(first, end):
        pull, amount = pulls[members[entry]], amounts[entry]
        near, share = pull > -_NEAR, _share(pull)
        above += share if amount > old else 0.0
        level += share if amount == old else 0.0
        response += 1.0 if near & (amount >= old) else 0.0
        higher = min(higher, amount if near & (amount > old) else np.inf)
        lower = max(lower, amount if near & (amount < old) else 0.0)
    if above > 1 + precision:
        new = min(old + (above - 1) / (step * max(response, _LEAST_RESPONSE)), higher)
    elif above + level < 1 - precision and old > lower:
        new = max(old - (1 - above - level) / (step * max(response, _LEAST_RESPONSE)), lower)
    else:
        return False
    columns.multipliers[u] = new
    for entry in range(first, end):
        pulls[members[entry]] += step * (max(amounts[entry] - new, 0.0) - max(amounts[entry] - old, 0.0))
    return True


@leaf
def _move_price(working: WorkingSet, room: float, step: float) -> None:
    """Move the price of room towards where the shares fill it."""
    excess, response, largest, old = -room, 0.0, 0.0, working.scalars[PRICE]
    for member in range(working.size[0]):
        pull, cost = working.pulls[member], working.costs[member]
        excess += _share(pull) * cost
        response += cost * cost if -_NEAR < pull < 1 + _NEAR else 0.0
        largest = max(largest, cost * cost)
    working.scalars[PRICE] = new = max(old + excess / (step * (response + largest)), 0.0) if largest else old
    for member in range(working.size[0]):
        working.pulls[member] -= step * (new - old) * working.costs[member]


@leaf
def _tell_columns(working: WorkingSet, precision: float) -> int:
    """Set moving the columns of each member whose share has changed, and return the work."""
    work = 0
    for member in range(working.size[0]):
        share = _share(working.pulls[member])
        if abs(share - working.told[member]) > precision:
            working.told[member] = share
            work += working.row_starts[member + 1] - working.row_starts[member]
            for entry in range(working.row_starts[member], working.row_starts[member + 1]):
                working.moving[working.columns[entry]] = True
    return work


@leaf
def sweep(working: WorkingSet, columns: Columns, room: float, moves: int, precision: float) -> float:
    """Move the anchors so many times, each time to the shares that two sweeps over the multipliers leave.

    A change of less than `precision` in a share is not passed on, so that quiet parts cost nothing.
    Returns the work.
    """
    count, step, work = working.size[0], working.scalars[STEP], 0.0
    for _ in range(moves):
        for _ in range(2):  # with one, the method may cycle
            work += _tell_columns(working, precision) + 4 * count + columns.ends[CURVED]
            for u in range(columns.ends[CURVED]):
                if working.moving[u]:
                    work += 10 + 3 * (working.starts[u + 1] - working.starts[u])
                    if u < columns.ends[CAPPED]:
                        working.moving[u] = _move_capped(working, columns, u, step, precision)
                    else:
                        working.moving[u] = _move_largest(working, columns, u, step, precision)
            _move_price(working, room, step)
        for member in range(count):
            share = _share(working.pulls[member])
            working.pulls[member] += share - working.anchors[member]
            working.anchors[member] = share
    return work
