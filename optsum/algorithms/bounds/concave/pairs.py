"""A sum over pairs, made concave by a term that is 0 on every set. docs/diversity.md derives it."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.concave.part import Region, Tangent
from optsum.algorithms.partial import Partial
from optsum.forms.pair_rows import PairRows, fetch
from optsum.jit.kernel import Floats, Ints, jitable, leaf

SHIFT, SIZE = range(2)  # places in the memory: the shift, and the number of rows for which it was found
MOST_ROWS = 300  # of which a node takes the eigenvalues
_RENEWAL = 0.7  # the shift is found anew once only this share of the rows is left
_ROUNDING = 2.0**-53


class PairsPart(NamedTuple):
    """gains @ x + (x'Qx - diagonal @ x) / 2 + shift * sum(x (1 - x)) / 2.

    Off its diagonal, Q is at least what a pair adds. It is `rows`; but if there is a `radius` r, then
    at large nodes a Euclidean distance d in there gives way to (r + d^2 / r) / 2.
    """

    memory: Floats
    rows: PairRows
    diagonal: Floats
    largest: float  # no entry of `rows` is larger in size
    radius: float
    offset: int  # of this term's gains in the state of a node
    gains: Floats
    point: Floats  # the last x
    products: Floats  # Q times that, kept up to date a row at a time
    drift: Floats  # one number: how far rounding may have taken each of those

    @jitable
    def prepare(self, node: Partial, region: Region) -> float:
        count = len(region.items)
        for row, item in enumerate(region.items):
            self.gains[row] = node.state[self.offset + item] - self.diagonal[item] / 2
            self.point[row] = self.products[row] = 0.0
        self.drift[0] = 0.0
        if count > min(MOST_ROWS, _RENEWAL * self.memory[SIZE]):
            return float(count)
        block = np.zeros((count, count))
        for row, item in enumerate(region.items):
            _add_row(self.rows, item, region.items, 1.0, block[row])
        shift = least_shift(block, region.exact, self.largest)
        self.memory[SHIFT], self.memory[SIZE] = min(self.memory[SHIFT], shift), count
        return count**2 * (50 + count / 4)

    @leaf
    def tangent(self, region: Region, x: Floats, slopes: Floats) -> Tangent:
        items, products, shift, largest = region.items, self.products, self.memory[SHIFT], self.largest
        radius, moved, cached = self.radius if len(x) > MOST_ROWS else 0.0, 0, 0
        if radius:  # squared distances are concave too, and no item is paired with itself
            shift, largest = shift * largest / radius - radius / 2, largest**2 / radius + radius
        mass = self.point[: len(x)].sum() + x.sum()  # no product on the way exceeds this times `largest`
        for row, item in enumerate(items):
            step, self.point[row] = x[row] - self.point[row], x[row]
            if step == 0:
                continue
            moved += 1
            cached += len(self.rows.owners) == 0 or self.rows.owners[item % len(self.rows.owners)] == item
            if radius:
                _add_squares(self.rows, item, items, step, radius, products)
                products[row] -= step * radius / 2
            else:
                _add_row(self.rows, item, items, step, products)
        value, intercept, total = 0.0, 0.0, 0.0
        for row in range(len(x)):
            slopes[row] = self.gains[row] + products[row] + shift * (0.5 - x[row])
            bend = x[row] * (products[row] - shift * x[row]) / 2
            value += slopes[row] * x[row] - bend
            intercept -= bend
            total += x[row]
        self.drift[0] += _ROUNDING * moved * (mass + 2) * largest
        most_items = region.room if region.exact else len(x)
        intercept += (self.drift[0] + 4 * _ROUNDING * abs(shift)) * (most_items + total)
        if region.exact:  # concave only where the shares add up to the count, which rounding makes them miss
            miss = abs(total - region.room)
            intercept += miss * (largest + abs(shift)) * (2 * region.room + 3 * miss)
        return Tangent(value, intercept, float(moved * len(x) + (moved - cached) * self.rows.axes.size))

    @leaf
    def adapt(self, region: Region, x: Floats, excess: float) -> bool:
        return False


@leaf
def _add_row(rows: PairRows, item: int, items: Ints, weight: float, totals: Floats) -> None:
    entries = rows.table[fetch(rows, item)]
    for row in range(len(items)):
        totals[row] += weight * entries[np.uint64(items[row])]


@leaf
def _add_squares(
    rows: PairRows, item: int, items: Ints, weight: float, radius: float, totals: Floats
) -> None:
    entries, constant, factor = rows.table[fetch(rows, item)], weight * radius / 2, weight / (2 * radius)
    for row in range(len(items)):
        totals[row] += constant + factor * entries[np.uint64(items[row])] ** 2


@leaf
def eigenvalue_error(rows: int, largest: float) -> float:
    """The matrix's norm is at most rows x largest, and LAPACK errs by a few roundings of that."""
    return 1e-13 * rows * largest


@jitable
def least_shift(block: Floats, centred: bool, largest: float) -> float:
    """Above all eigenvalues of the block; if `centred`, along the directions whose entries add up to 0."""
    count = len(block)
    if centred:
        means, mean = np.empty(count), 0.0
        for row in range(count):
            means[row] = block[row].sum() / count
            mean += means[row] / count
        for row in range(count):  # the constant direction gets the eigenvalue -2 largest, out of the way
            for other in range(count):
                block[row, other] += mean - means[row] - means[other] - 2 * largest / count
    return np.linalg.eigvalsh(block)[-1] + eigenvalue_error(count, largest)
