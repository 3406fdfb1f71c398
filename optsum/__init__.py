"""The proven optimum beside the greedy answer, for budgeted subset selection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from optsum.version import __version__ as __version__

if TYPE_CHECKING:
    from optsum.algorithms.result import Result as Result
    from optsum.commands.check.function import check as check
    from optsum.commands.check.instances import check_instances as check_instances
    from optsum.commands.compare.run import compare as compare
    from optsum.commands.correlate import correlate as correlate
    from optsum.commands.evaluate import evaluate as evaluate
    from optsum.commands.fit import fit as fit
    from optsum.commands.generate.families import generate as generate
    from optsum.commands.oracle import oracle as oracle
    from optsum.commands.select.function import select as select
    from optsum.commands.summarize import summarize as summarize
    from optsum.errors import InputError as InputError
    from optsum.instance import Instance as Instance
    from optsum.io.parallel import translated as translated
    from optsum.report.page import write_report as write_report
    from optsum.solving import best_sets as best_sets
    from optsum.solving import certify as certify
    from optsum.solving import cover as cover
    from optsum.solving import frontier as frontier
    from optsum.solving import solve as solve

# Imported on first use, so that `optsum --help` loads no numerical library.
_HOMES = {
    "InputError": "errors",
    "Instance": "instance",
    "Result": "algorithms.result",
    "best_sets": "solving",
    "certify": "solving",
    "check": "commands.check.function",
    "check_instances": "commands.check.instances",
    "compare": "commands.compare.run",
    "correlate": "commands.correlate",
    "cover": "solving",
    "evaluate": "commands.evaluate",
    "fit": "commands.fit",
    "frontier": "solving",
    "generate": "commands.generate.families",
    "oracle": "commands.oracle",
    "select": "commands.select.function",
    "solve": "solving",
    "summarize": "commands.summarize",
    "translated": "io.parallel",
    "write_report": "report.page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'optsum' has no attribute '{name}'")
    return globals().setdefault(name, getattr(import_module(f"optsum.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
