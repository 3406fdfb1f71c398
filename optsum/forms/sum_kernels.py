"""The kernels of weighted sums."""

from typing import Any, NamedTuple

from optsum.jit.kernel import Floats


class ScaledKernel(NamedTuple):
    inner: Any
    weight: float

    @property
    def parts(self) -> tuple[Any]:
        return (self.inner,)

    def gain(self, state: Floats, item: int) -> float:
        return self.weight * self.inner.gain(state, item)

    def add(self, state: Floats, item: int) -> None:
        self.inner.add(state, item)


class PairKernel(NamedTuple):
    """Two kernels, whose states lie end to end."""

    first: Any
    second: Any
    first_weight: float
    second_weight: float
    split: int

    @property
    def parts(self) -> tuple[Any, Any]:
        return self.first, self.second

    def gain(self, state: Floats, item: int) -> float:
        first = self.first.gain(state[: self.split], item)
        return self.first_weight * first + self.second_weight * self.second.gain(state[self.split :], item)

    def add(self, state: Floats, item: int) -> None:
        self.first.add(state[: self.split], item)
        self.second.add(state[self.split :], item)
