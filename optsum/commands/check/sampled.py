"""Properties of a set function on random nested sets, with counterexamples shrunk until no item is spare."""

import math
import random
from collections.abc import Callable, Sequence

from optsum.commands.check.exhaustive import GLOBAL_SHARE
from optsum.commands.check.findings import Check, Counterexample, SetFunction, normalization

_ITEMS_A_ROUND = 4  # tried on each pair of nested sets
_CURVATURE_ITEMS = 600  # each takes an evaluation on nearly all items


class _Probe:
    """Remembers each value, and the extremes of the ratios met."""

    def __init__(self, f: SetFunction, tolerance: float) -> None:
        self.f, self.tolerance, self.scale = f, tolerance, 0.0
        self.values: dict[tuple[int, ...], float] = {}
        self.later = self.earlier = self.joint = 1.0

    def __call__(self, members: Sequence[int]) -> float:
        key = tuple(sorted(members))
        if key not in self.values:
            value = self.f(key)
            self.values[key] = value if math.isfinite(value) else math.nan  # which fails every comparison
            self.scale = max(self.scale, abs(self.values[key]))
        return self.values[key]

    def noise(self, *sets: list[int]) -> float:
        return self.tolerance * max(GLOBAL_SHARE * self.scale, *(abs(self(members)) for members in sets))

    def gain(self, base: list[int], *items: int) -> float:
        gain = self([*base, *items]) - self(base)
        return 0.0 if abs(gain) <= self.noise(base, [*base, *items]) else gain

    def rise(self, base: list[int], added: list[int], item: int) -> bool:
        sets = [base, [*base, item], base + added, [*base, *added, item]]
        small, small_with, large, large_with = map(self, sets)
        return (large_with - large) - (small_with - small) > self.noise(*sets)

    def measure(self, base: list[int], added: list[int], items: list[int]) -> None:
        for item in items:
            before, after = self.gain(base, item), self.gain(base + added, item)
            if before > 0:
                self.later = min(self.later, after / before)
            if self.rise(base, added, item) and after > 0:
                self.earlier = min(self.earlier, before / after)
        apart, together = sum(self.gain(base, item) for item in items), self.gain(base, *items)
        if together > 0 and together - apart > len(items) * self.noise(base + items):
            self.joint = min(self.joint, apart / together)


def _shrunk(members: list[int], fails: Callable[[list[int]], bool]) -> list[int]:
    """Drop ever shorter runs of items, until no single one can go."""
    width = len(members)
    while members:
        before, place = len(members), 0
        while place < len(members):
            rest = members[:place] + members[place + width :]
            members, place = (rest, place) if fails(rest) else (members, place + width)
        if width == 1 and len(members) == before:
            break
        width = max(width // 2, 1)
    return members


def _least_loss(f: _Probe, base: list[int], item: int) -> Counterexample:
    return Counterexample.of(f, _shrunk(base, lambda rest: f.gain(rest, item) < 0), item)


def _least_rise(f: _Probe, base: list[int], added: list[int], item: int) -> Counterexample:
    while len(added) > 1:  # the rise happens in one half or the other, unless noise hides both
        first, second = added[: len(added) // 2], added[len(added) // 2 :]
        if f.rise(base, first, item):
            added = first
        elif f.rise(base + first, second, item):
            base, added = base + first, second
        else:
            break
    base = _shrunk(base, lambda rest: f.rise(rest, added, item))
    f.measure(base, [], [*added, item])
    return Counterexample.of(f, base, item, added)


def check_by_sampling(function: SetFunction, n: int, tolerance: float, samples: int, seed: int) -> Check:
    """`samples` is the number of (smaller set, larger set, item) triples."""
    f, chance, everything = _Probe(function, tolerance), random.Random(seed), list(range(n))
    f(everything)
    found = normalization(function, f.noise([]))

    def try_items(base: list[int], added: list[int], items: list[int]) -> None:
        f.measure(base, added, items)
        for item in items:
            for members in (base, base + added):
                if "monotone" not in found and f.gain(members, item) < 0:
                    found["monotone"] = _least_loss(f, members, item)
            if "submodular" not in found and f.rise(base, added, item):
                found["submodular"] = _least_rise(f, base, added, item)

    width = min(_ITEMS_A_ROUND, n - 1)
    rounds = math.ceil(samples / width)
    for index in range(rounds):
        # Sizes rise on a log scale: a small counterexample reads best, yet a fault may need a large set.
        larger = int((n - width + 1) ** (index / rounds))
        smaller = int((larger + 1) ** chance.random()) - 1
        drawn = chance.sample(everything, larger + width)
        try_items(drawn[:smaller], drawn[smaller:larger], drawn[larger:])
    # If the function is submodular, these settle its curvature, which cannot exceed 1.
    for item in everything[:_CURVATURE_ITEMS]:
        if "monotone" in found or f.later <= 0:
            break
        try_items([], everything[:item] + everything[item + 1 :], [item])

    undefined = sum(map(math.isnan, f.values.values()))
    if "monotone" in found or undefined:
        return Check(n, False, len(f.values), undefined, found, None, None, None)
    settled = n <= _CURVATURE_ITEMS or f.later <= 0
    return Check(n, False, len(f.values), 0, found, 1 - f.later, f.joint, f.earlier, settled)
