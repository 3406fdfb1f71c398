"""Which row to branch on, and which rows can go when it is left out."""

import numpy as np

from optsum.algorithms.bounds.fixing import LIVE
from optsum.algorithms.bounds.lagrangian.layout import END
from optsum.algorithms.bounds.lagrangian.presolve import CAPPED, CURVED
from optsum.algorithms.bounds.lagrangian.workspace import Relaxation
from optsum.jit.kernel import Flags, Floats, leaf


@leaf
def branching_row(relaxed: Relaxation) -> int:
    """A row that the knapsacks use much, though not always, and that the bound prices far below its gain."""
    candidates, rows, _, profits, usage = relaxed
    live = candidates.live[: candidates.sizes[LIVE]]
    fullest = 1e-9
    for row in live:
        fullest = max(fullest, usage[row])
    chosen, most = live[0], -np.inf
    for row in live:
        use, gain = usage[row] / fullest, rows.ceilings[row]
        score = use * (1 - use / 2) * (abs(gain - profits[row]) + 0.1 * abs(gain))
        if score > most:
            chosen, most = row, score
    return chosen


@leaf
def exclude_dominated(relaxed: Relaxation, row: int, by_column: Floats, free: Flags) -> None:
    """Clear `free` for the rows that cost no less than `row`, and hold no more in any column."""
    candidates, rows, columns = relaxed[:3]
    for u in range(columns.ends[CURVED]):
        by_column[u] = 0.0
    for entry in range(rows.sections[row, CAPPED], rows.sections[row, END]):
        by_column[rows.columns[entry]] = rows.amounts[entry]
    for other in candidates.live[: candidates.sizes[LIVE]]:
        if candidates.costs[other] < candidates.costs[row] or rows.additive[other] > rows.additive[row]:
            continue
        if rows.ceilings[other] > rows.ceilings[row]:  # a quick test that the loop below implies
            continue
        for entry in range(rows.sections[other, CAPPED], rows.sections[other, END]):
            if rows.amounts[entry] > by_column[rows.columns[entry]]:
                break
        else:
            free[candidates.items[other]] = False
