"""The marginal bound of a log-determinant with its knapsack solved in whole items, and with twins.

All sentences gain about the same, so the fraction of one is most of the plain marginal bound's gap.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.bounds.cells import in_cells
from optsum.algorithms.bounds.interface import Goal, Verdict, threshold
from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Problem, Space
from optsum.forms.log_det import LogDet
from optsum.jit.kernel import Flags, Floats, Ints, inlined, leaf


class WholeGainsBound(NamedTuple):
    memory: Floats
    order: Ints  # the items, cheapest first
    first_twins: Ints  # of each item; the item itself if it has none
    cells: Ints
    cells_per_cost: float
    copies: Ints  # by first twin, how many are listed so far
    items: Ints  # the node's free ones
    profits: Floats
    packs: Floats  # [row, cells]: the most profit from the rows before that one
    later: Floats  # the same for the rows after the current one, and a spare row
    packed: Ints
    losses: Floats  # of the bound without each packed item
    choice: Ints  # the item to branch on

    @leaf
    def evaluate(
        self, f: Any, space: Space, node: Partial, goal: Goal, root: bool, required: Ints
    ) -> Verdict:
        count, room = _list_profits(self, space, node), int(node.room[0] * self.cells_per_cost)
        self.packs[0, : room + 1] = 0.0
        for row in range(count):
            _pack(self.packs[row], self.packs[row + 1], room, self.cells[self.items[row]], self.profits[row])
        needed, top, fixed = threshold(goal) - node.value[0], self.packs[count, room], 0
        if top > needed:
            fixed = _fix(self, f, node, count, needed, required)
        work = len(node.free) * (node.size[0] + 4.0) + count * (room + 20.0)
        return Verdict(node.value[0] + top, fixed, False, work)

    @leaf
    def branch(self, node: Partial, free_without: Flags) -> int:
        """A set that leaves an item out has no use for its later twins."""
        choice = -1
        for item in self.order:
            if node.free[item] and self.first_twins[item] == self.first_twins[self.choice[0]]:
                choice = item if choice < 0 else choice
                free_without[item] = False
        return choice


@leaf
def _list_profits(bound: WholeGainsBound, space: Space, node: Partial) -> int:
    """An item's profit is its gain after its earlier free twins. Returns the number of rows."""
    count = 0
    bound.copies[:] = 0
    for item in bound.order:
        if node.free[item]:
            residual, first = node.state[item], bound.first_twins[item]
            profit = math.log1p(residual / (1 + bound.copies[first] * residual))
            node.free[item] = profit > 0 or not space.packing
            if node.free[item]:
                bound.copies[first] += 1
                bound.items[count], bound.profits[count] = item, profit
                count += 1
    return count


@inlined
def _pack(before: Floats, after: Floats, room: int, cells: int, profit: float) -> None:
    for place in range(cells):
        after[place] = before[place]
    without, either = before[cells : room + 1], after[cells : room + 1]
    for place in range(len(either)):
        either[place] = max(without[place], before[place] + profit)


@inlined
def _reaches(first: Floats, second: Floats, room: int, needed: float) -> bool:
    """Whether some split of the room between two knapsacks gives more than `needed`."""
    for cells in range(room + 1):  # noqa: SIM110  Numba has no any() of this kind without allocation
        if first[cells] + second[room - cells] > needed:
            return True
    return False


@leaf
def _fix(bound: WholeGainsBound, f: Any, node: Partial, count: int, needed: float, required: Ints) -> int:
    """Exclude and require what the knapsack can, and choose an item of its solution to branch on."""
    room = left = int(node.room[0] * bound.cells_per_cost)
    later, spare, fixed, size = bound.later[0], bound.later[1], 0, 0
    later[: room + 1] = 0.0
    for row in range(count - 1, -1, -1):
        item, profit, before = bound.items[row], bound.profits[row], bound.packs[row]
        cells = bound.cells[item]
        if bound.packs[row + 1, left] > before[left]:
            left, without = left - cells, -np.inf
            for share in range(room + 1):
                without = max(without, before[share] + later[room - share])
            if without <= needed:
                required[fixed] = item
                fixed += 1
            bound.packed[size], bound.losses[size] = item, bound.packs[count, room] - without
            size += 1
        elif bound.packs[count, room - cells] + profit <= needed or not _reaches(
            before, later, room - cells, needed - profit
        ):
            node.free[item] = False
            continue
        bound.choice[0] = item
        _pack(later, spare, room, cells, profit)
        later, spare = spare, later
    _choose(bound, f.matrix, size)
    return fixed


@leaf
def _choose(bound: WholeGainsBound, similarity: Floats, size: int) -> None:
    """The packed item that lowers both branches' bounds most: by its overlaps, and by its absence."""
    best = -1.0
    for place in range(size):
        item, overlap = bound.packed[place], 1e-4
        for other in bound.packed[:size]:
            if bound.first_twins[other] != bound.first_twins[item]:
                overlap += similarity[item, other] ** 2
        score = overlap * (bound.losses[place] + 1e-3)
        if score > best:
            best, bound.choice[0] = score, item


def _first_twins(similarity: Floats) -> Ints:
    """For each item, one with the very same row. Twins share it."""
    every = np.arange(len(similarity))
    first = (similarity == similarity.diagonal()[:, None]).argmax(axis=1)
    suspects = np.flatnonzero(first != every)
    twins = suspects[(similarity[suspects] == similarity[first[suspects]]).all(axis=1)]
    every[twins] = first[twins]
    return every


def whole_gains_bound(form: LogDet, problem: Problem) -> WholeGainsBound:
    """For a stored matrix. Swapping twins could break a side constraint, so then none count as such."""
    n, space = form.n, problem.space
    cells, cells_per_cost = in_cells(problem.costs, space.capacity)
    width = int(space.capacity * cells_per_cost) + 1
    has_twins = n and form.monotone and not len(space.limits)
    return WholeGainsBound(
        memory=np.zeros(0),
        order=np.argsort(problem.costs, kind="stable"),
        first_twins=_first_twins(form.matrix) if has_twins else np.arange(n),
        cells=cells,
        cells_per_cost=cells_per_cost,
        copies=np.empty(n, np.int64),
        items=np.empty(n, np.int64),
        profits=np.empty(n),
        packs=np.empty((n + 1, width)),
        later=np.empty((2, width)),
        packed=np.empty(n, np.int64),
        losses=np.empty(n),
        choice=np.zeros(1, np.int64),
    )
