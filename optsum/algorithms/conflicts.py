"""Items that must not be chosen together, as few and strong rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from optsum.errors import InputError
from optsum.forms.arrays import as_items


def _listed(conflicts: Any, n: int) -> list[list[int]]:
    """Each conflict's items. A square table of booleans marks pairs, and its diagonal says nothing."""
    if hasattr(conflicts, "to_numpy"):
        conflicts = conflicts.to_numpy()
    if sparse.issparse(conflicts) or getattr(conflicts, "dtype", None) == np.dtype(bool):
        if conflicts.shape != (n, n):
            raise InputError(f"conflicts as a table must be {n} by {n}, not {conflicts.shape}")
        return [[i, j] for i, j in np.transpose(conflicts.nonzero()).tolist() if i != j]
    if isinstance(conflicts, str | bytes | Mapping) or not isinstance(conflicts, Iterable):
        raise InputError(f"conflicts must be a list of pairs, such as [(0, 4)], not {conflicts!r:.40}")
    listed = []
    for place, conflict in enumerate(conflicts.tolist() if hasattr(conflicts, "tolist") else conflicts):
        if isinstance(conflict, str | bytes) or not isinstance(conflict, Iterable):
            raise InputError(f"conflicts must be a list of pairs, such as [(0, 4)], not of {conflict!r:.40}")
        members = list(conflict)
        items = as_items(members, n, f"conflicts[{place}]")
        if not 2 <= len(set(items)) == len(members):
            raise InputError(f"conflicts[{place}] is {members!r:.40}; name two or more different items")
        listed.append(items)
    return listed


def _cliques(pairs: list[list[int]]) -> Iterator[list[int]]:
    """Sets of items that all conflict with each other, and between them hold every pair."""
    rivals: dict[int, set[int]] = defaultdict(set)
    for first, second in pairs:
        rivals[first].add(second)
        rivals[second].add(first)
    held: dict[int, set[int]] = defaultdict(set)
    for first, second in pairs:
        if second not in held[first]:
            clique, common = [first, second], rivals[first] & rivals[second]
            while common:
                clique.append(min(common - held[first] or common))
                common &= rivals[clique[-1]]
            for item in clique:
                held[item].update(clique)
            yield clique


def conflict_rows(conflicts: Any, n: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Rows of which at most one item may be chosen, and their limits."""
    listed = _listed(conflicts, n)
    rows = [items for items in listed if len(items) > 2]
    rows += _cliques([items for items in listed if len(items) == 2])
    items = np.array([item for row in rows for item in row], dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(items)), items, starts), shape=(len(rows), n)), np.ones(len(rows))
