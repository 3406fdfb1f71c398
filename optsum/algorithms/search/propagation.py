"""What the budget and the side constraints alone imply at a node."""

from typing import Any

from optsum.algorithms.partial import Partial, push
from optsum.algorithms.problem import Space
from optsum.jit.kernel import Floats, leaf

_ROUNDING = 1e-12  # of a side constraint's load


@leaf
def _measure_slack(space: Space, node: Partial, slack: Floats, rates: Floats) -> None:
    """Each row's slack with all the free items that relieve it, and their best relief for their cost."""
    for row in range(len(space.limits)):
        slack[row], rates[row] = _ROUNDING + space.limits[row] - node.loads[row], 0.0
    if space.packing:
        return
    for item in range(len(node.free)):
        if node.free[item]:
            for entry in range(space.starts[item], space.starts[item + 1]):
                row, amount = space.rows[entry], space.amounts[entry]
                if amount < 0:
                    slack[row] -= amount
                    rates[row] = max(rates[row], -amount / max(space.costs[item], 1e-200))


@leaf
def _can_be_met(space: Space, node: Partial, slack: Floats, rates: Floats) -> bool:
    """A minimum is out of reach if all the items, or the best use of the room, fall short of it."""
    for row in range(len(space.limits)):
        shortfall = node.loads[row] - space.limits[row] - _ROUNDING
        if slack[row] < 0 or shortfall > rates[row] * max(node.room[0], 1e-100):
            return False
    return True


@leaf
def _fix_by_slack(space: Space, node: Partial, slack: Floats) -> int:
    """Exclude the items that would break a row. Returns an item that a row cannot do without, or -1."""
    for item in range(len(node.free)):
        for entry in range(space.starts[item], space.starts[item + 1]):
            if node.free[item] and abs(space.amounts[entry]) > slack[space.rows[entry]]:
                if space.amounts[entry] < 0:
                    return item
                node.free[item] = False
    return -1


@leaf
def propagate(f: Any, space: Space, node: Partial, scratch: Floats) -> bool:
    """Exclude the items that cannot be added and choose those that must; False if no set is feasible."""
    slack, rates = scratch[0], scratch[1]
    while True:
        for item in range(len(node.free)):
            node.free[item] &= space.costs[item] <= node.room[0]
        if len(space.limits) == 0:
            return True
        _measure_slack(space, node, slack, rates)
        if not _can_be_met(space, node, slack, rates):
            return False
        item = _fix_by_slack(space, node, slack)
        if item < 0:
            return True
        push(f, space, node, item, f.gain(node.state, item))
