"""The greedy choice: items ranked by gain per cost, with gains refreshed only when they matter."""

from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.partial import Partial, fits, push, satisfied
from optsum.algorithms.problem import Space
from optsum.jit.kernel import Floats, Ints, jitable, leaf
from optsum.jit.timer import Timer, allowance, expired, new_timer

_HUGE = 1e304  # the largest key; rounding multiplies it by 8193
_LARGE_GAIN = 2.0**30


class Queue(NamedTuple):
    """A tournament tree over the items. Several queues can share `gains` and `stamps`."""

    gains: Floats
    stamps: Ints  # the size of the set at which each gain was computed
    divisors: Floats
    keys: Floats
    winners: Ints
    timer: Timer  # counts gains; once it has expired, the queue offers no more items


@jitable
def new_queue(gains: Floats, stamps: Ints, divisors: Floats, deadline: float = np.inf) -> Queue:
    n = len(divisors)
    return Queue(gains, stamps, divisors, np.empty(n), np.empty(2 * n, np.int32), new_timer(deadline))


@leaf
def density(gain: float, divisor: float) -> float:
    """gain / divisor, rounded to 40 bits so that equal ratios tie whatever their rounding errors."""
    if divisor == 0:
        return np.sign(gain) * _HUGE
    ratio = min(max(gain / divisor, -_HUGE), _HUGE)
    if gain >= _LARGE_GAIN and gain == np.floor(gain):  # it has no error, and would tie with gain + 1
        return ratio
    split = 8193.0 * ratio
    return split - (split - ratio)


@leaf
def _play(q: Queue, node: int) -> None:
    left, right = q.winners[2 * node], q.winners[2 * node + 1]
    wins = (q.keys[left] > q.keys[right]) | ((q.keys[left] == q.keys[right]) & (left < right))
    q.winners[node] = left if wins else right


@leaf
def rekey(q: Queue, item: int, key: float) -> None:
    """Lower an item's key; -inf takes it out."""
    q.keys[item] = key
    node = (len(q.keys) + item) >> 1
    while node and q.winners[node] == item:
        _play(q, node)
        node >>= 1


@leaf
def refresh(f: Any, q: Queue, p: Partial, item: int) -> None:
    if q.stamps[item] != p.size[0]:
        q.gains[item], q.stamps[item] = f.gain(p.state, item), p.size[0]


@leaf
def load(q: Queue, p: Partial, space: Space, room: float) -> None:
    """Enter every free item that costs at most `room`, at its last known gain."""
    n = len(q.keys)
    for item in range(n):
        entered = p.free[item] and space.costs[item] <= room
        q.keys[item] = density(q.gains[item], q.divisors[item]) if entered else -np.inf
        q.winners[n + item] = item
    for node in range(n - 1, 0, -1):
        _play(q, node)


@leaf
def leader(f: Any, space: Space, p: Partial, q: Queue, fitting: bool) -> int:
    """The best item at its true gain, given that old gains are upper bounds; -1 if none is left."""
    misses = 0
    while len(q.keys) and q.keys[q.winners[1]] > -np.inf:
        item = q.winners[1]
        if fitting and not fits(space, p, item, space.limits):
            rekey(q, item, -np.inf)
            misses += 1
            if misses == 8 + len(q.keys) // 32:  # the budget is running out: one sweep is cheaper
                load(q, p, space, p.room[0])
            continue
        if expired(q.timer):
            break
        refresh(f, q, p, item)
        key = density(q.gains[item], q.divisors[item])
        if key >= q.keys[item]:
            return item
        rekey(q, item, key)
    return -1


@leaf
def _scan(f: Any, space: Space, p: Partial, q: Queue) -> int:
    """The best item that fits, by computing every gain."""
    best, best_key, room = -1, -np.inf, p.room[0]
    first, n = 0, len(q.keys)
    while first < n:
        last = first + allowance(q.timer, n - first)
        if last == first:
            return -1
        for item in range(max(first, 0), last):  # indices that are known not to be negative are faster
            if p.free[item] & (space.costs[item] <= room):
                gain = f.gain(p.state, item)
                if gain >= best_key * q.divisors[item] or best_key < 0:
                    key = density(gain, q.divisors[item])
                    if key > best_key and fits(space, p, item, space.limits):
                        best, best_key = item, key
                        q.gains[item], q.stamps[item] = gain, p.size[0]
        first = last
    return best


@leaf
def choose(f: Any, space: Space, p: Partial, q: Queue, lazy: bool, fill: bool) -> int:
    """Greedy's next item, or -1. It must gain something, unless to `fill` or to reach a minimum."""
    item = leader(f, space, p, q, True) if lazy else _scan(f, space, p, q)
    if item < 0 or q.gains[item] > 0 or fill or not satisfied(space, p, -1):
        return item
    return -1


@leaf
def complete(f: Any, space: Space, p: Partial, q: Queue, lazy: bool) -> None:
    """Extend a set greedily for as long as that gains and the queue's time lasts."""
    for item in range(len(q.keys)):
        q.stamps[item] = -1
        if p.free[item]:
            if expired(q.timer):
                return
            refresh(f, q, p, item)
    load(q, p, space, p.room[0])
    while True:
        item = choose(f, space, p, q, lazy, False)
        if item < 0:
            return
        push(f, space, p, item, q.gains[item])


@leaf
def draw(seed: Ints, below: int) -> int:
    """A number in range(below), from a Lehmer generator that runs alike compiled and plain."""
    seed[0] = seed[0] * 48271 % 2147483647
    return seed[0] % below


def new_seed(seed: int) -> Ints:
    return np.random.default_rng(seed).integers(1, 2147483647, size=1)
