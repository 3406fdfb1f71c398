"""A depth-first walk over the sets whose sum of Q may be negative, adding ever cheaper rows."""

from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.partial import Partial, assign, begin, copy_into, offer, push
from optsum.algorithms.problem import Space
from optsum.algorithms.search.cosine.quadratic import Quadratic, Rows
from optsum.jit.clock import now
from optsum.jit.kernel import Floats, Ints, inlined, jitable, leaf

_WORK_BETWEEN_CLOCK_READINGS = 1e6


class _Path(NamedTuple):
    """For each depth, a set S and the rows that may extend it."""

    sums: Floats  # of Q over S
    rooms: Floats
    loads: Floats  # of the side constraints
    counts: Ints
    visited: Ints  # how many of the rows have been tried; the last of those is in the next depth's set
    rows: Ints
    crosses: Floats  # each row's pairs with S, both ways round
    shares: Floats  # the least that each row adds to the sum, in any extension
    knapsacks: Floats  # by cells of room, the least sum of shares of visited rows


@jitable
def _new_path(depths: int, count: int, width: int, side_rows: int) -> _Path:
    return _Path(
        np.zeros(depths),
        np.zeros(depths),
        np.zeros((depths, side_rows)),
        np.zeros(depths, np.int64),
        np.zeros(depths, np.int64),
        np.zeros((depths, count), np.int64),
        np.zeros((depths, count)),
        np.zeros((depths, count)),
        np.zeros((depths + 1, width)),
    )


@inlined
def _load(space: Space, loads: Floats, depth: int, item: int) -> bool:
    """Set the next depth's loads, and tell whether the side constraints may yet be met."""
    for side_row in range(len(space.limits)):
        loads[depth + 1, side_row] = loads[depth, side_row]
    for entry in range(space.starts[item], space.starts[item + 1]):
        side_row = space.rows[entry]
        loads[depth + 1, side_row] += space.amounts[entry]
        if space.amounts[entry] > 0 and loads[depth + 1, side_row] > space.loose_limits[side_row]:
            return False
    return True


@inlined
def _pack(knapsack: Floats, scratch: Floats, room: int, cells: int, share: float) -> None:
    """Let one more row into the knapsacks of up to `room` cells."""
    with_row = knapsack[cells : room + 1]
    for place in range(len(with_row)):
        scratch[place] = knapsack[place] + share
    for place in range(len(with_row)):
        with_row[place] = min(with_row[place], scratch[place])


@inlined
def _open_child(rows: Rows, quadratic: Quadratic, path: _Path, depth: int, place: int, slack: float) -> int:
    """List the earlier rows that could join the one at `place` for less than `slack`; returns how many."""
    room, pairs = path.rooms[depth + 1], quadratic.pairs[path.rows[depth, place]]
    cells, knapsack, count = int(room * rows.cells_per_cost), path.knapsacks[depth], np.uint64(0)
    candidates, shares, crosses = path.rows[depth], path.shares[depth], path.crosses[depth]
    kept, kept_shares, kept_crosses = path.rows[depth + 1], path.shares[depth + 1], path.crosses[depth + 1]
    # Unsigned indices spare a test for wrapping round, and counting a comparison spares a branch.
    for earlier in range(np.uint64(place)):
        row = np.uint64(candidates[earlier])
        if rows.costs[row] > room:
            break
        kept[count], kept_crosses[count] = row, crosses[earlier]
        count += np.uint64(shares[earlier] + knapsack[np.uint64(cells - rows.cells[row])] < slack)
    if count:
        least = quadratic.least[kept[int(count) - 1] // quadratic.prefix_step, cells]
        for earlier in range(count):
            row = np.uint64(kept[earlier])
            kept_crosses[earlier] += 2 * pairs[row]
            kept_shares[earlier] = kept_crosses[earlier] + least[row]
        empty = path.knapsacks[depth + 1]
        for cell in range(cells + 1):
            empty[cell] = 0.0
    return int(count)


@leaf
def _fill(f: Any, space: Space, rows: Rows, path: _Path, depth: int, chosen: Partial) -> None:
    for level in range(depth + 1):
        item = rows.items[path.rows[level, path.visited[level] - 1]]
        push(f, space, chosen, item, f.gain(chosen.state, item))


def walk(
    f: Any, space: Space, state: Floats, rows: Rows, quadratic: Quadratic, goal: Goal, first: int
) -> tuple[int, float]:
    """Offer every set with a negative sum whose last row is `first` or later.

    It pauses at the deadline, or soon after a new incumbent, which allows a higher level. Returns the
    `first` from which to go on, and the work.
    """
    origin, chosen, count = begin(f, space, state), begin(f, space, state), len(rows.items)
    path = _new_path(rows.most + 2, count, quadratic.least.shape[1], len(space.limits))
    path.sums[0], path.rooms[0], path.counts[0] = quadratic.forced_sum, rows.room, count
    assign(path.loads[0], origin.loads)
    for row in range(count):
        path.rows[0, row], path.crosses[0, row] = row, quadratic.forced_pairs[row]
        path.shares[0, row] = quadratic.forced_pairs[row] + quadratic.least[-1, -1, row]
    offer(goal.best, space, origin, -1, 0.0)
    return _walk(f, space, rows, quadratic, goal, first, path, origin, chosen)


@leaf
def _walk(
    f: Any,
    space: Space,
    rows: Rows,
    quadratic: Quadratic,
    goal: Goal,
    first: int,
    path: _Path,
    origin: Partial,
    chosen: Partial,
) -> tuple[int, float]:
    depth, work, next_reading, improved = 0, 1.0, 0.0, False
    while depth >= 0:
        place = path.visited[depth]
        if place == path.counts[depth]:
            depth -= 1
            continue
        if improved and depth == 0:
            return max(place, first), work
        if work > next_reading:
            next_reading = work + _WORK_BETWEEN_CLOCK_READINGS
            if now() > goal.deadline:
                return first, work
        path.visited[depth] += 1
        row, share, knapsack = path.rows[depth, place], path.shares[depth, place], path.knapsacks[depth]
        room, children = path.rooms[depth] - rows.costs[row], 0
        slack = quadratic.margin - path.sums[depth] - share
        hopeful = knapsack[int(room * rows.cells_per_cost)] < slack and (depth > 0 or place >= first)
        if hopeful and _load(space, path.loads, depth, rows.items[row]):
            path.sums[depth + 1] = path.sums[depth] + path.crosses[depth, place] + quadratic.pairs[row, row]
            path.rooms[depth + 1] = room
            if path.sums[depth + 1] < quadratic.margin:
                copy_into(chosen, origin)
                _fill(f, space, rows, path, depth, chosen)
                improved |= offer(goal.best, space, chosen, -1, 0.0)
                work += len(space.costs) * (depth + 1)
            children = _open_child(rows, quadratic, path, depth, place, slack)
            work += place + 20
        if share < 0:
            cells = int(path.rooms[depth] * rows.cells_per_cost)
            _pack(knapsack, path.knapsacks[-1], cells, rows.cells[row], share)
        if children:
            depth += 1
            path.counts[depth], path.visited[depth] = children, 0
    return path.counts[0], work
