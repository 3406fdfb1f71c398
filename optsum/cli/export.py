"""`optsum export`."""

from typing import Unpack

import click

from optsum.cli import options
from optsum.cli.printing import say
from optsum.cli.running import Run, running
from optsum.options import Options


@click.command()
@click.argument("path")
@click.option("--instance", "name", metavar="ID", help="Which instance, if PATH holds several.")
@options.objective("concepts, or a numeric instance's own")
@options.budget()
@running("lp", "mps", jobs=False)
@options.solving
def command(
    run: Run,
    path: str,
    name: str | None,
    objective: str | None,
    budget: float | None,
    **shared: Unpack[Options],
) -> None:
    """Write the integer program as an LP or MPS file. Item j is the variable x<j>."""
    from optsum.commands.export import export
    from optsum.resources import load_settings

    settings = load_settings(**shared)
    text, exact = export(path, settings, name=name, objective=objective, budget=budget, format=run.format)
    run.write(text)
    if not exact:
        say("This objective is not linear: the file holds its first cuts, and its optimum is an upper bound.")
