"""`optsum check`."""

from typing import Unpack

import click

from optsum.cli import options
from optsum.cli.printing import say
from optsum.cli.running import Run, running
from optsum.options import Options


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
@running("table", "jsonl", "csv", "parquet")
@options.together(options.seed, options.resources, options.text, options.reading)
def command(
    run: Run,
    paths: tuple[str, ...],
    objectives: tuple[str, ...],
    budget: float | None,
    exhaustive: bool | None,
    samples: int,
    tolerance: float,
    **shared: Unpack[Options],
) -> None:
    """Test objectives for normalization, monotonicity and diminishing returns.

    Prints a minimal counterexample to each property that fails, and then exits with status 1.
    """
    from optsum.commands.check.instances import check_plan
    from optsum.resources import load_settings

    method = {"exhaustive": exhaustive, "samples": samples, "tolerance": tolerance}
    plan = check_plan(paths, load_settings(**shared), dict.fromkeys(objectives), budget, method)
    texts = []
    for row in run.rows(plan, progress=bool(run.out)):
        if row["status"] == "skipped":
            say(f"skipped {row['objective']} on {row['instance']}: {row['reason']}")
            continue
        run.violated |= bool(row["counterexamples"])
        if not run.wants_rows:
            text = f"{row['instance']}, {row['objective']}, {row['explanation']}\n\n"
            if run.out:
                texts.append(text)
            else:
                run.write(text)
    if texts:
        run.write("".join(texts))
