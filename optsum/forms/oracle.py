"""Any Python function of a set of indices."""

import math
import random
import time
from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from optsum.errors import InputError
from optsum.forms.arrays import as_items
from optsum.forms.base import Form
from optsum.jit import clock
from optsum.jit.kernel import Floats

_SPOT_CHECKS = 60
_EXHAUSTIVE_ITEMS = 8
_CHECK_SHARE = 0.1  # of a slow function's other calls
_CHEAP_SECONDS = 5e-4  # for most sets
_MOST_REMEMBERED = 2**28  # bytes
_ENTRY_BYTES = 120  # besides the set's items


class OracleKernel:
    """The state marks the members, and ends with their value."""

    def __init__(self, oracle: "Oracle") -> None:
        self.oracle, self.last_gains = oracle, np.full(oracle.n, np.inf)

    def gain(self, state: Floats, item: int) -> float:
        members, oracle = np.flatnonzero(state[:-1]).tolist(), self.oracle
        if oracle.batch and not oracle.knows([*members, item]):
            self._ask_ahead(members, item, state[-1])
        return oracle.values([[*members, item]])[0] - state[-1]

    def _ask_ahead(self, members: list[int], item: int, value: float) -> None:
        """Fill the batch with the items that gained most when last asked, as those come next."""
        items, taken = [item], {*members, item}
        for other in np.argsort(-self.last_gains, kind="stable").tolist():
            if len(items) == self.oracle.batch:
                break
            if other not in taken and not self.oracle.knows([*members, other]):
                items.append(other)
        self.last_gains[items] = np.subtract(
            self.oracle.values([[*members, other] for other in items]), value
        )

    def add(self, state: Floats, item: int) -> None:
        state[item] = 1.0
        state[-1] = self.oracle.values([np.flatnonzero(state[:-1]).tolist()])[0]


def _key(items: Iterable[int]) -> bytes:
    return array("I", sorted(set(items))).tobytes()


class Oracle(Form):
    """`function` takes a frozenset of indices below `n`. Its answers are remembered, so they must not change.

    With `batch`, it takes a list of up to that many sets and returns a value for each.

    Nothing is assumed of it unless claimed here. Claims give guarantees, bounds and speed; they are
    spot-checked before a result relies on them, and proofs rest on them.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        n: int,
        monotone: bool = False,
        submodular: bool = False,
        *,
        batch: int | None = None,
    ) -> None:
        if batch is not None and (isinstance(batch, bool) or not isinstance(batch, int) or batch < 1):
            raise InputError(f"batch is the most sets in one call, such as 64, not {batch!r}")
        self.function, self.n, self.monotone, self.submodular = function, n, monotone, submodular
        self._unchecked, self.batch = monotone or submodular, batch
        self.calls = 0  # the sets that the function has been given
        self._known: dict[bytes, float] = {}
        self._bytes = self._slow_calls = self._check_calls = 0

    def value(self, selected: Iterable[int]) -> float:
        return self.values([as_items(selected, self.n)])[0]

    def knows(self, items: Iterable[int]) -> bool:
        return _key(items) in self._known

    def values(self, sets: list[list[int]]) -> list[float]:
        """The function is asked only about those sets that are new to it."""
        if self._bytes > _MOST_REMEMBERED:
            self._known, self._bytes = {}, 0
        keys = list(map(_key, sets))
        new, size = [key for key in dict.fromkeys(keys) if key not in self._known], self.batch or 1
        for first in range(0, len(new), size):
            self._ask(new[first : first + size])
        return [self._known[key] for key in keys]

    def _ask(self, keys: list[bytes]) -> None:
        sets, began = [frozenset(array("I", key)) for key in keys], time.perf_counter()
        results = self.function(sets) if self.batch else [self.function(sets[0])]
        if time.perf_counter() - began > _CHEAP_SECONDS * len(sets):
            self._slow_calls += len(sets)
        self.calls += len(sets)
        if not np.iterable(results) or len(results := list(results)) != len(sets):
            raise InputError(f"the oracle must return a value for each of the {len(sets)} sets of a batch")
        for key, members, result in zip(keys, sets, map(float, results)):
            if not math.isfinite(result):
                raise InputError(f"the oracle returned {result} for the set {sorted(members)}")
            self._known[key] = result
            self._bytes += len(key) + _ENTRY_BYTES

    @property
    def slow(self) -> bool:
        if self.calls < 3:  # the empty set alone tells little, and every solver asks about these
            self.values([[item] for item in range(min(self.n, 2))])
        return 2 * self._slow_calls > self.calls

    @property
    def kernel(self) -> OracleKernel:
        return OracleKernel(self)

    def start(self) -> Floats:
        return np.append(np.zeros(self.n), self.empty_value)

    def check_claims(self, deadline: float) -> None:
        if not self._unchecked or clock.now() > deadline:
            return
        for members, first, second in self._probes():
            sets, values = [members + more for more in ([], [first], [second], [first, second])], []
            spare = _CHECK_SHARE * (self.calls - self._check_calls) - self._check_calls
            if self.slow and sum(not self.knows(items) for items in sets) > spare:
                return  # a later solve carries on
            for batch in [sets] if self.batch else [[items] for items in sets]:
                if clock.now() > deadline:
                    return
                before = self.calls
                values += self.values(batch)
                self._check_calls += self.calls - before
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
