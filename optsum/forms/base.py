"""What every set function offers to the algorithms."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from optsum.errors import NotApplicable
from optsum.forms.cuts import add_submodular_cuts
from optsum.forms.model import Model
from optsum.jit.kernel import Floats

if TYPE_CHECKING:
    from optsum.forms.eager import Eager
    from optsum.forms.separable import Separable


class Form(ABC):
    """A function of subsets of range(n). Its properties follow from its data, not its class."""

    n: int
    eager: "Eager | None" = None  # a kernel that greedy prefers for short selections
    size: int = 0  # stored entries, where a sparse copy of them might be made
    details: dict[str, Any] | None = None  # choices made in building it, such as a cap
    note: str = ""  # what a reader of any result on this function must know

    @abstractmethod
    def value(self, selected: Iterable[int]) -> float:
        """f(S) straight from the definition. Every answer is rescored by this."""

    @property
    @abstractmethod
    def kernel(self) -> Any:
        """The incremental form of `value`; see `Kernel`."""

    @abstractmethod
    def start(self) -> Floats:
        """A new kernel state for the empty set."""

    @property
    def monotone(self) -> bool:
        return False

    @property
    def submodular(self) -> bool:
        return False

    @property
    def bounded(self) -> bool:
        """Whether the kernel's ceilings, by default its gains, bound what any set can add."""
        return self.submodular

    @property
    def normalized(self) -> bool:
        return self.empty_value == 0

    @property
    def has_ratio(self) -> bool:
        """Whether value / optimum means anything; if not, only gaps are reported."""
        return self.normalized

    @cached_property
    def empty_value(self) -> float:
        return self.value(())

    @property
    def separable(self) -> "Separable | None":
        """The same function as sparse columns, if it is of that form."""
        return None

    def gain(self, selected: Iterable[int], item: int) -> float:
        """f(S + item) - f(S), by the incremental route that the solvers use."""
        members = set(selected)
        state = self.start()
        for member in sorted(members):
            self.kernel.add(state, member)
        return 0.0 if item in members else float(self.kernel.gain(state, item))

    def describe(self, selected: list[int]) -> dict[str, Any]:
        """Fields that this function adds to a result row, or replaces there."""
        return {"details": self.details} if self.details else {}

    def formulate(self, model: Model, weight: float = 1.0) -> None:
        """Add weight * f, for a positive weight, to the objective of an integer program."""
        if not self.submodular:
            raise NotApplicable("this objective has no integer program")
        add_submodular_cuts(model, self.value, weight)

    def __call__(self, selected: Iterable[int]) -> float:
        return self.value(selected)

    def __add__(self, other: "Form") -> "Form":
        from optsum.forms.mixture import mix

        return mix([(1.0, self), (1.0, other)]) if isinstance(other, Form) else NotImplemented

    def __radd__(self, other: int) -> "Form":
        return self if other == 0 else NotImplemented  # for sum()

    def __sub__(self, other: "Form") -> "Form":
        return self + -1.0 * other

    def __mul__(self, weight: float) -> "Form":
        from optsum.forms.mixture import mix

        return mix([(float(weight), self)])

    __rmul__ = __mul__

    def __repr__(self) -> str:
        holds = [name for name in ("monotone", "submodular") if getattr(self, name)]
        return f"<{', '.join([f'{type(self).__name__} of {self.n} items', *holds])}>"
