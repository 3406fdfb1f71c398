"""Any Python function of a set of indices."""

import math
import random
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from optsum.errors import InputError
from optsum.forms.arrays import as_items
from optsum.forms.base import Form
from optsum.jit import clock
from optsum.jit.kernel import Floats

_SPOT_CHECKS = 60
_EXHAUSTIVE_ITEMS = 8


class OracleKernel:
    """The state marks the members, and ends with their value."""

    def __init__(self, value: Callable[[Iterable[int]], float]) -> None:
        self.value = value

    def gain(self, state: Floats, item: int) -> float:
        return self.value([*np.flatnonzero(state[:-1]).tolist(), item]) - state[-1]

    def add(self, state: Floats, item: int) -> None:
        state[item] = 1.0
        state[-1] = self.value(np.flatnonzero(state[:-1]).tolist())


class Oracle(Form):
    """`function` takes a frozenset of indices below `n`.

    Nothing is assumed of it unless claimed here. Claims give guarantees, bounds and speed; they are
    spot-checked before a result relies on them, and proofs rest on them.
    """

    def __init__(
        self,
        function: Callable[[frozenset[int]], float],
        n: int,
        monotone: bool = False,
        submodular: bool = False,
    ) -> None:
        self.function, self.n, self.monotone, self.submodular = function, n, monotone, submodular
        self._unchecked = monotone or submodular

    def value(self, selected: Iterable[int]) -> float:
        return self._call(as_items(selected, self.n))

    def _call(self, items: Iterable[int]) -> float:
        members = frozenset(map(int, items))
        result = float(self.function(members))
        if not math.isfinite(result):
            raise InputError(f"the oracle returned {result} for the set {sorted(members)}")
        return result

    @property
    def kernel(self) -> OracleKernel:
        return OracleKernel(self._call)

    def start(self) -> Floats:
        return np.append(np.zeros(self.n), self.empty_value)

    def check_claims(self, deadline: float) -> None:
        if not self._unchecked:
            return
        value = cache(self._call)
        for members, first, second in self._probes():
            values = []
            for more in ([], [first], [second], [first, second]):
                if clock.now() > deadline:
                    return
                values.append(value(frozenset(members + more)))
            self._check_probe(members, first, second, values)
        self._unchecked = False

    def _probes(self) -> Iterable[tuple[list[int], int, int]]:
        """A set and two items outside it: every such triple on few items, else a seeded sample."""
        if self.n <= _EXHAUSTIVE_ITEMS:
            for mask in range(2**self.n):
                outside = [j for j in range(self.n) if not mask >> j & 1]
                members = [j for j in range(self.n) if mask >> j & 1]
                yield from ((members, j, k) for j in outside for k in outside if j <= k)
            return
        chance = random.Random(0)
        for _ in range(_SPOT_CHECKS):
            size = int(min(self.n - 1, 64) ** chance.random())  # small sets, as solvers mostly see
            first, second, *members = chance.sample(range(self.n), size + 1)
            yield members, first, second

    def _check_probe(self, members: list[int], first: int, second: int, values: list[float]) -> None:
        base, one, other, both = values
        noise = 1e-9 * max(map(abs, values))
        if self.monotone and one - base < -noise:
            raise InputError(
                f"the oracle is not monotone: adding {first} to {sorted(members)} "
                f"lowers it from {base:g} to {one:g}; pass monotone=False"
            )
        if self.submodular and first != second and both - other > one - base + noise:
            raise InputError(
                f"the oracle is not submodular: {first} gains {one - base:g} on {sorted(members)} "
                f"but {both - other:g} on {sorted([*members, second])}; pass submodular=False"
            )
