"""A hash of everything that Numba would build into the machine code of a function.

It follows the function's code through the helpers, classes and constants that the code names, in
whatever module they live. Paths, dates, comments and code that is never reached play no part.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum, EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.extending import is_jitted

_LIBRARIES = {"numba", "numpy", "scipy", *sys.stdlib_module_names}
_CONSTANTS = (int, float, complex, str, bytes, np.generic, np.dtype, Enum, type(None))


def fingerprint(*roots: Any) -> str:
    digest = hashlib.sha256()
    for fact in _facts(roots, {}):
        digest.update(repr(fact).encode())
    return digest.hexdigest()


def _facts(thing: Any, seen: dict[Any, int]) -> Iterator[Any]:
    if isinstance(thing, FunctionType | type):
        known = thing in seen
        yield seen.setdefault(thing, len(seen))
        if known:
            return
    label, parts = _split(thing)
    yield label, len(parts)
    for part in parts:
        yield from _facts(part, seen)


def _split(thing: Any) -> tuple[Any, list[Any]]:
    """What a thing is in itself, and the things that it depends on."""
    if isinstance(thing, _CONSTANTS):
        return thing, []
    if isinstance(thing, np.ndarray):
        return (thing.dtype, thing.shape, thing.tobytes()), []
    if isinstance(thing, frozenset):
        return sorted(map(repr, thing)), []
    if isinstance(thing, tuple):
        return "tuple", [type(thing), *thing]
    if isinstance(thing, types.BaseTuple):
        return str(thing), [getattr(thing, "instance_class", None), *thing]
    if isinstance(thing, types.Type):
        return str(thing), []
    if isinstance(thing, CodeType):
        return (thing.co_code, thing.co_exceptiontable, thing.co_names, thing.co_varnames), [*thing.co_consts]
    if is_jitted(thing):
        return _options(thing), [thing.py_func]
    name = (getattr(thing, "__module__", None), getattr(thing, "__name__", type(thing).__name__))
    if isinstance(thing, EnumMeta):
        return name, [*thing]
    if isinstance(thing, FunctionType) and not _in_library(thing.__module__):
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        named = _named(thing.__globals__, sorted(_names(thing.__code__)))
        return name, [thing.__code__, thing.__defaults__, getattr(thing, "twin", None), *cells, *named]
    if isinstance(thing, type) and issubclass(thing, tuple):
        members = [member for base in thing.__mro__ for member in vars(base).items()]
        methods = [(key, member) for key, member in members if isinstance(member, FunctionType)]
        return (name, getattr(thing, "_fields", ())), methods
    return name, []


def _in_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _options(dispatcher: Any) -> list[tuple[str, Any]]:
    options = sorted(dispatcher.targetoptions.items())
    return [(name, sorted(value) if isinstance(value, set) else value) for name, value in options]


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _named(namespace: dict[str, Any], names: list[str]) -> Iterator[Any]:
    """The values that the names may stand for, also as attributes of a module."""
    for name in names:
        if name in namespace:
            yield name, (value := namespace[name])
            if isinstance(value, ModuleType) and not _in_library(value.__name__):
                yield from _named(vars(value), [other for other in names if other != name])
