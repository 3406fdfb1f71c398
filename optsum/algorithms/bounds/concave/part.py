"""What the concave bound asks of each term of a function, and the sum of two terms."""

from typing import Any, NamedTuple, Protocol

from optsum.algorithms.partial import Partial
from optsum.jit.kernel import Floats, Ints, expose, jitable


class Region(NamedTuple):
    """A node's free items as rows 0, 1, ..., relaxed to 0 <= x <= 1 with costs @ x <= room."""

    items: Ints  # ascending
    costs: Floats
    room: float
    exact: bool  # every cost is 1, and each set takes exactly `room` rows, where 0 < room < len(items)
    root: bool


class Tangent(NamedTuple):
    """A plane above a part: no set A of the node gains more than `intercept` plus its rows' slopes.

    Gains are counted from the node's chosen items. Only the plane has to be right, errors in
    eigenvalues and factors included; `value` just steers the ascent.
    """

    value: float  # of the relaxation at x; -inf where it is undefined, and then the plane is ignored
    intercept: float  # usually value - slopes @ x
    work: float  # roughly, the numbers that it has read


class Part(Protocol):
    """A NamedTuple built in Python, whose methods are marked `leaf`, or `jitable` if they allocate."""

    @property
    def memory(self) -> Floats:
        """A field, perhaps empty. The tree keeps a copy with each open node and puts it back."""

    def prepare(self, node: Partial, region: Region) -> float:
        """Get ready for the node whose chosen items are `node.items[: node.size[0]]`; returns the work.

        `node.state` and `node.value` belong to the whole function, of which this may be one term.
        """

    def tangent(self, region: Region, x: Floats, slopes: Floats) -> Tangent:
        """Write the gradient at `x` into `slopes`. Both have one entry for each row."""

    def adapt(self, region: Region, x: Floats, excess: float) -> bool:
        """Tune the relaxation's own parameters, if any, and tell whether that changed it.

        It is called every few steps with the `x` of the last tangent, where the relaxation lies
        `excess` above what would drop the node.
        """


expose("prepare")
expose("tangent")
expose("adapt")


class PartSum(NamedTuple):
    """Two parts with positive weights. `memory` is theirs, end to end."""

    memory: Floats
    first: Any
    second: Any
    first_weight: float
    second_weight: float
    scratch: Floats

    @jitable
    def prepare(self, node: Partial, region: Region) -> float:
        return self.first.prepare(node, region) + self.second.prepare(node, region)

    @jitable
    def tangent(self, region: Region, x: Floats, slopes: Floats) -> Tangent:
        first = self.first.tangent(region, x, slopes)
        second = self.second.tangent(region, x, self.scratch[: len(x)])
        for row in range(len(x)):
            slopes[row] = self.first_weight * slopes[row] + self.second_weight * self.scratch[row]
        return Tangent(
            self.first_weight * first.value + self.second_weight * second.value,
            self.first_weight * first.intercept + self.second_weight * second.intercept,
            first.work + second.work,
        )

    @jitable
    def adapt(self, region: Region, x: Floats, excess: float) -> bool:
        changed = self.first.adapt(region, x, excess / self.first_weight)
        return self.second.adapt(region, x, excess / self.second_weight) or changed


def housed(part: Any, memory: Floats) -> Any:
    """The part with its memory moved into `memory`, which has the same length."""
    memory[:] = part.memory
    if not isinstance(part, PartSum):
        return part._replace(memory=memory)
    split = len(part.first.memory)
    first, second = housed(part.first, memory[:split]), housed(part.second, memory[split:])
    return part._replace(memory=memory, first=first, second=second)
