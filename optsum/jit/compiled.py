"""Runs an algorithm compiled for a kernel's class, cached on disk, or else as plain Python."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np

from optsum.jit import clock

_LOADED: dict[tuple, Callable[..., Any]] = {}


def _classes(kernel: Any) -> tuple[type, ...]:
    inner = (cls for part in getattr(kernel, "parts", ()) for cls in _classes(part))
    return (type(kernel), *inner)


def _sources(name: str, found: set[str]) -> set[str]:
    """The module and all modules whose compiled helpers or tuples it imports."""
    if name not in found:
        found.add(name)
        for member in list(vars(sys.modules[name]).values()):
            if isinstance(member, FunctionType | type) and {"jitable", "_fields"} & set(vars(member)):
                _sources(member.__module__, found)
    return found


def _dispatcher(function: FunctionType, classes: tuple[type, ...]) -> Callable[..., Any]:
    if not all(issubclass(cls, tuple) for cls in classes):
        return np.errstate(all="ignore")(function)
    # Numba watches only the function's own file, and a cache index that names a class which has
    # gone breaks for all. So each class and each state of the sources has a cache of its own.
    modules: set[str] = set()
    for name in (function.__module__, clock.__name__, *(cls.__module__ for cls in classes)):
        _sources(name, modules)
    digest = hashlib.sha256(repr(classes).encode())
    for name in sorted(modules):
        path = getattr(sys.modules[name], "__file__", None)
        digest.update(Path(path).read_bytes() if path else b"")
    clone = FunctionType(function.__code__, function.__globals__, function.__name__)
    clone.__qualname__ = f"{function.__qualname__}_{digest.hexdigest()[:16]}"
    on_disk = all(hasattr(sys.modules[cls.__module__], "__file__") for cls in classes)
    return numba.njit(cache=on_disk, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(clone)


def run_kernel(function: Any, kernel: Any, *arguments: Any) -> Any:
    """function(kernel, *arguments). A kernel that holds other kernels lists them in `parts`."""
    classes = _classes(kernel) if hasattr(kernel, "parts") else (type(kernel),)
    if (function, classes) not in _LOADED:
        with clock.paused():
            _LOADED[function, classes] = dispatcher = _dispatcher(function, classes)
            if hasattr(dispatcher, "compile"):
                dispatcher.compile(tuple(map(numba.typeof, (kernel, *arguments))))
    return _LOADED[function, classes](kernel, *arguments)
