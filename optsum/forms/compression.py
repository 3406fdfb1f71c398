"""Sentences that may drop phrases: a value for the phrases kept, and one for each junction between them."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from optsum.forms.arrays import as_items
from optsum.forms.base import Form
from optsum.forms.model import Model
from optsum.forms.separable import Separable, SparseKernel
from optsum.jit.kernel import Floats, Ints, frozen


class Chains(NamedTuple):
    """Items 0 to s - 1 say which of the s sentences are used; the phrases follow, in order."""

    bounds: Ints  # sentence k has the items from bounds[k] to bounds[k + 1]
    owners: Ints  # each item's sentence
    offsets: Ints  # phrase i directly before a later phrase j earns arcs[offsets[i] + j]
    arcs: Floats
    lengths: Ints  # of each phrase; of a sentence, the least that it must keep


def arc_ends(bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """The phrases before and after each possible junction, and the offsets of `Chains`."""
    items = np.arange(bounds[-1])
    ends = np.append(items[: bounds[0]] + 1, np.repeat(bounds[1:], np.diff(bounds)))
    later = ends - items - 1
    offsets, before = later.cumsum() - ends, np.repeat(items, later)
    return before, np.arange(len(before)) - offsets[before], offsets


class CompressionKernel(NamedTuple):
    """The state is a flag for each item, and then the state of the phrase scores."""

    scores: SparseKernel
    chains: Chains

    def gain(self, state: Floats, item: int) -> float:
        bounds, owners, offsets, arcs, _ = self.chains
        total = self.scores.gain(state[len(owners) :], item)
        if item >= bounds[0]:
            first, end = bounds[owners[item]], bounds[owners[item] + 1]
            before, after = item - 1, item + 1
            while before >= first and not state[before]:
                before -= 1
            while after < end and not state[after]:
                after += 1
            if before >= first:
                total += arcs[offsets[before] + item]
            if after < end:
                total += arcs[offsets[item] + after]
            if before >= first and after < end:
                total -= arcs[offsets[before] + after]
        return total

    def add(self, state: Floats, item: int) -> None:
        state[item] = 1.0
        self.scores.add(state[len(self.chains.owners) :], item)


class Compression(Form):
    """`scores` has TABLE columns with one table, and at most one entry, a 1, for each phrase.

    The function does not depend on the sentences' items. The rows of `ties` bind them to their phrases,
    so that budgets and constraints can count sentences.
    """

    splits_sentences = True
    threshold: float | None = None  # of the growing algorithm; None: each sentence's mean density

    def __init__(self, scores: Separable, chains: Chains) -> None:
        self.scores, self.n, self.size = scores, scores.n, scores.size + len(chains.arcs)
        self.chains = Chains(*(frozen(part, float if part is chains.arcs else np.int64) for part in chains))
        self.sentence_count = len(chains.bounds) - 1
        self.keys = np.zeros(self.n, dtype=np.int64)  # each item's column; column 0 must weigh nothing
        self.keys[np.diff(scores.matrix.indptr) > 0] = scores.matrix.indices

    def value(self, selected: Iterable[int]) -> float:
        items, chains = np.array(as_items(selected, self.n), dtype=np.int64), self.chains
        kept = items[items >= self.sentence_count]
        joined = np.flatnonzero(np.diff(chains.owners[kept]) == 0)
        return self.scores.value(items) + float(
            chains.arcs[chains.offsets[kept[joined]] + kept[joined + 1]].sum()
        )

    @cached_property
    def kernel(self) -> CompressionKernel:
        return CompressionKernel(self.scores.kernel, self.chains)  # type: ignore[arg-type]

    def start(self) -> Floats:
        return np.append(np.zeros(self.n), self.scores.start())

    def ties(self) -> tuple[Floats, tuple[Ints, Ints]]:
        """Entries of rows <= 0: a used sentence keeps its least length, and an unused one keeps nothing."""
        count, (bounds, owners, _, _, lengths) = self.sentence_count, self.chains
        least = np.append(lengths[:count], -lengths[count:])
        most = np.append(-np.diff(bounds), np.ones(self.n - count))
        return np.append(least, most), (np.append(owners, owners + count), np.tile(np.arange(self.n), 2))

    def formulate(self, model: Model, weight: float = 1.0) -> None:
        """A path through each used sentence. Whole phrases leave it one way to go, so arcs are continuous."""
        self.scores.formulate(model, weight)
        count, owners = self.sentence_count, self.chains.owners
        before, after, _ = arc_ends(self.chains.bounds)
        usable = (model.upper[before] > 0) & (model.upper[after] > 0)
        before, after = before[usable], after[usable]
        arcs, phrases = model.variables(weight * self.chains.arcs[usable]), np.arange(count, self.n)
        for ends in (before, after):
            model.rows(np.zeros(len(phrases)), (ends - count, arcs, 1.0), (phrases - count, phrases, -1.0))
        sentences = np.arange(count)
        heads = (owners[phrases], phrases, 1.0), (owners[after], arcs, -1.0), (sentences, sentences, -1.0)
        model.rows(np.zeros(count), *heads)
