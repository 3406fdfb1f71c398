"""The problem that is left at one node of the Lagrangian search, as a compact matrix.

Each column is bounded by a `lift`, paid once, plus a profit for each entry; docs/exact.md derives
them. Side constraints join the capped columns, with the multiplier as their lift.
"""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Space
from optsum.algorithms.search.presolve import BEST, CURVED, LINEAR, section_of
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, TABLE, rise
from optsum.jit.kernel import Floats, Ints, jitable, leaf

_GONE, _ADDITIVE = -1, -2


class Rows(NamedTuple):
    """One row for each item still in play."""

    items: Ints
    costs: Floats
    base: Floats  # the additive part of the profit
    gains: Floats
    marks: Ints  # where the row's three sections start
    columns: Ints
    amounts: Floats
    rises: Floats  # what an entry of a curved column gains on its own


class Columns(NamedTuple):
    """One entry for each column still in play, section by section."""

    ends: Ints
    sources: Ints  # the column of the form, or the side constraint, counted after those
    weights: Floats
    spans: Floats  # how often the lift is paid: 1, or what is left of a side constraint
    highest: Floats  # no larger lift is of use
    scales: Floats
    lifts: Floats
    slopes: Floats
    reaches: Floats  # a curved column's line touches it this far on
    rises: Floats  # and has this lift exactly
    # By source:
    local: Ints
    counts: Ints
    masses: Floats


@jitable
def new_node(f: SparseKernel, space: Space) -> tuple[Rows, Columns]:
    n, width = len(space.costs), len(f.shapes) + len(space.limits)
    size = len(f.columns) + len(space.rows)
    by_item, by_entry, by_column = np.empty((3, n)), np.empty((2, size)), np.empty((9, width))
    numbers = np.empty((3, width), np.int64)
    rows = Rows(
        np.empty(n, np.int64), by_item[0], by_item[1], by_item[2],
        np.zeros(3 * n + 1, np.uint32), np.empty(size, np.uint32), by_entry[0], by_entry[1],
    )  # fmt: skip
    return rows, Columns(
        np.zeros(3, np.int64), numbers[0], by_column[0], by_column[1], by_column[2], by_column[3],
        by_column[4], by_column[5], by_column[6], by_column[7], numbers[1], numbers[2], by_column[8],
    )  # fmt: skip


@leaf
def propagate(space: Space, p: Partial, relief: Floats, rates: Floats) -> int:
    """Drop the items that no longer fit. Returns an item that must be in, -1, or -2 at a dead end."""
    for row in range(len(space.limits)):
        relief[row], rates[row] = 1e-12 + space.limits[row] - p.loads[row], 0.0
    for item in range(len(p.free)):
        p.free[item] &= space.costs[item] <= p.room[0]
        if not space.packing and p.free[item]:
            for entry in range(space.starts[item], space.starts[item + 1]):
                row, amount = space.rows[entry], space.amounts[entry]
                if amount < 0:
                    relief[row] -= amount
                    rates[row] = max(rates[row], -amount / max(space.costs[item], 1e-200))
    for row in range(len(space.limits)):
        # A minimum is out of reach if all the items, or the best use of the room, fall short of it.
        shortfall = p.loads[row] - space.limits[row] - 1e-12
        if relief[row] < 0 or shortfall > rates[row] * max(p.room[0], 1e-100):
            return -2
    for item in range(len(p.free) if len(space.limits) else 0):
        for entry in range(space.starts[item], space.starts[item + 1]):
            if p.free[item] and abs(space.amounts[entry]) > relief[space.rows[entry]]:
                if space.amounts[entry] < 0:
                    return item
                p.free[item] = False
    return -1


@leaf
def _survey(f: SparseKernel, p: Partial, c: Columns) -> None:
    """For each column, count the entries that still matter; sum them, or find a MAX column's top."""
    for u in range(len(f.shapes)):
        c.counts[u], c.masses[u] = 0, 0.0
    for item in range(len(p.free)):
        if p.free[item]:
            for entry in range(f.starts[item], f.starts[item + 1]):
                u, amount = f.columns[entry], f.amounts[entry]
                if f.shapes[u] == CAP:
                    c.counts[u] += 1
                    c.masses[u] += amount
                else:
                    c.counts[u] += (f.shapes[u] != MAX) | (amount > p.state[u])
                    c.masses[u] = max(c.masses[u], amount)


