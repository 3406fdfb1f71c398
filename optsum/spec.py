"""`NAME:key=value:...`, bound to the keyword-only parameters of a function."""

import inspect
import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from optsum.errors import InputError, unknown_name

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Spec(NamedTuple):
    name: str
    function: Callable[..., Any]
    arguments: dict[str, Any]  # defaults included

    def __str__(self) -> str:
        """The spelling with every parameter, for signatures."""
        return ":".join([self.name, *(f"{key}={show(value)}" for key, value in self.arguments.items())])


def show(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return "auto" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """By their typed names: `min_count` is `min-count`, and `lambda_` is `lambda`."""
    found = inspect.signature(function).parameters.values()
    return {p.name.rstrip("_").replace("_", "-"): p for p in found if p.kind is p.KEYWORD_ONLY}


def _convert(text: str, kind: Any, key: str) -> Any:
    if get_origin(kind) is Literal:
        choices = {str(choice): choice for choice in get_args(kind)}
        if text.lower() not in choices:
            raise unknown_name(key, text, choices)
        return choices[text.lower()]
    if type(None) in get_args(kind):
        return None if text.lower() == "auto" else _convert(text, get_args(kind)[0], key)
    try:
        value = _TRUTH[text.lower()] if kind is bool else kind(text)
        if kind is float and not math.isfinite(value):
            raise ValueError
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise InputError(f"{key} must be {wanted}, not '{text}'") from None
    return value


def parse(text: str, find: Callable[[str], Callable[..., Any]]) -> Spec:
    """`find` gives the function of a name."""
    name, *pairs = (part.strip() for part in text.split(":"))
    name = name.lower().replace("_", "-")
    function = find(name)
    known = parameters(function)
    arguments = {key: parameter.default for key, parameter in known.items()}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        key = key.lower().replace("_", "-")
        if not equals:
            raise InputError(f"'{text}': write a parameter as key=value, not '{pair}'")
        if key not in known:
            raise unknown_name(f"parameter of {name}", key, known)
        arguments[key] = _convert(value, known[key].annotation, f"{name}:{key}")
    return Spec(name, function, arguments)


def keywords(spec: Spec) -> dict[str, Any]:
    """The arguments by their Python names."""
    return {parameter.name: spec.arguments[key] for key, parameter in parameters(spec.function).items()}
