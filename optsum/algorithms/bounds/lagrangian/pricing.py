"""The Lagrangian function at given multipliers: its constant, each row's profit, and a subgradient."""

from optsum.algorithms.bounds.fixing import LIVE, PACKED, Candidates
from optsum.algorithms.bounds.lagrangian.layout import END, Columns, Rows
from optsum.algorithms.bounds.lagrangian.presolve import CAPPED, CURVED, LARGEST
from optsum.algorithms.partial import Partial, assign
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import tangent
from optsum.jit.kernel import Floats, leaf


@leaf
def price_columns(f: SparseKernel, node: Partial, columns: Columns) -> float:
    """Give each column the line that goes with its multiplier, and return the sum of their intercepts."""
    total = 0.0
    for u in range(columns.ends[LARGEST]):
        columns.slopes[u] = columns.weights[u] - columns.multipliers[u]
        total += columns.multipliers[u] * columns.slacks[u]
    for u in range(columns.ends[LARGEST], columns.ends[CURVED]):
        source, weight = columns.sources[u], columns.weights[u]
        reach, slope, intercept = tangent(
            f.shapes[source],
            f.parameters[source],
            f.tables,
            node.state[source],
            columns.multipliers[u] / weight,
        )
        columns.reaches[u], columns.slopes[u], columns.intercepts[u] = (
            reach,
            weight * slope,
            weight * intercept,
        )
        total += weight * intercept
    return total


@leaf
def price_rows(rows: Rows, columns: Columns, candidates: Candidates, profits: Floats) -> None:
    sections, amounts = rows.sections, rows.amounts
    for row in candidates.live[: candidates.sizes[LIVE]]:
        profit = rows.additive[row]
        for entry in range(sections[row, CAPPED], sections[row, LARGEST]):
            profit += amounts[entry] * columns.slopes[rows.columns[entry]]
        for entry in range(sections[row, LARGEST], sections[row, CURVED]):
            profit += max(amounts[entry] - columns.multipliers[rows.columns[entry]], 0.0)
        for entry in range(sections[row, CURVED], sections[row, END]):
            u = rows.columns[entry]
            beyond = amounts[entry] > columns.reaches[u]
            profit += (
                rows.rises[entry] - columns.intercepts[u] if beyond else amounts[entry] * columns.slopes[u]
            )
        profits[row] = profit


@leaf
def find_subgradient(
    rows: Rows, columns: Columns, candidates: Candidates, share: float, gradient: Floats
) -> None:
    """At the last knapsack, which takes this `share` of its first row."""
    sections, amounts = rows.sections, rows.amounts
    assign(gradient, columns.slacks[: columns.ends[CURVED]])
    for place in range(candidates.sizes[PACKED]):
        row, use = candidates.packed[place], 1.0 if place else share
        for entry in range(sections[row, CAPPED], sections[row, LARGEST]):
            gradient[rows.columns[entry]] -= use * amounts[entry]
        for entry in range(sections[row, LARGEST], sections[row, CURVED]):
            u = rows.columns[entry]
            gradient[u] -= use if amounts[entry] > columns.multipliers[u] else 0.0
        for entry in range(sections[row, CURVED], sections[row, END]):
            u = rows.columns[entry]
            gradient[u] -= (
                use if amounts[entry] >= columns.reaches[u] else use * amounts[entry] / columns.reaches[u]
            )
