"""The compiled side of `Overlap`: its n-gram columns, gains and ceilings."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from optsum.forms.kernel import Floats, Ints, leaf

UNMATCHED, EMPTY = 0, -1  # ends of an item: a token in no junction, and no token at all


@njit(cache=True)
def match_ngrams(tokens: Ints, bounds: Ints, n: int, low: int, high: int) -> tuple[Ints, ...]:
    """Number the references' n-grams and find them in the items, for the orders `low` to `high`.

    Text t is tokens[bounds[t]:bounds[t + 1]]; the first n are items and the rest references.
    The columns are the nodes of a trie, each with its parent and last token.
    """
    texts, orders = len(bounds) - 1, high - low + 1
    most = 1 + (bounds[texts] - bounds[n]) * min(high, bounds[texts] - bounds[n])
    vocabulary = 1
    for token in tokens:
        vocabulary = max(vocabulary, token + 1)
    roots, trie = np.zeros(vocabulary, np.int32), np.zeros((4, most), np.int32)
    parents, labels, children, siblings = trie[0], trie[1], trie[2], trie[3]
    wanted, sizes = np.zeros((most, texts - n), np.int32), np.zeros((texts, orders), np.int32)
    starts, columns = np.zeros(n * orders + 1, np.int32), np.empty(bounds[n] * orders, np.int32)
    width, found = 1, 0
    for turn in range(texts):
        text = (turn + n) % texts  # references first
        for term in range(orders):
            sizes[text, term] = max(bounds[text + 1] - bounds[text] - (low + term) + 1, 0)
            for first in range(bounds[text], bounds[text] + sizes[text, term]):
                node = 0
                for place in range(first, first + low + term):
                    token = tokens[place]
                    child = children[node] if node else roots[token]
                    while child and labels[child] != token:
                        child = siblings[child]
                    if not child and text >= n:
                        child, width = width, width + 1
                        parents[child], labels[child] = node, token
                        if node:
                            siblings[child], children[node] = children[node], child
                        else:
                            roots[token] = child
                    node = child
                    if not node:
                        break
                if node and text >= n:
                    wanted[node, text - n] += 1
                elif node:
                    columns[found] = node
                    found += 1
            if text < n:
                starts[text * orders + term + 1] = found
    return starts, columns[:found], wanted[:width], sizes, parents[:width], labels[:width]


class OverlapKernel(NamedTuple):
    """A term is one order of n-grams. The state holds, end to end: for each term the summary's n-grams and
    its hits in each reference; each column's count; the value; and the chosen items after their number.
    """

    starts: Ints  # into columns, by item and term
    columns: Ints  # one entry for each occurrence
    wanted: Ints  # columns x references
    sizes: Ints  # n-grams of each item and then each reference, by term
    ends: Ints  # each item's first and last token, as indices into `junctions`, and its possible junctions
    junctions: Ints  # the bigram column of a last and a first token, or 0; empty if bigrams do not cross
    harmonic: bool  # F rather than recall
    best: bool  # the reference with the highest recall rather than all of them pooled

    def gain(self, state: Floats, item: int) -> float:
        _move(self, state, item, 1)
        value = _value(self, state)
        _move(self, state, item, -1)
        return value - state[_tail(self)]

    def add(self, state: Floats, item: int) -> None:
        _move(self, state, item, 1)
        tail = _tail(self)
        state[tail] = _value(self, state)
        if len(self.junctions) and self.ends[item, 0] != EMPTY:
            state[tail + 1] += 1
            state[tail + 1 + int(state[tail + 1])] = item

    def ceiling(self, state: Floats, item: int) -> float:
        """A ratio at level z rises only by the hits that exceed z times the added length."""
        terms, references = self.sizes.shape[1], self.wanted.shape[1]
        group, total = 1 if self.best else references, 0.0
        for term in range(terms):
            level, most = _score(self, state, term), 0.0
            crossing = len(self.junctions) > 0 and term == terms - 1
            for first in range(0, references, group):
                hits, size = _totals(self, state, term, first, group)
                lead = max(hits - level * size, 0.0)
                _count(self, state, item, term, 1)
                more = _totals(self, state, term, first, group)[0] - hits
                _count(self, state, item, term, -1)
                length = self.sizes[item, term]
                if crossing:
                    more += group * self.ends[item, 2]
                    length += self.ends[item, 0] != EMPTY and state[_tail(self) + 1] > 0
                growth = 0.5 * group * length if self.harmonic else 0.0
                if size > 0:
                    most = max(most, (lead + more - level * growth) / (size + growth))
            total += most
        return total / terms


@leaf
def _tail(f: Any) -> int:
    return f.sizes.shape[1] * (f.wanted.shape[1] + 1) + len(f.wanted)


@leaf
def _bump(f: Any, state: Floats, column: int, term: int, sign: int) -> None:
    references = f.wanted.shape[1]
    place = np.uint32(f.sizes.shape[1] * (references + 1) + column)
    copies = state[place] + (sign > 0)
    state[place] += sign
    for reference in range(references):
        hit = copies <= f.wanted[np.uint32(column), reference]
        state[np.uint32(term * (references + 1) + 1 + reference)] += sign * hit


@leaf
def _count(f: Any, state: Floats, item: int, term: int, sign: int) -> None:
    row = item * f.sizes.shape[1] + term
    for entry in range(f.starts[row], f.starts[row + 1]):
        _bump(f, state, f.columns[np.uint32(entry)], term, sign)


@leaf
def _move(f: Any, state: Floats, item: int, sign: int) -> None:
    """Count an item in or out. Between two chosen items, it replaces their junction by two."""
    terms, stride = f.sizes.shape[1], f.wanted.shape[1] + 1
    for term in range(terms):
        state[term * stride] += sign * f.sizes[item, term]
        _count(f, state, item, term, sign)
    if len(f.junctions) and f.ends[item, 0] != EMPTY:
        tail, before, after = _tail(f), -1, len(f.ends)
        for place in range(tail + 2, tail + 2 + int(state[tail + 1])):
            other = int(state[place])
            before, after = (max(before, other), after) if other < item else (before, min(after, other))
        left = f.ends[before, 1] if before >= 0 else UNMATCHED
        right = f.ends[after, 0] if after < len(f.ends) else UNMATCHED
        state[(terms - 1) * stride] += sign * (state[tail + 1] > 0)
        _bump(f, state, f.junctions[left, right], terms - 1, -sign)
        _bump(f, state, f.junctions[left, f.ends[item, 0]], terms - 1, sign)
        _bump(f, state, f.junctions[f.ends[item, 1], right], terms - 1, sign)


@leaf
def _totals(f: Any, state: Floats, term: int, first: int, group: int) -> tuple[float, float]:
    """The numerator and denominator of a term, for `group` references from `first` on."""
    references = f.wanted.shape[1]
    base, hits, size = term * (references + 1), 0.0, 0.0
    for reference in range(first, first + group):
        hits += state[base + 1 + reference]
        size += f.sizes[len(f.sizes) - references + reference, term]
    return hits, 0.5 * (size + group * state[base]) if f.harmonic and size > 0 else size


@leaf
def _score(f: Any, state: Floats, term: int) -> float:
    references, first, highest = f.wanted.shape[1], 0, 0.0
    for reference in range(references if f.best else 0):
        size = f.sizes[len(f.sizes) - references + reference, term]
        recall = state[term * (references + 1) + 1 + reference] / max(size, 1)
        if recall > highest:
            first, highest = reference, recall
    hits, whole = _totals(f, state, term, first, 1 if f.best else references)
    return hits / whole if hits > 0 else 0.0


@leaf
def _value(f: Any, state: Floats) -> float:
    total = 0.0
    for term in range(f.sizes.shape[1]):
        total += _score(f, state, term)
    return total / f.sizes.shape[1]
