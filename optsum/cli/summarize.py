"""`optsum summarize`."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from optsum.cli import options
from optsum.cli.printing import Errors, check_output, duration, say, write_output

if TYPE_CHECKING:
    from optsum.io.row_fields import Row
    from optsum.task import Task


def _verdict(row: "Row") -> str:
    if row["status"] == "optimal":
        proof = "proven optimal"
    elif row["ratio_at_least"] is not None:
        proof = f"at least {math.floor(1e4 * row['ratio_at_least']) / 1e4:.2%} of the optimum"
    else:
        proof = "no bound on the optimum" if row["gap"] is None else f"within {row['gap']:.4g} of the optimum"
    size = f"{row['cost']:g} of {row['budget']:g} {row['unit']}"
    return f"{row['objective']} = {row['value']:.6g}, {proof} ({size}, {duration(row['seconds'])})"


def _aspects(task: "Task", row: "Row") -> "Row":
    from optsum.errors import InputError
    from optsum.opinion.sentences import opinions

    found = opinions(task)
    if row["items"] != len(found.aspects):
        raise InputError("--show-aspects needs an objective that chooses whole sentences")
    columns = {"aspects": found.aspects, "polarities": found.polarities}
    return {name: [column[item] for item in row["selected"]] for name, column in columns.items()}


@click.command()
@click.argument("path")
@options.objective("concepts")
@options.solver("exact")
@options.budget()
@options.output("text", "jsonl", "csv")
@click.option("--show-aspects", is_flag=True, help="Mark each sentence with its aspect and polarity.")
@options.solving
def command(
    path: str,
    objective: str | None,
    solver: str | None,
    budget: float | None,
    output_format: str | None,
    out: str | None,
    overwrite: bool,
    show_aspects: bool,
    **rest: Any,
) -> None:
    """Print a summary, and say how near the optimum it is proven to be.

    PATH is a text file, a cluster folder, or - for stdin. If it holds several instances, each
    gets a summary under its name.
    """
    from optsum.commands.inputs import sources
    from optsum.commands.summarize import summarize_task
    from optsum.errors import InputError
    from optsum.instance import located
    from optsum.io.rows import Output, open_rows
    from optsum.registry import find_objective, find_solver
    from optsum.resources import load_settings
    from optsum.task import Task

    settings, chosen, errors = load_settings(**rest), find_solver(solver or "exact"), Errors()
    asked = find_objective(objective) if objective else None

    def outcomes() -> Iterator["Row | InputError"]:
        for instance in sources(path, settings)[1]:
            try:
                if isinstance(instance, InputError):
                    raise instance
                with located(instance):
                    task = Task(instance, settings, budget)
                    row = summarize_task(task, asked, chosen).row
                    yield row | _aspects(task, row) if show_aspects else row
            except InputError as error:
                yield error

    if output_format in ("jsonl", "csv") or (not output_format and str(out).endswith((".jsonl", ".csv"))):
        with open_rows(Output(out, output_format, overwrite=overwrite)) as writer:
            for row in errors.filter(outcomes()):
                writer.write([row])
    else:
        check_output(out, overwrite)
        rows = list(errors.filter(outcomes()))
        blocks = []
        for row in rows:
            lines = (
                row["sentences"] if row["sentences"] is not None else [" ".join(map(str, row["selected"]))]
            )
            if show_aspects:
                marks = zip(row["aspects"], row["polarities"], lines)
                lines = [f"[{aspect}, {polarity}] {line}" for aspect, polarity, line in marks]
            blocks.append("".join(f"{line}\n" for line in [f"# {row['instance']}"] * (len(rows) > 1) + lines))
        if rows:
            write_output(out, "\n".join(blocks), overwrite)
        for row in rows:
            say(
                f"{row['instance']}: " * (len(rows) > 1)
                + _verdict(row)
                + f"\n{row['note']}" * bool(row["note"])
            )
    raise SystemExit(errors.status)
