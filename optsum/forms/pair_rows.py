"""A number for each pair of items, read a row at a time from a matrix or worked out from points."""

from typing import NamedTuple

import numpy as np

from optsum.forms.point_tiles import write_distances
from optsum.jit.kernel import Floats, Ints, frozen, inlined, leaf


class PairRows(NamedTuple):
    """An item's row is `table[fetch(rows, item)]`, until the next fetch."""

    table: Floats  # the whole matrix, or a view of `cache`
    axes: Floats  # a column for each point
    metric: int
    cache: Floats  # an item's place is its number modulo the length
    owners: Ints  # of those places


def stored_rows(matrix: Floats) -> PairRows:
    empty = np.empty((0, 0))
    return PairRows(frozen(np.ascontiguousarray(matrix)), frozen(empty), 0, empty, np.empty(0, np.int64))


def computed_rows(axes: Floats, metric: int, entries: int) -> PairRows:
    """With a new cache of about this many entries, of which only the rows in use are ever touched."""
    n = axes.shape[1]
    cache = np.empty((max(min(n, entries // max(n, 1)), 1), n))
    return PairRows(frozen(cache), frozen(axes), metric, cache, np.full(len(cache), -1))


@leaf
def fetch(rows: PairRows, item: int) -> int:
    if not len(rows.cache):
        return item
    place = item % len(rows.cache)
    if rows.owners[place] != item:
        write_distances(rows.axes[:, item], rows.axes, rows.metric, rows.cache[place])
        rows.owners[place] = item
    return place


@inlined
def entry(rows: PairRows, first: int, second: int) -> float:
    """One entry, without its row. This spoils the first place of the cache."""
    if not len(rows.cache):
        return rows.table[first, second]
    rows.owners[0] = -1
    write_distances(rows.axes[:, first], rows.axes[:, second : second + 1], rows.metric, rows.cache[0, :1])
    return rows.cache[0, 0]
