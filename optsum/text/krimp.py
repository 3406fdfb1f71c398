"""Frequent word sets, chosen by description length (Krimp; Vreeken et al. 2011, Litvak et al. 2015).

A set of sentences is a Python integer, with a bit for each.
"""

import heapq
import math
from collections.abc import Iterable

import numpy as np
from scipy import sparse

MOST_CANDIDATES, MOST_WORDS, LARGEST_SET = 2000, 1000, 6
WordSet = tuple[int, ...]


def _frequent_sets(holders: list[int], min_count: int) -> dict[WordSet, int]:
    """The most frequent sets of two or more words, with their counts. `holders` is by falling frequency."""
    found: dict[WordSet, int] = {}
    size = min(len(holders), MOST_WORDS)
    waiting: list[tuple[int, WordSet, int]] = [
        (-holders[w].bit_count(), (w,), holders[w]) for w in range(size)
    ]
    while waiting and len(found) < MOST_CANDIDATES:
        count, members, shared = heapq.heappop(waiting)
        if members[1:]:
            found[members] = -count
        for word in range(members[-1] + 1, size if len(members) < LARGEST_SET else 0):
            if (both := shared & holders[word]).bit_count() >= min_count:
                heapq.heappush(waiting, (-both.bit_count(), (*members, word), both))
    return found


class _Code:
    """Sizes in bits: a code is -log2 of its share of all uses, and the table spells sets in word codes."""

    def __init__(self, holders: list[int]) -> None:
        self.holders, self.counts = holders, [own.bit_count() for own in holders]
        self.total = sum(self.counts)
        self.spelling = [-math.log2(count / self.total) for count in self.counts]
        self._plain = sum(self._entry((word,), count) for word, count in enumerate(self.counts))

    def _entry(self, members: WordSet, uses: int) -> float:
        """What an entry adds to data and table, apart from the term in the total of all uses."""
        return sum(self.spelling[word] for word in members) - (uses + 1) * math.log2(uses) if uses else 0.0

    def cover(self, table: Iterable[WordSet]) -> tuple[float, dict[WordSet, int]]:
        """The size when sets cover the sentences in this order, and the uses of sets and of their words."""
        left: dict[int, int] = {}
        uses: dict[WordSet, int] = {}
        for members in table:
            shared = -1
            for word in members:
                shared &= left.get(word, self.holders[word])
            uses[members] = shared.bit_count()
            for word in members:
                left[word] = left.get(word, self.holders[word]) & ~shared
        uses |= {(word,): rest.bit_count() for word, rest in left.items()}
        size = self._plain - sum(self._entry((word,), self.counts[word]) for word in left)
        size += sum(self._entry(members, count) for members, count in uses.items())
        total = self.total - sum(self.counts[word] for word in left) + sum(uses.values())
        entries = len(self.counts) - len(left) + sum(map(bool, uses.values()))
        return size + (total + entries) * math.log2(total), uses


def code_table(holders: list[int], min_count: int) -> list[WordSet]:
    """The sets that shorten the description, and then the single words that are still needed."""
    code, candidates = _Code(holders), _frequent_sets(holders, min_count)
    table: list[WordSet] = []
    shortest, uses = code.cover(table)
    for members in sorted(candidates, key=lambda own: (-candidates[own], -len(own), own)):
        trial = sorted([*table, members], key=lambda own: (-len(own), -candidates[own], own))
        size, trial_uses = code.cover(trial)
        if size < shortest - 1e-9:
            table, shortest, uses = [own for own in trial if trial_uses[own]], size, trial_uses
    return table + [(word,) for word in range(len(holders)) if uses.get((word,), 1)]


def word_sets(counts: sparse.csr_array, min_count: int = 2) -> sparse.csr_array:
    """From counts of words in sentences, 1 where a sentence holds all of an entry of the code table."""
    if not counts.nnz:
        return counts
    present = counts.sign().tocsc()
    present = present[:, np.argsort(-np.diff(present.indptr), kind="stable")]
    holders = [
        sum(1 << row for row in rows.tolist()) for rows in np.split(present.indices, present.indptr[1:-1])
    ]
    table = code_table(holders, max(min_count, 2))
    sizes = np.array([len(members) for members in table])
    members = sparse.csc_array(
        (np.ones(sizes.sum()), np.concatenate(table), np.append(0, sizes.cumsum())),
        (len(holders), len(table)),
    )
    held = sparse.csr_array(present @ members)
    held.data = (held.data == sizes[held.indices]).astype(float)
    held.eliminate_zeros()
    return held
