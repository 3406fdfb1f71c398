"""The problem that is left at one node, as a compact matrix.

Each column is bounded by its multiplier, paid once, plus a profit for each entry. Side constraints
join the capped columns, as columns of weight 0.
"""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.fixing import Candidates
from optsum.algorithms.bounds.lagrangian.presolve import CAPPED, CURVED, LARGEST, section_of
from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Space
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, TABLE, rise
from optsum.jit.kernel import Floats, Ints, jitable, leaf

END = 3  # the place in `Rows.sections` after the three sections
_CONSTANT, _ADDITIVE = -1, -2  # columns that need no multiplier at this node


class Rows(NamedTuple):
    """One row for each free item, numbered as in `Candidates`."""

    additive: Floats  # the part of the profit that no multiplier changes
    ceilings: Floats  # the most that the item can add to any of the node's sets
    sections: Ints  # where each section of the row starts, and where the row ends
    columns: Ints
    amounts: Floats
    rises: Floats  # what an entry of a curved column gains on its own


class Columns(NamedTuple):
    """One entry for each column that needs a multiplier, section by section."""

    ends: Ints  # of the sections
    sources: Ints  # the column of the form, or the side constraint, counted after those
    weights: Floats
    slacks: Floats  # what the multiplier is paid on: 1, or what is left below a limit
    highest: Floats  # no larger multiplier is of use
    scales: Floats  # of a step in each multiplier
    multipliers: Floats
    slopes: Floats
    reaches: Floats  # a curved column's line touches it this far on
    intercepts: Floats  # and starts this far above it, which is about its multiplier


class Survey(NamedTuple):
    """The free items' entries in each column of the form."""

    numbers: Ints  # the column's place in `Columns`
    counts: Ints  # of the entries that can change its value
    masses: Floats  # the sum of a capped column's positive entries; else the largest entry
    deficits: Floats  # the sum of its negative entries, made positive


class Lines(NamedTuple):
    """The multipliers in terms that keep their meaning when the set grows: a line above each column."""

    touches: Floats  # the total at which it touches the column
    slopes: Floats  # for a side constraint, the multiplier itself


@jitable
def new_rows(n: int, entries: int) -> Rows:
    return Rows(
        additive=np.empty(n),
        ceilings=np.empty(n),
        sections=np.empty((n, END + 1), np.uint32),
        columns=np.empty(entries, np.uint32),
        amounts=np.empty(entries),
        rises=np.empty(entries),
    )


@jitable
def new_columns(width: int) -> Columns:
    return Columns(
        ends=np.zeros(3, np.int64),
        sources=np.empty(width, np.int64),
        weights=np.empty(width),
        slacks=np.empty(width),
        highest=np.empty(width),
        scales=np.empty(width),
        multipliers=np.empty(width),
        slopes=np.empty(width),
        reaches=np.empty(width),
        intercepts=np.empty(width),
    )


@jitable
def new_survey(width: int) -> Survey:
    return Survey(np.empty(width, np.int64), np.empty(width, np.int64), np.empty(width), np.empty(width))


@leaf
def take_survey(f: SparseKernel, node: Partial, survey: Survey) -> None:
    _, counts, masses, deficits = survey
    for u in range(len(f.shapes)):
        counts[u], masses[u], deficits[u] = 0, 0.0, 0.0
    for item in range(len(node.free)):
        if node.free[item]:
            for entry in range(f.starts[item], f.starts[item + 1]):
                u, amount = f.columns[entry], f.amounts[entry]
                if f.shapes[u] != CAP:
                    counts[u] += 1 if (f.shapes[u] != MAX) | (amount > node.state[u]) else 0
                    masses[u] = max(masses[u], amount)
                elif amount > 0:
                    counts[u] += 1
                    masses[u] += amount
                else:
                    counts[u] += 1
                    deficits[u] -= amount


