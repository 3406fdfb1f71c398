"""Compression with a fixed price for each phrase: a path through each sentence, and a knapsack over them."""

from typing import NamedTuple

import numpy as np

from optsum.forms.compression import Chains
from optsum.jit.kernel import Floats, Ints, leaf
from optsum.jit.timer import Timer, expired


class Priced(NamedTuple):
    """A used sentence that keeps length n costs openings[sentence] + rate * n."""

    chains: Chains
    openings: Ints
    rate: int
    capacity: int
    values: Floats  # of each item
    # [phrase, n]: the best chain of length n from there. [sentence, n]: its best chain, plus its own value.
    best: Floats


@leaf
def _raise_to(target: Floats, source: Floats, amount: float) -> None:
    for i in range(min(len(target), len(source))):
        target[i] = max(target[i], source[i] + amount)


@leaf
def _fill_paths(priced: Priced, sentence: int) -> None:
    bounds, _, offsets, arcs, lengths = priced.chains
    best, end, total = priced.best, bounds[sentence + 1], 0
    best[sentence, :] = -np.inf
    for i in range(end - 1, bounds[sentence] - 1, -1):
        best[i, :] = -np.inf
        if lengths[i] < best.shape[1]:
            best[i, lengths[i]] = priced.values[i]
            reach = total
            for j in range(i + 1, end):
                _raise_to(
                    best[i, lengths[i] :], best[j, : reach + 1], priced.values[i] + arcs[offsets[i] + j]
                )
                reach -= lengths[j]
        total += lengths[i]
        _raise_to(best[sentence], best[i, : total + 1], priced.values[sentence])
    best[sentence, : lengths[sentence]] = -np.inf


@leaf
def _add_sentence(priced: Priced, sentence: int, without: Floats, table: Floats) -> None:
    """From the best value at each budget without the sentence, the same with it on offer."""
    for budget in range(len(table)):
        table[budget] = without[budget]
    record = 0.0  # a longer chain that is worth no more is dominated
    for length in range(priced.best.shape[1]):
        if priced.best[sentence, length] > record:
            record = priced.best[sentence, length]
            _raise_to(table[priced.openings[sentence] + priced.rate * length :], without, record)


@leaf
def _trace(priced: Priced, sentence: int, length: int, items: Ints, size: int) -> int:
    """Append the sentence and its best chain of a length."""
    bounds, _, offsets, arcs, lengths = priced.chains
    items[size], last = sentence, -1
    while length > 0:
        choice, top = -1, -np.inf
        for j in range(max(last + 1, bounds[sentence]), bounds[sentence + 1]):
            value = priced.best[j, length] + (arcs[offsets[last] + j] if last >= 0 else 0.0)
            if value > top:
                choice, top = j, value
        size += 1
        items[size], last, length = choice, choice, length - lengths[choice]
    return size + 1


def best_summary(priced: Priced, live: Ints, others: Floats, timer: Timer) -> tuple[float, Ints]:
    """The best value and items from the `live` sentences; they mean nothing once `timer` has expired.

    If `others` has rows, [place, length] becomes the best value of the others beside live[place].
    """
    tables, budget = np.zeros((len(live) + 1, priced.capacity + 1)), priced.capacity
    for place in range(len(live)):
        if expired(timer):
            break
        _fill_paths(priced, live[place])
        _add_sentence(priced, live[place], tables[place], tables[place + 1])
    items, size, later = np.empty(len(priced.values), np.int64), 0, np.zeros((2, priced.capacity + 1))
    for place in range(len(live) - 1, -1, -1):
        if expired(timer):
            break
        sentence, choice, top = live[place], 0, tables[place, budget]
        for length in range(priced.best.shape[1]):
            cost = priced.openings[sentence] + priced.rate * length
            if cost <= budget and tables[place, budget - cost] + priced.best[sentence, length] > top:
                choice, top = length, tables[place, budget - cost] + priced.best[sentence, length]
            if len(others):
                rest, room = -np.inf, priced.capacity - cost
                if priced.best[sentence, length] > -np.inf:
                    for earlier in range(room + 1):
                        rest = max(rest, tables[place, earlier] + later[place % 2, room - earlier])
                others[place, length] = rest
        if choice:
            size = _trace(priced, sentence, choice, items, size)
            budget -= priced.openings[sentence] + priced.rate * choice
        if len(others):
            _add_sentence(priced, sentence, later[place % 2], later[1 - place % 2])
    return tables[-1, -1], items[:size]


def good_chains(priced: Priced, live: Ints, needs: Floats, most: int) -> tuple[Ints, Floats, bool]:
    """Every chain of live[place] that is worth over needs[place, its length], up to `most` of them.

    Returns their items end to end, their junctions' value, and whether these are all.
    """
    bounds, _, offsets, arcs, lengths = priced.chains
    width, longest = priced.best.shape[1], 0
    for sentence in live:
        longest = max(longest, bounds[sentence + 1] - bounds[sentence])
    items, size, junctions, count = np.empty(most * (longest + 1), np.int64), 0, np.empty(most), 0
    path, left = np.empty(width + 1, np.int64), np.empty(width + 1, np.int64)
    gained, joined = np.zeros(width + 1), np.zeros(width + 1)
    for place in range(len(live)):
        for length in range(width):
            depth = 0 if priced.best[live[place], length] > needs[place, length] else -1
            path[0], left[0], gained[0] = bounds[live[place]] - 1, length, priced.values[live[place]]
            while depth >= 0:
                path[depth] += 1
                j = path[depth]
                if j == bounds[live[place] + 1]:
                    depth -= 1
                    continue
                junction = joined[depth] + (arcs[offsets[path[depth - 1]] + j] if depth else 0.0)
                if not gained[depth] + junction + priced.best[j, left[depth]] > needs[place, length]:
                    continue
                if left[depth] > lengths[j]:
                    depth += 1
                    path[depth], left[depth] = j, left[depth - 1] - lengths[j]
                    gained[depth], joined[depth] = gained[depth - 1] + priced.values[j], junction
                    continue
                if count == most:
                    return items[:size], junctions, False
                items[size], junctions[count] = live[place], junction
                for step in range(depth + 1):
                    items[size + 1 + step] = path[step]
                size, count = size + depth + 2, count + 1
    return items[:size], junctions[:count], True
