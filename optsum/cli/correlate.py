"""`optsum correlate`."""

from itertools import groupby
from typing import Any

import click

from optsum.cli import options
from optsum.cli.importance import model_options, write_rows
from optsum.cli.printing import Errors, check_output
from optsum.io.table_formats import table


def _cell(row: dict[str, Any], method: str) -> str:
    mean, low, high = (row[method + end] for end in ("", "_low", "_high"))
    return "-" if mean is None else f"{mean:.3f}" + ("" if low is None else f" [{low:6.3f}, {high:6.3f}]")


def _text(rows: list[dict[str, Any]], confidence: float) -> str:
    from optsum.commands.correlate.scores import NEGATED
    from optsum.metrics.correlation import METHODS

    blocks = []
    for human, group in groupby(rows, lambda row: row["human"]):
        own, skips = list(group), dict[str, list[str]]()
        cells = [
            ["-" * (r["metric"] in NEGATED) + r["metric"], *(_cell(r, m) for m in METHODS), str(r["topics"])]
            for r in own
        ]
        for row in own:
            counts = {f"topics skipped, {reason}": count for reason, count in row["skipped"].items()}
            counts["summaries skipped, no human score"] = row["missing_human"]
            counts["summaries skipped, no value of the metric"] = row["missing_metric"]
            for what in filter(counts.get, counts):
                skips.setdefault(f"{what.capitalize()}: {counts[what]}", []).append(row["metric"])
        notes = [note + f" ({', '.join(names)})" * (len(names) < len(own)) for note, names in skips.items()]
        blocks.append("\n".join([table([human, *map(str.capitalize, METHODS), "topics"], cells), *notes]))
    return "\n\n".join(
        [*blocks, f"Means over topics, with {100 * confidence:g}% intervals from resampling topics."]
    )


@click.command()
@options.paths
@click.option(
    "--human", multiple=True, metavar="NAME", help="A field of human scores. Repeatable. Default: all."
)
@click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="NAME",
    help="A scoring function such as theta_I or 'ROUGE*', or a field of your own scores. Repeatable.",
)
@click.option("--summary-field", multiple=True, metavar="NAME", help="The summary that was judged.")
@click.option("--confidence", type=float, default=0.95, metavar="SHARE", help="Of intervals. Default: 0.95.")
@click.option("--resamples", type=click.IntRange(1), default=1000, metavar="N", help="Default: 1000.")
@model_options
@options.output("table", "jsonl", "csv")
@options.together(options.seed, options.text, options.reading)
def command(
    paths: tuple[str, ...], output_format: str | None, out: str | None, overwrite: bool, **rest: Any
) -> None:
    """Measure how well scoring functions agree with human judgements of summaries.

    PATH holds records with `systems`, or a table with a row for each summary: id, system, summary,
    source, reference and the scores.
    """
    from optsum.commands.correlate import correlation_rows

    check_output(out, overwrite)
    errors = Errors()
    if rows := list(errors.filter(correlation_rows(paths, **rest))):
        write_rows(rows, _text(rows, rest["confidence"]), output_format, out, overwrite)
    raise SystemExit(errors.status)
