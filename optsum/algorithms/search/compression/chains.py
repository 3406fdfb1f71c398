"""Compression with a fixed price for each phrase: a path through each sentence, and a knapsack over them."""

from typing import NamedTuple

import numpy as np

from optsum.forms.compression import Chains
from optsum.jit.kernel import Floats, Ints, leaf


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
def _fill_paths(f: Priced, sentence: int) -> None:
    bounds, _, offsets, arcs, lengths = f.chains
    best, end, total = f.best, bounds[sentence + 1], 0
    best[sentence, :] = -np.inf
    for i in range(end - 1, bounds[sentence] - 1, -1):
        best[i, :] = -np.inf
        if lengths[i] < best.shape[1]:
            best[i, lengths[i]] = f.values[i]
            reach = total
            for j in range(i + 1, end):
                _raise_to(best[i, lengths[i] :], best[j, : reach + 1], f.values[i] + arcs[offsets[i] + j])
                reach -= lengths[j]
        total += lengths[i]
        _raise_to(best[sentence], best[i, : total + 1], f.values[sentence])
    best[sentence, : lengths[sentence]] = -np.inf


@leaf
def _add_sentence(f: Priced, sentence: int, without: Floats, table: Floats) -> None:
    """From the best value at each budget without the sentence, the same with it on offer."""
    for budget in range(len(table)):
        table[budget] = without[budget]
    record = 0.0
    for n in range(f.best.shape[1]):
        if f.best[sentence, n] > record:
            record = f.best[sentence, n]
            _raise_to(table[f.openings[sentence] + f.rate * n :], without, record)


@leaf
def _trace(f: Priced, sentence: int, n: int, items: Ints, size: int) -> int:
    """Append the sentence and its best chain of length n."""
    bounds, _, offsets, arcs, lengths = f.chains
    items[size], last = sentence, -1
    while n > 0:
        choice, top = -1, -np.inf
        for j in range(max(last + 1, bounds[sentence]), bounds[sentence + 1]):
            value = f.best[j, n] + (arcs[offsets[last] + j] if last >= 0 else 0.0)
            if value > top:
                choice, top = j, value
        size += 1
        items[size], last, n = choice, choice, n - lengths[choice]
    return size + 1


def best_summary(f: Priced, live: Ints, rests: Floats) -> tuple[float, Ints]:
    """The best value and items from the `live` sentences.

    If `rests` has rows, [k, n] becomes the best value of the others beside length n of live[k].
    """
    tables, budget = np.zeros((len(live) + 1, f.capacity + 1)), f.capacity
    for k in range(len(live)):
        _fill_paths(f, live[k])
        _add_sentence(f, live[k], tables[k], tables[k + 1])
    items, size, later = np.empty(len(f.values), np.int64), 0, np.zeros((2, f.capacity + 1))
    for k in range(len(live) - 1, -1, -1):
        sentence, choice, top = live[k], 0, tables[k, budget]
        for n in range(f.best.shape[1]):
            cost = f.openings[sentence] + f.rate * n
            if cost <= budget and tables[k, budget - cost] + f.best[sentence, n] > top:
                choice, top = n, tables[k, budget - cost] + f.best[sentence, n]
            if len(rests):
                rest = -np.inf
                for own in range(f.capacity - cost + 1 if f.best[sentence, n] > -np.inf else 0):
                    rest = max(rest, tables[k, own] + later[k % 2, f.capacity - cost - own])
                rests[k, n] = rest
        if choice:
            size = _trace(f, sentence, choice, items, size)
            budget -= f.openings[sentence] + f.rate * choice
        if len(rests):
            _add_sentence(f, sentence, later[k % 2], later[1 - k % 2])
    return tables[-1, -1], items[:size]


def good_chains(f: Priced, live: Ints, needs: Floats, most: int) -> tuple[Ints, Floats, int]:
    """Every chain of live[k] with length n that is worth over needs[k, n], unless there are over `most`.

    Returns their items end to end (each sentence, then its phrases), their junctions' value and their number.
    """
    bounds, _, offsets, arcs, lengths = f.chains
    width, longest = f.best.shape[1], 0
    for sentence in live:
        longest = max(longest, bounds[sentence + 1] - bounds[sentence])
    items, size, junctions, count = np.empty(most * (longest + 1), np.int64), 0, np.empty(most), 0
    path, left = np.empty(width + 1, np.int64), np.empty(width + 1, np.int64)
    gained, joined = np.zeros(width + 1), np.zeros(width + 1)
    for k in range(len(live)):
        for n in range(width):
            depth = 0 if f.best[live[k], n] > needs[k, n] else -1
            path[0], left[0], gained[0] = bounds[live[k]] - 1, n, f.values[live[k]]
            while depth >= 0:
                path[depth] += 1
                j = path[depth]
                if j == bounds[live[k] + 1]:
                    depth -= 1
                    continue
                junction = joined[depth] + (arcs[offsets[path[depth - 1]] + j] if depth else 0.0)
                if not gained[depth] + junction + f.best[j, left[depth]] > needs[k, n]:
                    continue
                if left[depth] > lengths[j]:
                    depth += 1
                    path[depth], left[depth] = j, left[depth - 1] - lengths[j]
                    gained[depth], joined[depth] = gained[depth - 1] + f.values[j], junction
                    continue
                if count == most:
                    return items[:0], junctions[:0], most + 1
                items[size], junctions[count] = live[k], junction
                for place in range(depth + 1):
                    items[size + 1 + place] = path[place]
                size, count = size + depth + 2, count + 1
    return items[:size], junctions[:count], count
