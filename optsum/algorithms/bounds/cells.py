"""Costs as whole numbers of cells, for knapsacks that are solved by dynamic programming."""

import numpy as np

from optsum.jit.kernel import Floats, Ints

_MOST_WHOLE_CELLS = 1024
_CELLS = 512  # for other costs


def in_cells(costs: Floats, room: float) -> tuple[Ints, float]:
    """Each cost rounded down, and the cells per unit of cost. What fits a room also fits its cells."""
    costs = np.minimum(costs, room)
    if room < _MOST_WHOLE_CELLS + 1 and not (costs[costs < room] % 1).any():
        return costs.astype(np.int64), 1.0
    return (costs * (_CELLS / room * (1 - 1e-9))).astype(np.int64), _CELLS / room
