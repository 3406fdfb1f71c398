"""`optsum export`."""

from itertools import islice
from typing import Any

import click

from optsum.cli import options
from optsum.cli.printing import check_output, say, write_output


@click.command()
@click.argument("path")
@click.option("--instance", "name", metavar="ID", help="Which instance, if PATH holds several.")
@options.objective("concepts, or a numeric instance's own")
@options.budget()
@options.output("lp", "mps")
@options.solving
def command(
    path: str,
    name: str | None,
    objective: str | None,
    budget: float | None,
    output_format: str | None,
    out: str | None,
    overwrite: bool,
    **rest: Any,
) -> None:
    """Write the integer program as an LP or MPS file. Item j is the variable x<j>."""
    from optsum.algorithms.mip.export import export_program
    from optsum.commands.inputs import sources
    from optsum.errors import InputError
    from optsum.instance import located
    from optsum.registry import find_objective
    from optsum.resources import load_settings
    from optsum.task import Task

    check_output(out, overwrite)
    settings = load_settings(**rest)
    found = list(islice((x for x in sources(path, settings)[1] if name in (None, getattr(x, "id", None))), 2))
    if len(found) != 1:
        raise InputError(
            f"{path} holds {'several instances' if found else 'no such instance'}; name one with --instance"
        )
    if isinstance(instance := found[0], InputError):
        raise instance
    with located(instance):
        own = (instance.numeric or {}).get("objective", "concepts")
        problem = Task(instance, settings, budget).problem(find_objective(objective or own))
        kind = output_format or ("mps" if str(out).lower().endswith(".mps") else "lp")
        program = export_program(problem, kind)
    write_output(out, program.text, overwrite)
    if not program.exact:
        say("This objective is not linear: the file holds its first cuts, and its optimum is an upper bound.")
