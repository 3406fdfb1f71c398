"""The marginal bound for a Python function, where a gain costs far more than the search around it."""

from typing import Any

import numpy as np

from optsum.algorithms.bounds.interface import Goal, Verdict, threshold
from optsum.algorithms.partial import Partial, offer
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.search.session import search_under
from optsum.jit.clock import now
from optsum.jit.kernel import Flags, Ints

_WORK_OF_A_NODE = 3e5  # so much that the tree reads the clock after each


class LazyBound:
    """A knapsack of the last known gains, which bound the present ones. It renews those that it packs."""

    def __init__(self, n: int) -> None:
        self.memory, self._densest = np.full(n, np.inf), 0

    def evaluate(
        self, f: Any, space: Space, node: Partial, goal: Goal, root: bool, required: Ints
    ) -> Verdict:
        gains, fresh, room = self.memory, np.zeros(len(self.memory), bool), node.room[0]
        while len(items := np.flatnonzero(node.free)):
            densities = gains[items] / np.maximum(space.costs[items], 1e-150 * space.capacity or 1.0)
            order = np.argsort(-densities, kind="stable")
            items, densities = items[order], densities[order]
            costs = space.costs[items]
            whole = int(np.searchsorted(np.cumsum(costs), room, side="right"))
            price = densities[whole] if whole < len(items) else 0.0
            if (unknown := items[gains[items] == np.inf]).size:
                upper, stale = np.inf, unknown
            else:
                reduced = gains[items] - price * costs
                upper = node.value[0] + price * room + np.maximum(reduced, 0).sum()
                if upper <= threshold(goal):
                    return Verdict(upper, 0, False, _WORK_OF_A_NODE)
                node.free[items[upper + reduced < threshold(goal) - 1e-12 * abs(upper)]] = False
                packed = items[: whole + 1]
                stale = packed[~fresh[packed]][:1]
            self._densest = int(items[0])
            if not len(stale):
                return Verdict(upper, 0, False, _WORK_OF_A_NODE)
            for item in stale.tolist():
                if now() > goal.deadline:
                    return Verdict(upper, 0, True, _WORK_OF_A_NODE)
                gains[item], fresh[item] = f.gain(node.state, item), True
                offer(goal.best, space, node, item, gains[item])
                node.free[item] = gains[item] > 0
        return Verdict(node.value[0], 0, False, _WORK_OF_A_NODE)

    def branch(self, node: Partial, free_without: Flags) -> int:
        return self._densest


def lazy_search(problem: Problem, run: Run, floor: Answer) -> Answer:
    """For a submodular function, where no minimum may need an item that gains nothing."""
    bound = LazyBound(problem.n)
    return search_under(bound, problem, run, method="marginal bound", start=floor.selected).advance().answer()
