"""Clipped hits over a size that grows with the selection, and the integer program of that ratio."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from optsum.forms.lengths import longest_in, most_within
from optsum.forms.model import BINARY, WHOLE, Model, check_size
from optsum.jit.kernel import Flags, Floats, Ints


class Arcs(NamedTuple):
    """If `right` is the next chosen item after `left`, `column` gets one more count."""

    left: Ints
    right: Ints
    column: Ints


class Ratio(NamedTuple):
    """scale * hits / (base + rate * lengths of the chosen items); each reference clips the counts."""

    counts: sparse.csr_array  # items x columns
    wanted: Ints  # columns x references
    size: float  # the references' n-grams; no denominator with a hit is smaller
    rate: float
    lengths: Ints
    scale: float
    crossing: bool  # whether arcs count; a text then has one bigram fewer than tokens

    @property
    def base(self) -> float:
        return self.size - self.rate if self.crossing else self.size


def capped_columns(wanted: Ints) -> tuple[Ints, Ints, Floats]:
    """Each n-gram with each count wanted of it, and the number of references that want just that."""
    grams, references = np.nonzero(wanted)
    caps = wanted[grams, references].astype(np.int64)
    base = caps.max(initial=0) + 1
    keys, weights = np.unique(grams * base + caps, return_counts=True)
    return keys // base, keys % base, weights.astype(np.float64)


def add_best_ratio(model: Model, ratios: list[Ratio], arcs: Arcs, filled: Flags, weight: float) -> None:
    """The greatest of `ratios`, which share their counts.

    For each ratio and length, a binary says that the selection is no longer; hits count at the first such.
    """
    items, first = np.arange(model.n), ratios[0]
    counts = first.counts.T.tocoo()
    entries = [counts.data, counts.row, counts.col]
    if first.crossing:
        links = _add_arcs(model, arcs, filled)
        entries = [np.append(*parts) for parts in zip(entries, (np.ones(len(links)), arcs.column, links))]
    counts = sparse.csr_array((entries[0], tuple(entries[1:])), (len(first.wanted), len(model.profits)))
    longest = longest_in(model, first.lengths) if first.rate else 0
    lengths = np.arange(longest + 1)
    limits = []
    for ratio in ratios:
        grams, caps, weights = capped_columns(ratio.wanted)
        offered = counts[grams].tocoo()
        clipped = model.variables(np.zeros(len(grams)), WHOLE, caps)
        rows = np.arange(len(grams))
        amounts = np.minimum(offered.data, caps[offered.row])
        model.rows(np.zeros(len(grams)), (rows, clipped, 1.0), (offered.row, offered.col, -amounts))
        most = _most_hits(ratio, offered.col, amounts * weights[offered.row], lengths)
        sizes = np.maximum(ratio.base + ratio.rate * lengths, ratio.size)
        within = model.variables(np.zeros(len(lengths)), BINARY)
        hits = model.variables(weight * ratio.scale / sizes, WHOLE, most)
        steps = ((lengths, within, -most), (lengths[1:], within[:-1], most[1:]))
        model.rows(np.zeros(len(lengths)), (lengths, hits, 1.0), *steps)
        model.rows(np.zeros(longest), (lengths[:-1], within[:-1], 1.0), (lengths[:-1], within[1:], -1.0))
        model.rows(0, (0, hits, 1.0), (0, clipped, -weights))
        limits.append(within)
    steps_taken = np.array(limits)
    model.rows(1, (0, steps_taken[:, -1], 1.0))
    if first.rate:
        model.rows(longest, (0, items, first.lengths), (0, steps_taken[:, :-1], 1.0))


def _most_hits(ratio: Ratio, variables: Ints, hits: Floats, lengths: Ints) -> Floats:
    """A bound for each total length: a fractional knapsack of the items' own hits."""
    if not ratio.rate:
        return np.array([ratio.size])
    n = len(ratio.lengths)
    own = np.bincount(variables, hits, n)[:n] + (ratio.rate if ratio.crossing else 0)
    own = np.where(ratio.lengths > 0, own, 0)
    return np.minimum(most_within(own, ratio.lengths, lengths), ratio.size)


def _add_arcs(model: Model, arcs: Arcs, filled: Flags) -> Ints:
    """A variable for each arc: it needs both its ends, and passes over no chosen item that has tokens."""
    spans = arcs.right - arcs.left - 1
    check_size(spans.sum())
    items, links = np.arange(model.n), model.variables(np.zeros(len(spans)), WHOLE)
    for end in (arcs.left, arcs.right):
        model.rows(np.zeros(model.n), (end, links, 1.0), (items, items, -1.0))
    passed = np.arange(spans.sum()) + (arcs.right - spans.cumsum()).repeat(spans)
    model.rows(np.ones(model.n), (passed, links.repeat(spans), 1.0), (items, items, filled.astype(float)))
    return links
