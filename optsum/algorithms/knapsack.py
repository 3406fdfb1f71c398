"""The fractional knapsack that the bounds rest on."""

import numpy as np

from optsum.forms.kernel import Floats, Ints, leaf


@leaf
def pack(
    profits: Floats, costs: Floats, candidates: Ints, room: float, packed: Ints, densities: Floats
) -> tuple[float, float, int, float]:
    """Fill `packed` with the densest candidates, best first, without sorting the rest.

    Returns the value, the price of a unit of room, the number packed, and the share of the last.
    The value is price * room + the profits above that price, a valid bound at any price.
    """
    size, used, price = 0, 0.0, 0.0
    for item in candidates:
        if profits[item] > price * costs[item]:
            density = profits[item] / costs[item] if costs[item] > 0 else np.inf
            place = size
            while place and densities[place - 1] < density:
                packed[place], densities[place] = packed[place - 1], densities[place - 1]
                place -= 1
            packed[place], densities[place] = item, density
            size += 1
            used += costs[item]
            while size > 1 and used - costs[packed[size - 1]] > room:
                size -= 1
                used -= costs[packed[size]]
            if used > room and densities[size - 1] < np.inf:
                price = densities[size - 1]
    value = price * room
    for place in range(size):
        value += max(profits[packed[place]] - price * costs[packed[place]], 0.0)
    return (
        value,
        price,
        size,
        1 - (used - room) / costs[packed[size - 1]] if price > 0 and used > room else 1.0,
    )
