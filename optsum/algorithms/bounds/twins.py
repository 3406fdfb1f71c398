"""Any bound, with a branch that spares the search the copies of a set among items that are alike."""

from typing import Any, NamedTuple

from optsum.algorithms.bounds.interface import Goal, Verdict
from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Space
from optsum.jit.kernel import Flags, Floats, Ints, jitable, leaf


class WithTwins(NamedTuple):
    memory: Floats  # that of `inner`
    inner: Any
    labels: Ints  # items with one label can stand in for each other in any set

    @jitable
    def evaluate(
        self, f: Any, space: Space, node: Partial, goal: Goal, root: bool, required: Ints
    ) -> Verdict:
        return self.inner.evaluate(f, space, node, goal, root, required)

    @leaf
    def branch(self, node: Partial, free_without: Flags) -> int:
        """A set with a twin of the item, but not the item, has its equal in the other branch."""
        item = self.inner.branch(node, free_without)
        for other in range(len(free_without)):
            free_without[other] &= self.labels[other] != self.labels[item]
        return item
