"""The gain over items already seen, for forms that have no closed formula for it."""

from collections.abc import Iterable
from typing import Any

from optsum.forms.arrays import as_items
from optsum.forms.base import Form
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats


def _add_items(kernel: Any, state: Floats, first: int, end: int) -> None:
    for item in range(first, end):
        kernel.add(state, item)


class Gain(Form):
    """What the first `n` items of `whole` add to the rest. It claims no property."""

    has_ratio = False

    def __init__(self, whole: Form, n: int) -> None:
        self.whole, self.n, self.size = whole, n, whole.size
        self._seen_value, self._state = whole.value(range(n, whole.n)), whole.start()
        run_kernel(_add_items, whole.kernel, self._state, n, whole.n)

    def value(self, selected: Iterable[int]) -> float:
        items = [*as_items(selected, self.n), *range(self.n, self.whole.n)]
        return self.whole.value(items) - self._seen_value

    @property
    def kernel(self) -> Any:
        return self.whole.kernel

    def start(self) -> Floats:
        return self._state.copy()