@leaf
def _lay_columns(f: SparseKernel, space: Space, p: Partial, c: Columns, lines: Floats, scale: float) -> None:
    """Number the columns, and turn the parent's `lines` (touching point, slope) into lifts."""
    width, size = len(f.shapes), 0
    for row in range(len(space.limits)):
        u, span = width + row, space.limits[row] - p.loads[row]
        c.local[u], c.sources[size], c.weights[size], c.spans[size] = size, u, 0.0, span
        c.highest[size], c.scales[size], c.lifts[size] = np.inf, scale, lines[2 * u + 1]
        size += 1
    c.ends[LINEAR] = c.ends[BEST] = size
    for u in range(width):
        shape, total, weight = f.shapes[u], p.state[u], f.weights[u]
        if not c.counts[u] or not weight or (shape == CAP and total >= 1):
            c.local[u] = _GONE
        elif c.counts[u] == 1 or (shape == CAP and total + c.masses[u] <= 1):
            c.local[u] = _ADDITIVE
        else:
            reach, slope = lines[2 * u] - total, lines[2 * u + 1]
            c.local[u], c.sources[size], c.spans[size] = size, u, 1.0
            if shape == CAP:
                weight *= 1 - total
                c.highest[size], c.scales[size], c.lifts[size] = weight, weight, weight * (1 - slope)
            else:
                top = weight * abs(rise(shape, f.parameters[u], f.tables, total, c.masses[u]))
                if shape == TABLE:
                    top = max(top, weight * abs(rise(shape, f.parameters[u], f.tables, total, 1.0)))
                height = 0.0
                if reach > 0:
                    height = rise(
                        shape, f.parameters[u], f.tables, total, lines[2 * u] if shape == MAX else reach
                    )
                c.highest[size], c.scales[size] = top if shape == MAX else np.inf, top
                c.lifts[size] = min(max(weight * (height - slope * max(reach, 0.0)), 0.0), c.highest[size])
            c.weights[size] = weight
            size += 1
            for section in range(section_of(shape), CURVED):
                c.ends[section] = size
    c.ends[CURVED] = size


@leaf
def build(f: SparseKernel, space: Space, p: Partial, r: Rows, c: Columns, lines: Floats, scale: float) -> int:
    """Lay out the node and return its number of rows. Items that gain nothing leave `p.free`."""
    _survey(f, p, c)
    _lay_columns(f, space, p, c, lines, scale)
    count, filled = 0, 0
    for item in range(len(p.free)):
        if not p.free[item]:
            continue
        base, gain, first = f.additive[item], 0.0, filled
        for entry in range(space.starts[item], space.starts[item + 1]):
            r.columns[filled], r.amounts[filled] = space.rows[entry], space.amounts[entry]
            filled += 1
        linear_end = best_end = filled
        for entry in range(f.starts[item], f.starts[item + 1]):
            u, amount = f.columns[entry], f.amounts[entry]
            local, shape = c.local[u], f.shapes[u]
            if local == _GONE:
                continue
            own = f.weights[u] * rise(shape, f.parameters[u], f.tables, p.state[u], amount)
            if local == _ADDITIVE:
                base += own
                continue
            gain += own
            r.columns[filled] = local
            if shape == CAP:
                r.amounts[filled] = own / c.weights[local]
                filled += 1
                linear_end = best_end = filled
            elif shape == MAX:
                r.amounts[filled] = own
                filled += own > 0
                best_end = filled
            else:
                r.amounts[filled], r.rises[filled] = amount, own
                filled += 1
        if base + gain <= 0 and space.packing:
            p.free[item], filled = False, first
            continue
        r.items[count], r.costs[count], r.base[count], r.gains[count] = (
            item,
            space.costs[item],
            base,
            base + gain,
        )
        r.marks[3 * count + 1], r.marks[3 * count + 2], r.marks[3 * count + 3] = linear_end, best_end, filled
        count += 1
    return count


@leaf
def save_lines(f: SparseKernel, p: Partial, c: Columns, lines: Floats) -> None:
    """Store the lifts in a form that stays meaningful when the set grows."""
    for local in range(c.ends[CURVED]):
        u, weight = c.sources[local], c.weights[local]
        if u >= len(f.shapes):
            lines[2 * u + 1] = c.lifts[local]
        elif local < c.ends[LINEAR]:
            lines[2 * u + 1] = 1 - c.lifts[local] / weight
        elif local < c.ends[BEST]:
            lines[2 * u] = p.state[u] + c.lifts[local] / weight
        else:
            lines[2 * u], lines[2 * u + 1] = p.state[u] + c.reaches[local], c.slopes[local] / weight


@leaf
def dominates(r: Rows, row: int, other: int, spread: Floats) -> bool:
    """Whether `row`, whose entries are spread out by column, is as cheap and as good as `other`."""
    if r.costs[row] > r.costs[other] or r.base[row] < r.base[other] or r.gains[row] < r.gains[other]:
        return False
    for entry in range(r.marks[3 * other], r.marks[3 * other + 3]):
        if r.amounts[entry] > spread[r.columns[entry]]:
            return False
    return True
