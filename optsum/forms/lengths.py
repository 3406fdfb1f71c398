"""Bounds on what a budget can buy, which size the integer programs that have a part for each length."""

from typing import Any

import numpy as np

from optsum.forms.model import Model


def most_within(amounts: Any, costs: Any, capacities: Any) -> Any:
    """For each capacity, a bound on the whole `amounts` of a set that fits: the fractional knapsack."""
    items = np.flatnonzero(amounts > 0)
    items = items[np.argsort(costs[items] / amounts[items])]
    spent, gained = (np.append(0, own[items].cumsum()) for own in (costs, amounts))
    return np.floor(np.interp(capacities, spent, gained) + 1e-6)


def longest(lengths: Any, costs: Any, capacity: float) -> int:
    """A bound on the total length of a set that fits."""
    return int(most_within(np.where(costs <= capacity, lengths, 0), costs, capacity))


def longest_in(model: Model, lengths: Any) -> int:
    """The same under the model's first row, which is the budget."""
    program = model.program()
    costs, usable = program.matrix[[0], : model.n].toarray()[0], model.upper[: model.n] > 0
    return longest(np.where(usable, lengths, 0), costs, program.limits[0] * (1 + 1e-9))
