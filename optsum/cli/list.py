"""`optsum list`."""

import inspect
import shutil
import textwrap
from typing import Literal, get_args, get_origin

import click


@click.command()
def command() -> None:
    """Show objectives and solvers with their parameters, properties and guarantees."""
    from optsum.registry import OBJECTIVES, SOLVERS
    from optsum.signature import show
    from optsum.spec import parameters

    width = min(shutil.get_terminal_size().columns, 100)
    sections = {
        "Objectives": [OBJECTIVES.find(name) for name in OBJECTIVES.names()],
        "Solvers": [SOLVERS.find(name) for name in SOLVERS.names()],
    }
    for title, specs in sections.items():
        click.secho(title, bold=True)
        for spec in specs:
            settings = []
            for key, parameter in parameters(spec.function).items():
                choices = (
                    get_args(parameter.annotation) if get_origin(parameter.annotation) is Literal else ()
                )
                settings.append(f"{key}=" + "|".join(dict.fromkeys(map(show, (parameter.default, *choices)))))
            about = " ".join((inspect.getdoc(spec.function) or "").split("\n\n")[0].split())
            indent, name = " " * 22, f"  {spec.name:<19} "
            if len(name) > len(indent):
                click.echo(name.rstrip())
                name = indent
            click.echo(textwrap.fill(about, width, initial_indent=name, subsequent_indent=indent))
            if settings:
                click.echo(
                    textwrap.fill("  ".join(settings), width, initial_indent=indent, subsequent_indent=indent)
                )
        click.echo()
    click.echo("Set a parameter as NAME:key=value; the first value shown is the default. Guarantees need a")
    click.echo("monotone submodular objective and one budget; with equal costs, greedy's is 1-1/e.")
