"""Side constraints as users state them, and their checks."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError


@dataclass(frozen=True)
class Constraints:
    """What a selection must meet besides the budget. Every solver keeps to all of it."""

    include: Sequence[int] = ()
    exclude: Sequence[int] = ()
    max_items: int | None = None
    min_cost: float = 0.0  # a minimum length, in the unit of the budget
    groups: Sequence[Hashable] | None = None  # each item's group
    group_limit: int | Mapping[Hashable, int] | None = None  # the most items from one group
    parents: Sequence[int | None] | None = None  # an item needs its parent; -1 or None has none


def check_count(value: Any, name: str) -> float:
    if not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"{name} must be a whole number that is not negative, not {value!r}")
    return float(value)


def group_rows(groups: Any, limit: Any, n: int) -> tuple[Any, list[float]]:
    """A row of members for each group, and its limit."""
    if np.ndim(groups) != 1 or len(groups) != n:
        raise InputError(f"a group limit needs `groups`, with a label for each of the {n} items")
    number = {label: row for row, label in enumerate(dict.fromkeys(groups))}
    members = sparse.eye_array(len(number), format="csc")[:, [number[label] for label in groups]]
    limits = (limit.get(label, n) if isinstance(limit, Mapping) else limit for label in number)
    return members, [check_count(most, "group_limit") for most in limits]


def check_parents(parents: Iterable[int | None], n: int) -> np.ndarray:
    """A forest over n items as an integer array. Items count from 0, and a root has -1 or None."""
    if isinstance(parents, str | dict | set) or not np.iterable(parents):
        raise InputError(f"parents must be a list with one entry an item, not {type(parents).__name__}")
    entries = [-1 if parent is None else parent for parent in parents]
    if len(entries) != n:
        raise InputError(f"parents has {len(entries)} entries for {n} items; give one for each")
    for item, parent in enumerate(entries):
        if isinstance(parent, bool) or not isinstance(parent, Real) or not -1 <= parent < n or parent % 1:
            shown = parent if isinstance(parent, Real) else repr(parent)
            raise InputError(
                f"parents[{item}] is {shown}; a parent is an index from 0 to {n - 1}, or -1 for none"
            )
    forest = np.array(entries, dtype=np.int64)
    ancestors = np.append(forest, -1)
    for _ in range(n.bit_length()):
        ancestors = ancestors[ancestors]
    if (ancestors >= 0).any():
        cycle = [int(ancestors[ancestors >= 0].min())]
        while len(cycle) < 2 or cycle[-1] != cycle[0]:
            cycle.append(int(forest[cycle[-1]]))
        raise InputError(f"parents has a cycle: {' -> '.join(map(str, cycle))}")
    return forest
