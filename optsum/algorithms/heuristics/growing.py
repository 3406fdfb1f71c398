"""Greedy over compressed sentences, each found by the growing algorithm of Yao, Wan and Xiao 2015."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.forms.compression import Compression


class Candidate(NamedTuple):
    density: float
    gain: float
    cost: float
    items: list[int]  # the sentence, and then its phrases


class _Grower:
    """Compresses sentences, given how often the summary so far holds each phrase."""

    def __init__(self, form: Compression, problem: Problem, r: float) -> None:
        self.bounds, _, self.offsets, self.arcs, self.lengths = (part.tolist() for part in form.chains)
        self.keys, self.costs, self.inner = (
            x.tolist() for x in (form.keys, problem.costs, form.scores.additive)
        )
        self.worth, self.shares = form.scores.weights.tolist(), np.diff(form.scores.tables[0]).tolist()
        self.threshold, self.r, self.uses = form.threshold, r, Counter[int]()

    def _score(self, phrase: int, repeats: int = 0) -> float:
        """What one more use adds; not what the earlier uses have added, which would reward repeats."""
        key = self.keys[phrase]
        return (
            self.worth[key] * self.shares[min(self.uses[key] + repeats, len(self.shares) - 1)]
            + self.inner[phrase]
        )

    def _junction(self, a: int, b: int) -> float:
        return self.arcs[self.offsets[min(a, b)] + max(a, b)]

    def _grown(self, scores: dict[int, float]) -> set[int]:
        """Dense phrases are seeds, and each kept phrase takes in the neighbours that are dense with it."""
        lengths, threshold = self.lengths, self.threshold
        if threshold is None:
            threshold = sum(scores.values()) / sum(lengths[phrase] for phrase in scores)
        queue = [phrase for phrase, score in scores.items() if score > threshold * lengths[phrase]]
        kept = set(queue)
        for phrase in queue:
            for other in (phrase - 1, phrase + 1):
                if other in scores and other not in kept:  # or two neighbours would queue each other for ever
                    gain = scores[other] + self._junction(phrase, other)
                    if gain > threshold * (lengths[phrase] + lengths[other]):
                        kept.add(other)
                        queue.append(other)
        return kept

    def _padded(self, sentence: int, kept: set[int], scores: dict[int, float]) -> set[int]:
        """With the densest neighbours, until it is as long as it must be."""

        def density(phrase: int) -> float:
            joined = sum(self._junction(phrase, other) for other in (phrase - 1, phrase + 1) if other in kept)
            return (scores[phrase] + joined) / self.lengths[phrase]

        missing = self.lengths[sentence] - sum(self.lengths[phrase] for phrase in kept)
        while missing > 0:
            near = (p for p in scores if p not in kept and (not kept or p - 1 in kept or p + 1 in kept))
            kept.add(phrase := max(near, key=density))
            missing -= self.lengths[phrase]
        return kept

    def _candidate(self, sentence: int, kept: set[int]) -> Candidate:
        phrases, repeats = sorted(kept), Counter[int]()
        gain = sum(self._junction(a, b) for a, b in pairwise(phrases))
        for phrase in phrases:
            gain += self._score(phrase, repeats[self.keys[phrase]])
            repeats[self.keys[phrase]] += 1
        cost = sum(self.costs[item] for item in (sentence, *phrases))
        return Candidate(gain / cost**self.r, gain, cost, [sentence, *phrases])

    def candidates(self, sentence: int, room: float) -> list[Candidate]:
        """The grown and the whole sentence; if neither fits, the shortest one around its densest phrase."""
        scores = {p: self._score(p) for p in range(self.bounds[sentence], self.bounds[sentence + 1])}
        for seeds in ([self._grown(scores), set(scores)], [set[int]()]) if scores else ():
            found = [self._candidate(sentence, self._padded(sentence, kept, scores)) for kept in seeds]
            if fitting := [candidate for candidate in found if candidate.cost <= room]:
                return fitting
        return []


def grow(form: Compression, problem: Problem, run: Run, r: float = 1.0) -> Answer:
    """Add the densest compression until none fits, or take the best single one. There is no guarantee."""
    grower, space, count = _Grower(form, problem, r), problem.space, form.sentence_count
    forced = [item for item in space.forced.tolist() if item < count]
    least = problem.costs[:count]  # that a sentence can cost
    if problem.costs[count:].any():
        least = least + form.chains.lengths[:count]
    holders, rows = defaultdict(set), problem.side_matrix()
    for key, sentence in zip(grower.keys, form.chains.owners.tolist()):
        holders[key].add(sentence)
    unused, room = {*np.flatnonzero(space.allowed[:count]).tolist(), *forced}, space.capacity
    selected: list[int] = []
    known: dict[int, Candidate] = {}
    stale, single, loads = set(unused), Candidate(0, -math.inf, 0, []), np.zeros(len(space.limits))
    timed_out = False
    while not timed_out:
        spare = room - least[forced[1:]].sum()
        for sentence in sorted(stale & unused):
            known.pop(sentence, None)
            if known and sentence not in forced and run.overdue:
                timed_out = True
                continue
            if least[sentence] <= spare and (found := grower.candidates(sentence, spare)):
                known[sentence] = max(found)
                if not selected:
                    single = max(single, *found, key=lambda candidate: candidate.gain)
        ranked = forced[:1] or sorted(
            (s for s in known if known[s].gain > 0), key=lambda s: (-known[s].density, s)
        )
        for best in (known[sentence] for sentence in ranked if sentence in known):
            added = rows[:, best.items].sum(axis=1)
            if forced or ((added <= 0) | (loads + added <= space.limits)).all():
                break
        else:
            break
        selected += best.items
        room, loads = room - best.cost, loads + added
        unused.remove(best.items[0])
        del known[best.items[0]]
        keys = [grower.keys[phrase] for phrase in best.items[1:]]
        grower.uses.update(keys)
        stale = {s for s in known if known[s].cost > room}.union(*(holders[key] for key in keys if key))
        if forced:
            forced, stale = forced[1:], set(unused)
        timed_out = not forced and run.overdue
    answers = [items for items in (selected, single.items) if problem.feasible(items)]
    return Answer(max(answers, key=form.value, default=None), method="growing", timed_out=timed_out)
