"""Peyrard's model of importance: a text's target distribution, the scores of summaries, and fitting."""

from importlib import import_module
from typing import Any

_HOMES = {"Background": "background", "ImportanceModel": "model", "fit": "fitting"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
