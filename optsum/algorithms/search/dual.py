"""Lowers a node's Lagrangian bound by projected subgradient steps, fixing items on the way."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.knapsack import pack
from optsum.algorithms.partial import Partial, assign
from optsum.algorithms.search.node import Columns, Rows
from optsum.algorithms.search.presolve import BEST, CURVED
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import tangent
from optsum.jit.kernel import Floats, Ints, jitable, leaf


class Dual(NamedTuple):
    """Working arrays. Rows are numbered as in `Rows`."""

    tally: Ints  # rows in play, rows packed, rows that must be in
    live: Ints
    packed: Ints
    needed: Ints
    densities: Floats
    profits: Floats
    usage: Floats  # how much the knapsacks have used each row, recent ones counting more
    gradient: Floats
    direction: Floats
    best_lifts: Floats


LIVE, PACKED, NEEDED = range(3)


@jitable
def new_dual(n: int, width: int) -> Dual:
    numbers, by_item, by_column = np.empty((3, n + 1), np.uint32), np.empty((3, n + 1)), np.empty((3, width))
    return Dual(
        np.zeros(3, np.int64), numbers[0], numbers[1], numbers[2],
        by_item[0], by_item[1], by_item[2], by_column[0], by_column[1], by_column[2],
    )  # fmt: skip


@leaf
def reset(d: Dual, c: Columns, count: int) -> None:
    d.tally[LIVE], d.tally[NEEDED] = count, 0
    for row in range(count):
        d.live[row], d.usage[row] = row, 0.0
    for u in range(c.ends[CURVED]):
        d.direction[u] = 0.0


@leaf
def lay_lines(f: SparseKernel, p: Partial, c: Columns) -> float:
    """Give each column the slope that goes with its lift, and return the sum of the lifts."""
    total = 0.0
    for u in range(c.ends[BEST]):
        c.slopes[u] = c.weights[u] - c.lifts[u]
        total += c.lifts[u] * c.spans[u]
    for u in range(c.ends[BEST], c.ends[CURVED]):
        source, weight = c.sources[u], c.weights[u]
        reach, slope, lift = tangent(
            f.shapes[source], f.parameters[source], f.tables, p.state[source], c.lifts[u] / weight
        )
        c.reaches[u], c.slopes[u], c.rises[u] = reach, weight * slope, weight * lift
        total += weight * lift
    return total


@leaf
def price_rows(r: Rows, c: Columns, d: Dual) -> None:
    for row in d.live[: d.tally[LIVE]]:
        profit = r.base[row]
        for entry in range(r.marks[3 * row], r.marks[3 * row + 1]):
            profit += r.amounts[entry] * c.slopes[r.columns[entry]]
        for entry in range(r.marks[3 * row + 1], r.marks[3 * row + 2]):
            profit += max(r.amounts[entry] - c.lifts[r.columns[entry]], 0.0)
        for entry in range(r.marks[3 * row + 2], r.marks[3 * row + 3]):
            u, amount = r.columns[entry], r.amounts[entry]
            profit += r.rises[entry] - c.rises[u] if amount > c.reaches[u] else amount * c.slopes[u]
        d.profits[row] = profit


@leaf
def fix(
    p: Partial, r: Rows, d: Dual, profits: Floats, paid: float, cutoff: float
) -> tuple[float, float, float]:
    """Bound the node by `paid` plus a knapsack; rule out items whose choice or lack would fall to `cutoff`.

    Returns the bound, the price of room, and the share of the row that it splits.
    """
    value, price, size, share = pack(
        profits, r.costs, d.live[: d.tally[LIVE]], p.room[0], d.packed, d.densities
    )
    d.tally[PACKED] = size
    slack = paid + value - cutoff
    if 0 < slack < np.inf:
        # Room beyond the split row's share can only come from denser rows, at a premium.
        spare, premium = p.room[0], 0.0
        denser = min(d.densities[1], d.densities[min(2, size - 1)]) if size > 1 else np.inf
        if price > 0 and denser < np.inf:
            spare, premium = share * r.costs[d.packed[0]], denser - price
        kept = 0
        for row in d.live[: d.tally[LIVE]]:
            excess = profits[row] - price * r.costs[row]
            if excess >= slack and p.free[r.items[row]]:
                d.needed[d.tally[NEEDED]] = row
                d.tally[NEEDED] += 1
            if (
                excess < 0
                and premium * max(r.costs[row] - spare, 0.0) - excess >= slack
                and (price == 0 or row != d.packed[0])
            ):
                p.free[r.items[row]] = False
            else:
                d.live[kept] = row
                kept += 1
        d.tally[LIVE] = kept
    return paid + value, price, share


@leaf
def step(r: Rows, c: Columns, d: Dual, share: float, excess: float, weight: float, momentum: float) -> bool:
    """One Polyak step that aims to lower the bound by `excess`. False if no direction is left."""
    width = c.ends[CURVED]
    assign(d.gradient, c.spans[:width])
    for place in range(d.tally[PACKED]):
        row, use = d.packed[place], 1.0 if place else share
        d.usage[row] += weight * use
        for entry in range(r.marks[3 * row], r.marks[3 * row + 1]):
            d.gradient[r.columns[entry]] -= use * r.amounts[entry]
        for entry in range(r.marks[3 * row + 1], r.marks[3 * row + 2]):
            d.gradient[r.columns[entry]] -= use * (r.amounts[entry] > c.lifts[r.columns[entry]])
        for entry in range(r.marks[3 * row + 2], r.marks[3 * row + 3]):
            u, amount = r.columns[entry], r.amounts[entry]
            d.gradient[u] -= use * (1.0 if amount >= c.reaches[u] else amount / c.reaches[u])
    norm = 0.0
    for u in range(width):
        direction = d.gradient[u] + momentum * d.direction[u]
        blocked = ((direction > 0) & (c.lifts[u] <= 0)) | ((direction < 0) & (c.lifts[u] >= c.highest[u]))
        d.direction[u] = direction = 0.0 if blocked else direction
        norm += c.scales[u] * direction * direction
    if not 1e-12 * excess < norm < np.inf:
        return False
    length = excess / norm
    for u in range(width):
        c.lifts[u] = min(max(c.lifts[u] - length * c.scales[u] * d.direction[u], 0.0), c.highest[u])
    return True
