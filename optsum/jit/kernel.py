"""The incremental side of a form, written once to run both compiled and as plain Python.

A kernel is a NamedTuple of arrays with the methods of `Kernel`. Numba compiles an algorithm for
each kernel class; any other object with those methods runs through the same source uncompiled.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np
from numba import njit, types
from numba.core.typing.templates import infer_global
from numba.extending import overload_method
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable[..., Any])

# Without the runtime a function cannot allocate, and pays no reference counts on its arguments.
_LEAF = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class Kernel(Protocol):
    """All search state lives in one float array, so algorithms can copy it without knowing it.

    A kernel that is not submodular may also define `ceiling(state, item)`, such that adding any
    set gains at most the sum of its items' positive ceilings.
    """

    def gain(self, state: Floats, item: int) -> float:
        """f(S + item) - f(S) for an item outside S."""

    def add(self, state: Floats, item: int) -> None:
        """Move the state from S to S + item."""


def _shared(function: Function, options: dict[str, Any]) -> Function:
    """The function stays plain Python, and compiled callers get one compiled twin of it.

    `register_jitable` would compile it again for each kind of caller.
    """
    function.jitable = twin = njit(fastmath=False, **options)(function)  # type: ignore[attr-defined]
    infer_global(function, types.Dispatcher(twin))
    return function


def leaf(function: Function) -> Function:
    """Let compiled code call a helper that allocates nothing."""
    return _shared(function, _LEAF)


def jitable(function: Function) -> Function:
    """Let compiled code call a helper that allocates or returns arrays."""
    return _shared(function, _LEAF | {"_nrt": True})


def expose(name: str, fallback: str | None = None) -> None:
    """Make the method `name` of any kernel class callable from compiled code."""

    def choose(self: Any, state: Any, item: Any) -> Any:
        return getattr(self.instance_class, name, None) or getattr(self.instance_class, fallback or name)

    # Reassociation lets sums over a row use vector instructions.
    options = {**_LEAF, "fastmath": {"reassoc", "nsz", "contract"}}
    overload_method(types.BaseNamedTuple, name, jit_options=options, strict=False)(choose)


expose("gain")
expose("add")
expose("ceiling", fallback="gain")


def frozen(array: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only view. Numba compiles read-only arrays apart, so kernels hold no others."""
    view = np.asarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view
