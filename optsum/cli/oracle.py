"""`optsum oracle`."""

from collections import Counter
from typing import Any

import click

from optsum.cli import options
from optsum.cli.printing import Errors, say


def _summary(counts: Counter[str], sums: dict[str, float]) -> str:
    total = counts["rows"]
    scores = ", ".join(f"{name.upper()} {100 * score / total:.2f}" for name, score in sums.items())
    lines = [
        f"Labelled {total:,} document{'s' * (total != 1)} with {counts['sentences'] / total:.1f} sentences "
        f"on average; {counts['optimal']:,} proven optimal. Mean official F: {scores}."
    ]
    if counts["empty"]:
        lines.append(f"{counts['empty']:,} have no sentence labelled 1; `note` in their rows says why.")
    if counts["cut"]:
        lines.append(f"{counts['cut']:,} lists of label sets were cut short by --cap or --time-limit.")
    return "\n".join(lines)


@click.command()
@options.paths
@options.objective("rouge:n=1+2:measure=f")
@options.solver("exact")
@options.budget("the instance's own, else 3. Counts sentences unless --unit is given")
@click.option("--all-optimal", is_flag=True, help="Also list every optimal label set.")
@click.option("--cap", type=click.IntRange(1), metavar="N", help="For --all-optimal. Default: 100 sets.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Also list the K best label sets.")
@options.output("jsonl", "csv")
@options.running
@options.solving
def command(
    paths: tuple[str, ...],
    output_format: str | None,
    out: str | None,
    resume: bool,
    overwrite: bool,
    **rest: Any,
) -> None:
    """Label the sentences with the best ROUGE against the references.

    PATH is a file or folder of instances. Each gives one row, in input order, with 0/1 labels and the
    official ROUGE of the chosen sentences.
    """
    from optsum.commands.oracle import oracle_rows
    from optsum.io.rows import Output

    output = Output(out, output_format, resume, overwrite)
    errors, counts = Errors(), Counter[str]()
    sums: dict[str, float] = {}
    for row in errors.filter(oracle_rows(paths, output=output, progress=True, **rest)):
        counts["rows"] += 1
        counts["optimal"] += row["status"] == "optimal"
        counts["sentences"] += len(row["selected"])
        counts["empty"] += not row["selected"]
        counts["cut"] += row.get("sets_complete") is False
        for name, score in row["rouge"].items():
            sums[name] = sums.get(name, 0.0) + score["f"]
    if counts:
        say(_summary(counts, sums))
    raise SystemExit(errors.status)
