"""A sum over pairs, made concave by a term that is 0 on every set. docs/diversity.md derives it."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.concave.part import Region, Tangent
from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Problem, Run
from optsum.forms.base import Mixture
from optsum.forms.pair_rows import PairRows, fetch, stored_rows
from optsum.forms.pairwise import Pairwise
from optsum.jit.kernel import Floats, Ints, jitable, leaf

SHIFT, SIZE = range(2)  # places in the memory: the shift, and the number of rows for which it was found
MOST_ROWS = 300  # of which a node takes the eigenvalues
_RENEWAL = 0.8  # the shift is found anew once only this share of the rows is left
EIGENVALUE_ERROR = 1e-13  # times rows times the largest entry; LAPACK's own is about a hundredth of this


class PairsPart(NamedTuple):
    """gains @ x + x'Qx / 2 + shift * sum(x (1 - x)) / 2, where `rows` holds Q."""

    memory: Floats
    rows: PairRows
    largest: float  # no entry of Q is larger in size
    offset: int  # of this term's gains in the state of a node
    gains: Floats
    point: Floats  # the last x
    products: Floats  # Q times that

    @jitable
    def prepare(self, node: Partial, region: Region) -> float:
        count = len(region.items)
        for row in range(count):
            self.gains[row] = node.state[self.offset + region.items[row]]
            self.point[row] = self.products[row] = 0.0
        if count > min(MOST_ROWS, _RENEWAL * self.memory[SIZE]):
            return float(count)
        shift = least_shift(_block(self.rows, region.items), region.exact, self.largest)
        self.memory[SHIFT], self.memory[SIZE] = min(self.memory[SHIFT], shift), count
        return count**2 * (20 + count / 4)

    @leaf
    def tangent(self, region: Region, x: Floats, slopes: Floats) -> Tangent:
        items, products, shift, moved = region.items, self.products, self.memory[SHIFT], 0
        for row in range(len(x)):
            if x[row] != self.point[row]:
                _add_row(self.rows, items[row], items, x[row] - self.point[row], products)
                self.point[row] = x[row]
                moved += 1
        value, intercept, total = 0.0, 0.0, 0.0
        for row in range(len(x)):
            slopes[row] = self.gains[row] + products[row] + shift * (0.5 - x[row])
            bend = x[row] * (products[row] - shift * x[row]) / 2
            value += slopes[row] * x[row] - bend
            intercept -= bend
            total += x[row]
        if region.exact:  # concave only where the shares add up to the count, which rounding makes them miss
            miss = abs(total - region.room)
            intercept += miss * (self.largest + abs(shift)) * (2 * region.room + 3 * miss)
        return Tangent(value, intercept, float(moved * len(x)))

    @leaf
    def adapt(self, region: Region, x: Floats, excess: float) -> bool:
        return False


@leaf
def _add_row(rows: PairRows, item: int, items: Ints, weight: float, totals: Floats) -> None:
    entries = rows.table[fetch(rows, item)]
    for row in range(len(items)):
        totals[row] += weight * entries[np.uint64(items[row])]


@jitable
def _block(rows: PairRows, items: Ints) -> Floats:
    block = np.zeros((len(items), len(items)))
    for row in range(len(items)):
        _add_row(rows, items[row], items, 1.0, block[row])
    return block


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
    return np.linalg.eigvalsh(block)[-1] + EIGENVALUE_ERROR * count * largest


def pairs_part(form: Pairwise, problem: Problem, run: Run) -> PairsPart:
    n, matrix, offset = form.n, -form.penalties.toarray(), 0
    for _, term in problem.form.parts if isinstance(problem.form, Mixture) else ():
        if term is form:
            break
        offset += len(term.start())
    largest = float(abs(matrix).max(initial=0))
    shift = least_shift(matrix.copy(), problem.count is not None, largest) if n > MOST_ROWS else np.inf
    memory = np.array([shift, n if n > MOST_ROWS else np.inf])
    return PairsPart(memory, stored_rows(matrix), largest, offset, np.empty(n), np.empty(n), np.empty(n))
