"""One instance's integer program."""

from itertools import islice

from optsum.algorithms.mip.export import Exported, export_program
from optsum.commands.inputs import sources
from optsum.commands.summarize import objective_for
from optsum.errors import InputError
from optsum.instance import located
from optsum.plugins import blaming_files
from optsum.settings import Settings
from optsum.task import Task


def export(
    path: str,
    settings: Settings,
    *,
    name: str | None,
    objective: str | None,
    budget: float | None,
    format: str,
) -> Exported:
    """The only instance at `path`, or the one with the id `name`, in the `format` "lp" or "mps"."""
    named = (one for one in sources(path, settings)[1] if name in (None, getattr(one, "id", None)))
    found = list(islice(named, 2))
    if len(found) != 1:
        held = "several instances" if found else "no such instance"
        raise InputError(f"{path} holds {held}; name one with --instance")
    if isinstance(instance := found[0], InputError):
        raise instance
    with located(instance), blaming_files():
        problem = Task(instance, settings, budget).problem(objective_for(instance, objective, "concepts"))
        return export_program(problem, format)
