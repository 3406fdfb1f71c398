"""`optsum check`."""

from typing import Any

import click

from optsum.cli import options
from optsum.cli.main import VIOLATED
from optsum.cli.printing import Errors, check_output, say, write_output


@click.command()
@options.paths
@options.objective("those that suit each instance", many=True)
@options.budget()
@click.option(
    "--exhaustive/--sample", default=None, help="Default: every subset of up to 12 items, else a sample."
)
@click.option(
    "--samples", type=click.IntRange(1), default=1000, metavar="N", help="Comparisons. Default: 1000."
)
@click.option(
    "--tolerance", type=float, default=1e-9, metavar="SHARE", help="What counts as rounding. Default: 1e-9."
)
@options.output("table", "jsonl", "csv")
@options.together(options.running, options.seed, options.resources, options.text, options.reading)
def command(
    paths: tuple[str, ...],
    output_format: str | None,
    out: str | None,
    resume: bool,
    overwrite: bool,
    **rest: Any,
) -> None:
    """Test objectives for normalization, monotonicity and diminishing returns.

    Prints a minimal counterexample to each property that fails, and then exits with status 1.
    """
    from optsum.commands.check.instances import check_rows

    output = options.row_output(output_format, out, resume, overwrite)
    if not output:
        check_output(out, overwrite)
    errors, refuted, texts = Errors(), False, []
    for row in errors.filter(check_rows(paths, output=output, **rest)):
        if row["status"] == "skipped":
            say(f"skipped {row['objective']} on {row['instance']}: {row['reason']}")
            continue
        refuted |= bool(row["counterexamples"])
        text = f"{row['instance']}, {row['objective']}, {row['explanation']}\n\n"
        if out and not output:
            texts.append(text)
        elif not output:
            write_output(None, text, overwrite)
    if texts:
        write_output(out, "".join(texts), overwrite)
    raise SystemExit(errors.status or VIOLATED * refuted)
