"""Which columns and items a swap search looks at when all of them would be too many."""

import numpy as np

from optsum.forms.facilities import Facilities
from optsum.forms.point_tiles import PointTiles
from optsum.forms.tiles import Tiles
from optsum.jit.kernel import Floats, Ints

_FIRST_COLUMNS = 48  # of a cluster, on which all its items are rated


def tour(facilities: Facilities, random: np.random.Generator) -> Ints:
    """The items in an order in which even steps make a good sample: near ones together, if that is known."""
    part = facilities.parts[0]
    if isinstance(part, PointTiles) and part.spatial:
        return np.argsort(part.ranks)
    return random.permutation(facilities.n)


def spread(order: Ints, count: int, random: np.random.Generator) -> Ints:
    """One from each of `count` equal stretches of `order`."""
    if count >= len(order):
        return order
    return order[((np.arange(count) + random.random(count)) * (len(order) / count)).astype(int)]


def by_weight(order: Ints, weights: Floats, count: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """The same with stretches of equal weight: the ascending sample, and the weight that each stands for."""
    ends = weights[order].cumsum()
    places = np.searchsorted(ends, (np.arange(count) + random.random(count)) * (ends[-1] / count))
    sample, times = np.unique(order[places.clip(max=len(order) - 1)], return_counts=True)
    return sample, times * (ends[-1] / count)


def central(tiles: Tiles, facilities: Facilities, cluster: Ints, items: Ints, count: int) -> Ints:
    """About the `count` of `items` that serve the columns of `cluster` best. Both come shuffled.

    Each round rates a quarter of the items on four times the columns, as in sequential halving.
    """
    seen = _FIRST_COLUMNS
    while len(items) > count:
        columns = cluster[:seen]
        weights = facilities.weights[columns] * (tiles.sign * len(cluster) / len(columns))
        tile = tiles.tile(items, columns)
        worth = tile @ weights.astype(tile.dtype) + facilities.additive[items]
        kept = count if seen >= len(cluster) else max(len(items) // 4, count)
        items, seen = items[np.argpartition(-worth, kept - 1)[:kept]], 4 * seen
    return items
