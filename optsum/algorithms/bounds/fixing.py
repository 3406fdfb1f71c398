"""Reduced-cost fixing, for any bound of the shape: a constant plus a profit for each item."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.knapsack import pack
from optsum.algorithms.partial import Partial
from optsum.jit.kernel import Floats, Ints, jitable, leaf

LIVE, PACKED, REQUIRED = range(3)  # places in `Candidates.sizes`


class Candidates(NamedTuple):
    """The items of a node as rows 0, 1, ..., and three lists of rows."""

    items: Ints
    costs: Floats
    sizes: Ints
    live: Ints  # not yet excluded
    packed: Ints  # in the last knapsack; the first is the one that it splits
    required: Ints
    densities: Floats  # of the packed rows


class Knapsack(NamedTuple):
    bound: float
    price: float  # of a unit of room
    share: float  # that it takes of the row that it splits


@jitable
def new_candidates(n: int) -> Candidates:
    return Candidates(
        items=np.empty(n, np.int64),
        costs=np.empty(n),
        sizes=np.zeros(3, np.int64),
        live=np.empty(n, np.uint32),
        packed=np.empty(n + 1, np.uint32),
        required=np.empty(n, np.uint32),
        densities=np.empty(n + 1),
    )


@leaf
def reset_candidates(candidates: Candidates, count: int) -> None:
    """Make the first `count` rows live."""
    candidates.sizes[LIVE], candidates.sizes[PACKED], candidates.sizes[REQUIRED] = count, 0, 0
    for row in range(count):
        candidates.live[row] = row


@leaf
def bound_and_fix(
    node: Partial, candidates: Candidates, profits: Floats, constant: float, threshold: float
) -> Knapsack:
    """Bound the node by `constant` plus a fractional knapsack of the live rows.

    A row is excluded if the bound with it forced in is at most `threshold`, and required if the
    bound without it is. With a threshold of -inf, nothing is fixed.
    """
    items, costs, sizes, live, packed, required, densities = candidates
    value, price, size, share = pack(profits, costs, live[: sizes[LIVE]], node.room[0], packed, densities)
    sizes[PACKED] = size
    slack = constant + value - threshold
    if 0 < slack < np.inf:
        # Room beyond the split row's share can only come from denser rows, at a premium.
        spare, premium = node.room[0], 0.0
        denser = min(densities[1], densities[min(2, size - 1)]) if size > 1 else np.inf
        if price > 0 and denser < np.inf:
            spare, premium = share * costs[packed[0]], denser - price
        kept = 0
        for row in live[: sizes[LIVE]]:
            reduced = profits[row] - price * costs[row]
            if reduced >= slack:
                required[sizes[REQUIRED]] = row
                sizes[REQUIRED] += 1
            split = price > 0 and row == packed[0]
            if reduced < 0 and not split and premium * max(costs[row] - spare, 0.0) - reduced >= slack:
                node.free[items[row]] = False
            else:
                live[kept] = row
                kept += 1
        sizes[LIVE] = kept
    return Knapsack(constant + value, price, share)


@leaf
def list_required(candidates: Candidates, items: Ints) -> int:
    """Write the required items into `items`, and return their number."""
    for place in range(candidates.sizes[REQUIRED]):
        items[place] = candidates.items[candidates.required[place]]
    return candidates.sizes[REQUIRED]
