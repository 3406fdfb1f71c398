"""The separable test that `dinkelbach` puts to the sets of a node, and how a node is split."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy import sparse

from optsum.algorithms.problem import Problem
from optsum.forms.overlap import Overlap
from optsum.forms.ratio import Ratio, capped_columns
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP
from optsum.jit.kernel import Flags, Ints


class Node(NamedTuple):
    problem: Problem
    undecided: Flags  # arcs that may still count
    made: tuple[int, ...]  # arcs that hold in every set of the node
    slots: Ints  # 2 * item + side, for the end of each arc that gets the credit for it
    twins: Ints  # items with the same number can stand in for each other

    @classmethod
    def root(cls, form: Overlap, problem: Problem, incumbent: Sequence[int]) -> "Node":
        bounds, twins = form.starts[:: form.terms], np.arange(form.n)
        if problem.space.packing:  # an item that cannot hit would only pad sets
            useful = form.filled if form.crossing else np.diff(bounds) > 0
            problem = problem.fixing(exclude=np.flatnonzero(~useful).tolist())
        if not form.crossing and not len(problem.space.limits):
            first: dict[tuple, int] = {}
            for item in range(form.n):
                grams = np.sort(form.columns[bounds[item] : bounds[item + 1]]).tobytes()
                twins[item] = first.setdefault((grams, form.sizes[item].tobytes(), problem.costs[item]), item)
        # Credit is most often unearned on the end that is likely to be chosen, so it goes to the other.
        promise, (left, right, _) = np.diff(bounds) / (form.sizes[: form.n, 0] + 1), form.arcs
        promise[list(incumbent)] += form.terms
        slots = np.where(promise[left] < promise[right], 2 * left + 1, 2 * right)
        return cls(problem, np.ones(len(left), bool), (), slots, twins)

    def open_arcs(self, form: Overlap) -> Ints:
        """The undecided arcs whose ends can be neighbours here."""
        space, (left, right, _) = self.problem.space, form.arcs
        forced = np.zeros(form.n, bool)
        forced[space.forced] = True
        usable, passed = space.allowed | forced, (forced & form.filled).cumsum()
        return np.flatnonzero(
            self.undecided & usable[left] & usable[right] & (passed[right - 1] == passed[left])
        )


def branches(form: Overlap, node: Node, selected: Sequence[int]) -> Iterator[Node]:
    """Nodes that hold all other sets: by an item's neighbour if one is in doubt, else by the items."""
    arcs, (left, right, _) = node.open_arcs(form), form.arcs
    chosen = sorted(item for item in selected if form.filled[item])
    credited = arcs[np.isin(node.slots[arcs] // 2, chosen)]
    if not len(credited):
        return _by_items(node, selected)
    following = np.full(form.n, -1)
    following[chosen[:-1]] = chosen[1:]
    earned = node.slots[credited[following[left[credited]] == right[credited]]].tolist()
    slot = min(np.unique(node.slots[credited]).tolist(), key=earned.__contains__)  # unearned ones first
    return _by_neighbour(form, node, arcs[node.slots[arcs] == slot], slot)


def _by_neighbour(form: Overlap, node: Node, arcs: Ints, slot: int) -> Iterator[Node]:
    """The slot makes none of its arcs, or one of them."""
    node = node._replace(undecided=node.undecided & (node.slots != slot))
    yield node
    for arc in arcs.tolist():
        left, right = int(form.arcs.left[arc]), int(form.arcs.right[arc])
        between = [other for other in range(left + 1, right) if form.filled[other]]
        smaller = node.problem.fixing(include=[left, right], exclude=between)
        if smaller.cost(smaller.space.forced) <= smaller.space.capacity:
            yield node._replace(problem=smaller, made=(*node.made, arc))


def _by_items(node: Node, selected: Sequence[int]) -> Iterator[Node]:
    """Another set lacks one of these items, or has them all and more."""
    problem = node.problem
    for item in selected:
        if problem.space.allowed[item]:
            twins = np.flatnonzero((node.twins == node.twins[item]) & problem.space.allowed)
            yield node._replace(problem=problem.fixing(exclude=twins.tolist()))
            problem = problem.fixing(include=[item])
    if problem.space.allowed.any():
        free = problem.space.allowed[None].astype(float)
        yield node._replace(problem=problem.limiting(-free, -1.0))


class Relaxation:
    """One or two ratios, in which an item gets credit for a junction that it might still make."""

    def __init__(self, form: Overlap, ratios: Sequence[Ratio], root: Node) -> None:
        self.form, self.ratios = form, ratios
        self.columns = [capped_columns(ratio.wanted) for ratio in ratios]
        self.least_denominator = ratios[0].size
        self.magnitude = 10 * sum(ratio.size for ratio in ratios)  # of a surplus's terms
        self.factors = [1.0, *(_least_quotient(ratios[0], ratio, root.problem) for ratio in ratios[1:])]
        self.caps = np.concatenate([caps for _, caps, _ in self.columns])
        parts = zip(self.factors, ratios, self.columns)
        self.weights = np.concatenate(
            [factor * ratio.scale * counts for factor, ratio, (_, _, counts) in parts]
        )
        self._made: tuple[int, ...] | None = None
        self.enter(root)

    def enter(self, node: Node) -> None:
        """Count the arcs that the node has made, and give credit for those that are open."""
        arcs, last = self.form.arcs, self.ratios[-1]
        if node.made != self._made:
            self._made, made = node.made, list(node.made)
            counts = [ratio.counts for ratio in self.ratios]
            if made and last.crossing:
                places = (arcs.right[made], arcs.column[made])
                counts[-1] = counts[-1] + sparse.csr_array((np.ones(len(made)), places), last.counts.shape)
            parts = [matrix[:, grams] for matrix, (grams, _, _) in zip(counts, self.columns)]
            self._hits = Separable(sparse.hstack(parts, format="csr"), CAP, self.weights, self.caps)
        self.credits = np.zeros(2 * self.form.n)
        if last.crossing:
            live = node.open_arcs(self.form)
            worth = self.factors[-1] * last.scale * (last.wanted[arcs.column[live]] > 0).sum(axis=1)
            np.maximum.at(self.credits, node.slots[live], worth)

    def surplus(self, levels: Sequence[float]) -> Separable:
        """The weighted sum over the ratios of hits - level * denominator."""
        additive, constant = self.credits[::2] + self.credits[1::2], 0.0
        for factor, level, ratio in zip(self.factors, levels, self.ratios):
            additive = additive - factor * level * ratio.rate * ratio.lengths
            constant -= factor * level * ratio.base
        surplus = copy(self._hits)  # checking the matrix again would take longer than the search
        surplus.additive, surplus.constant = additive, constant
        return surplus

    def score(self, selected: Sequence[int]) -> float:
        """The relaxed value of a single ratio."""
        (ratio,) = self.ratios
        size = max(ratio.base + ratio.rate * ratio.lengths[list(selected)].sum(), ratio.size)
        return self.surplus([0.0]).value(selected) / size


def _least_quotient(first: Ratio, second: Ratio, problem: Problem) -> float:
    """A lower bound on the quotient of two denominators. No item is longer in the second."""
    longest = float(first.lengths.sum())
    if problem.costs.min() > 0:
        longest = min(longest, problem.space.capacity * (first.lengths / problem.costs).max())
    return min((first.base + added) / (max(second.base, 1) + added) for added in (0, first.rate * longest))
