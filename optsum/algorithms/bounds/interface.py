"""What the search tree asks of a bound, and what a bound may use."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from optsum.algorithms.partial import Incumbent, Partial
from optsum.algorithms.problem import Space
from optsum.algorithms.tolerance import cutoff
from optsum.jit.kernel import Flags, Floats, Ints, expose, leaf


class Goal(NamedTuple):
    """What a set must beat, and until when it is sought. Values are counted from the empty set's."""

    best: Incumbent
    floor: float  # no set worth this or less is wanted
    unit: float  # every value is a multiple of this, unless it is 0
    gap: float
    empty_value: float  # the gap is a share of the whole value
    deadline: float


@leaf
def exact_threshold(goal: Goal) -> float:
    """A bound at or below this hides no set that is better than the incumbent and above the floor."""
    return max(cutoff(goal.best.value[0], goal.unit, 0.0), goal.floor)


@leaf
def threshold(goal: Goal) -> float:
    """The bound at or below which a node is dropped. It never falls as the incumbent improves."""
    best = goal.best.value[0]
    if goal.gap == 0 or best == -np.inf:
        return exact_threshold(goal)
    whole = best + goal.empty_value
    allowance = goal.gap * whole if whole > 0 else -min(goal.gap, 1.0) * whole
    return max(exact_threshold(goal), best + allowance)


class Verdict(NamedTuple):
    """What a bound has proven about a node."""

    bound: float  # on those of the node's sets that are above the threshold
    required: int  # how many items it has listed that all those sets hold
    again: bool  # so much is fixed that a new evaluation is worth more than a branch
    work: float  # roughly, the numbers that it has read


class Bound(Protocol):
    """A NamedTuple with these members runs compiled; any other object runs as plain Python.

    Mark a compiled method `leaf`, or `jitable` if it allocates.

    A node is a `Partial`: its sets hold all its chosen items, and any of its free ones.
    """

    @property
    def memory(self) -> Floats:
        """A warm start, such as multipliers. The tree keeps a copy with each open node and puts it back."""

    def evaluate(
        self, f: Any, space: Space, node: Partial, goal: Goal, root: bool, required: Ints
    ) -> Verdict:
        """Bound a node that has a free item.

        It may offer sets to `goal.best`. It may clear `node.free` for items that no set above the
        threshold holds, and list in `required` free items that every such set holds.
        """

    def branch(self, node: Partial, free_without: Flags) -> int:
        """A free item of the node just evaluated. The tree tries the sets with it, then those without.

        It may clear `free_without` for items that the second branch can do without.
        """


expose("evaluate")
expose("branch")