@leaf
def lay_columns(
    f: SparseKernel, space: Space, node: Partial, survey: Survey, lines: Lines, scale: float, columns: Columns
) -> float:
    """Number the columns and turn `lines` into multipliers. Returns the constant part of the bound."""
    ends, sources, weights, slacks, highest, scales, multipliers = columns[:7]
    width, size, constant = len(f.shapes), 0, node.value[0]
    for row in range(len(space.limits)):
        sources[size], weights[size], slacks[size] = width + row, 0.0, space.limits[row] - node.loads[row]
        highest[size], scales[size], multipliers[size] = np.inf, scale, lines.slopes[width + row]
        size += 1
    ends[CAPPED] = ends[LARGEST] = size
    for u in range(width):
        shape, parameter, total, weight = f.shapes[u], f.parameters[u], node.state[u], f.weights[u]
        room = parameter - total  # of a capped column
        most_room = room + survey.deficits[u]
        if not survey.counts[u] or not weight or (shape == CAP and most_room <= 0):
            survey.numbers[u] = _CONSTANT
            continue
        if survey.counts[u] == 1 or (shape == CAP and survey.masses[u] <= room):
            survey.numbers[u] = _ADDITIVE
            continue
        survey.numbers[u], sources[size], weights[size], slacks[size] = size, u, weight, 1.0
        if shape == CAP:  # its entries are taken as shares of the most room that it can have
            constant += weight * max(-room, 0.0)
            weights[size] = highest[size] = scales[size] = weight * most_room
            slacks[size], multipliers[size] = room / most_room, weights[size] * (1 - lines.slopes[u])
        else:
            top = weight * abs(rise(shape, parameter, f.tables, total, survey.masses[u]))
            if shape == TABLE:
                top = max(top, weight * abs(rise(shape, parameter, f.tables, total, 1.0)))
            reach = max(lines.touches[u] - total, 0.0)
            intercept = reach
            if shape != MAX and reach > 0:
                intercept = rise(shape, parameter, f.tables, total, reach) - lines.slopes[u] * reach
            highest[size], scales[size] = top if shape == MAX else np.inf, top
            multipliers[size] = min(max(weight * intercept, 0.0), highest[size])
        size += 1
        for section in range(section_of(shape), CURVED):
            ends[section] = size
    ends[CURVED] = size
    return constant


@leaf
def lay_rows(
    f: SparseKernel,
    space: Space,
    node: Partial,
    survey: Survey,
    columns: Columns,
    rows: Rows,
    candidates: Candidates,
) -> int:
    """Write a row for each free item, and return their number. Items that can gain nothing are excluded."""
    count, filled = 0, 0
    for item in range(len(node.free)):
        if not node.free[item]:
            continue
        additive, ceiling, first = f.additive[item], 0.0, filled
        for entry in range(space.starts[item], space.starts[item + 1]):
            rows.columns[filled], rows.amounts[filled] = space.rows[entry], space.amounts[entry]
            filled += 1
        capped_end = largest_end = filled
        for entry in range(f.starts[item], f.starts[item + 1]):
            u, amount = f.columns[entry], f.amounts[entry]
            number, shape, total = survey.numbers[u], f.shapes[u], node.state[u]
            if number == _CONSTANT:
                continue
            if number == _ADDITIVE:
                additive += f.weights[u] * rise(shape, f.parameters[u], f.tables, total, amount)
                continue
            rows.columns[filled] = number
            if shape == CAP:
                worth = min(f.weights[u] * amount, columns.weights[number])
                rows.amounts[filled] = worth / columns.weights[number]
                ceiling += max(worth, 0.0)
                filled += 1
                capped_end = largest_end = filled
            elif shape == MAX:
                rows.amounts[filled] = worth = f.weights[u] * max(amount - total, 0.0)
                ceiling += worth
                filled += 1 if worth > 0 else 0
                largest_end = filled
            else:
                worth = f.weights[u] * rise(shape, f.parameters[u], f.tables, total, amount)
                rows.amounts[filled], rows.rises[filled] = amount, worth
                ceiling += worth
                filled += 1
        if additive + ceiling <= 0 and space.packing:
            node.free[item], filled = False, first
            continue
        candidates.items[count], candidates.costs[count] = item, space.costs[item]
        rows.additive[count], rows.ceilings[count] = additive, additive + ceiling
        rows.sections[count, CAPPED], rows.sections[count, LARGEST] = first, capped_end
        rows.sections[count, CURVED], rows.sections[count, END] = largest_end, filled
        count += 1
    return count


@leaf
def save_lines(f: SparseKernel, node: Partial, columns: Columns, lines: Lines) -> None:
    for number in range(columns.ends[CURVED]):
        u, weight, multiplier = columns.sources[number], columns.weights[number], columns.multipliers[number]
        if u >= len(f.shapes):
            lines.slopes[u] = multiplier
        elif number < columns.ends[CAPPED]:
            lines.slopes[u] = 1 - multiplier / weight
        elif number < columns.ends[LARGEST]:
            lines.touches[u] = node.state[u] + multiplier / weight
        else:
            lines.touches[u] = node.state[u] + columns.reaches[number]
            lines.slopes[u] = columns.slopes[number] / weight


@leaf
def touch_columns(f: SparseKernel, totals: Floats, lines: Lines) -> None:
    """Lines that touch each column where a good set leaves it: a first guess at the best ones."""
    for u in range(len(f.shapes)):
        shape, total = f.shapes[u], totals[u]
        stride = 1.0 if shape == TABLE else 1e-3 * total
        lines.touches[u], lines.slopes[u] = total, 0.0
        if shape == CAP:
            lines.slopes[u] = 0.5 if total >= f.parameters[u] else 1.0
        elif shape != MAX and stride > 0:
            lines.slopes[u] = rise(shape, f.parameters[u], f.tables, total, stride) / stride
