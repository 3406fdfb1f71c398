"""Functions that Python calls and Numba compiles: ordinary ones, and algorithms that run on any kernel."""

import gc
import logging
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numba.core import event
from numba.extending import is_jitted

from optsum.jit import clock
from optsum.jit.cache import DiskCache

_DATA = (np.ndarray, int, float, np.generic, str, type(None))


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function at its first call, and keep the machine code on disk. The options are Numba's."""
    dispatcher = njit(**options)(function)
    if is_jitted(dispatcher):  # not under NUMBA_DISABLE_JIT
        dispatcher._cache = DiskCache(dispatcher)
    return dispatcher


def run_kernel(function: Any, kernel: Any, *arguments: Any) -> Any:
    """function(kernel, *arguments): compiled if all are data or tuples, else as plain Python.

    A tuple that may hold a kernel, and so a plain Python object, lists what it holds in `parts`.
    """
    return _runner(function, tuple(_classes((kernel, *arguments))))(kernel, *arguments)


def _classes(arguments: Iterable[Any]) -> Iterator[type]:
    for argument in arguments:
        if not isinstance(argument, _DATA):
            yield type(argument)
            if hasattr(argument, "parts"):
                yield from _classes(argument.parts)


@cache
def _runner(function: Callable[..., Any], classes: tuple[type, ...]) -> Callable[..., Any]:
    """One for each set of classes, since a dispatcher takes two tuple classes of the same name for one."""
    if not all(issubclass(cls, tuple) for cls in classes):
        return np.errstate(all="ignore")(function)
    with clock.paused():
        return compiled(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


class _Compiling(event.Listener):
    """For optsum's code only: says so once, and rests the garbage collector (an eighth of the time)."""

    announced, depth, collecting = False, 0, True

    def on_start(self, started: event.Event) -> None:
        if not _is_ours(started):
            return
        if not self.announced:
            self.announced = True
            logging.getLogger("optsum").info("Compiling solvers for this machine; later runs skip this.")
        if not self.depth:
            self.collecting = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, ended: event.Event) -> None:
        if not _is_ours(ended):
            return
        self.depth -= 1
        if not self.depth and self.collecting:
            gc.enable()


def _is_ours(compilation: event.Event) -> bool:
    return isinstance(getattr(compilation.data["dispatcher"], "_cache", None), DiskCache)


event.register("numba:compile", _Compiling())
