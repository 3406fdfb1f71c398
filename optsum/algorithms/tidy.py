"""Makes exact answers lean and alike, whichever method found them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from optsum.algorithms.partial import begin, copy_into, fits, push, satisfied
from optsum.algorithms.problem import Problem, Space
from optsum.algorithms.tolerance import NOISE
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints

_MOST_ITEMS = 300  # the work grows with the square of the set


def _tidy(f: Any, space: Space, state: Floats, items: Ints) -> None:
    """From the last item down: drop it if idle (as -1), or swap it for the first equal item."""
    origin, p = begin(f, space, state), begin(f, space, state)
    for place in range(len(items) - 1, -1, -1):
        item = items[place]
        if not origin.free[item]:
            continue
        copy_into(p, origin)
        for other in items:
            if other != item and other >= 0 and origin.free[other]:
                push(f, space, p, other, 0.0)
        gain = f.gain(p.state, item)
        if gain <= 0 and satisfied(space, p, -1):
            items[place] = -1
        elif space.packing:
            for other in range(item):
                if space.costs[other] == space.costs[item] and fits(space, p, other, space.limits):  # noqa: SIM102
                    if f.gain(p.state, other) >= gain - NOISE * abs(gain):
                        items[place] = other
                        break


def tidy(problem: Problem, selected: Sequence[int]) -> list[int]:
    """A set worth as much, without items that gain nothing, and with the first of identical items."""
    if len(selected) > _MOST_ITEMS and not isinstance(problem.form.kernel, tuple):
        return list(selected)
    items = np.array(sorted(selected), dtype=np.int64)
    run_kernel(_tidy, problem.form.kernel, problem.space, problem.form.start(), items)
    return [item for item in items.tolist() if item >= 0]
