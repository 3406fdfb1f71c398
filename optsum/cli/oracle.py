"""`optsum oracle`."""

from collections import Counter
from typing import Unpack

import click

from optsum.cli import options
from optsum.cli.printing import say
from optsum.cli.running import Run, running
from optsum.options import Options


def _summary(counts: Counter[str], sums: dict[str, float]) -> str:
    total = counts["rows"]
    scores = ", ".join(f"{name.upper()} {100 * score / total:.2f}" for name, score in sums.items())
    documents = "1 document" if total == 1 else f"{total:,} documents"
    lines = [
        f"Labelled {documents} with {counts['sentences'] / total:.1f} sentences on average; "
        f"{counts['optimal']:,} proven optimal. Mean official F: {scores}."
    ]
    if counts["timed_out"]:
        lines.append(
            f"The time limit cut {counts['timed_out']:,} short; a longer one may give better labels."
        )
    if counts["empty"]:
        lines.append(f"{counts['empty']:,} have no sentence labelled 1; `note` in their rows says why.")
    if counts["cut"]:
        lines.append(f"{counts['cut']:,} lists of label sets were cut short by --cap or --time-limit.")
    return "\n".join(lines)


@click.command()
@options.paths
@options.objective("rouge:n=1+2:measure=f:cross=true, the mean of official ROUGE-1 F and ROUGE-2 F")
@options.solver("exact")
@options.budget("the instance's own, else 3. Counts sentences unless --unit is given")
@click.option("--all-optimal", is_flag=True, help="Also list every optimal label set.")
@click.option("--cap", type=click.IntRange(1), metavar="N", help="For --all-optimal. Default: 100 sets.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Also list the K best label sets.")
@running("jsonl", "csv", "parquet")
@options.solving
def command(
    run: Run,
    paths: tuple[str, ...],
    objective: str | None,
    solver: str | None,
    budget: float | None,
    all_optimal: bool,
    cap: int | None,
    top: int | None,
    **shared: Unpack[Options],
) -> None:
    """Label the sentences with the best ROUGE against the references.

    PATH is a file or folder of instances. Each gives one row, in input order, with 0/1 labels and the
    official ROUGE of the chosen sentences.
    """
    from optsum.commands.oracle import count_sets, oracle_plan
    from optsum.resources import load_settings

    plan = oracle_plan(
        paths,
        load_settings(**shared),
        objective=objective,
        solver=solver,
        budget=budget,
        sets=count_sets(top, all_optimal, cap),
        only_optimal=all_optimal,
    )
    counts, sums = Counter[str](), dict[str, float]()
    for row in run.rows(plan):
        counts["rows"] += 1
        counts["optimal"] += row["status"] == "optimal"
        counts["timed_out"] += row["timed_out"]
        counts["sentences"] += len(row["selected"])
        counts["empty"] += not row["selected"]
        counts["cut"] += row.get("sets_complete") is False
        for name, score in row["rouge"].items():
            sums[name] = sums.get(name, 0.0) + score["f"]
    if counts:
        say(_summary(counts, sums))
