"""`optsum evaluate`."""

from typing import Any

import click
from click import option

from optsum.cli import options
from optsum.cli.printing import say, write_output
from optsum.cli.running import Run, running
from optsum.io.output import check_new, choose_format

_given = options.together(
    option("--source", metavar="PATH", help="With --references: one source text a line, or a file."),
    option(
        "--summary-field",
        metavar="NAMES",
        default="",
        help="A record's summary; several are several systems.",
    ),
)
_systems = options.together(
    option(
        "--system",
        "systems",
        multiple=True,
        metavar="NAME",
        help="A baseline, an OBJECTIVE solved exactly, or OBJECTIVE/SOLVER. Repeatable.",
    ),
    options.objective(many=True),
    options.solver(many=True),
    options.budget(),
    option(
        "--no-bounds", "bounds", flag_value=False, default=True, help="Leave out the floors and ceilings."
    ),
)
_scores = options.together(
    option(
        "--metric",
        "metrics",
        multiple=True,
        metavar="NAME[:key=value]",
        help="rouge-1 to rouge-4, rouge-l, rouge-w, rouge-s4, rouge-su4, rouge-we, bleu, sentiment or a .py "
        "file. Repeatable. Default: rouge, which is 1, 2, L, W and SU4.",
    ),
    option(
        "--reference-mode",
        type=click.Choice(["pooled", "best"]),
        help="Pool the references (default), or take the one with the highest recall.",
    ),
    option("--word-limit", type=click.IntRange(1), metavar="N", help="ROUGE sees each text's first N words."),
    option("--byte-limit", type=click.IntRange(1), metavar="N", help="ROUGE sees each text's first N bytes."),
    option(
        "--measure",
        type=click.Choice(["f", "recall", "precision"]),
        help="What the table shows. Default: f; recall for systems run to a length.",
    ),
    option(
        "--labelled-reviews", metavar="PATH", help="Positive and negative reviews, for --metric sentiment."
    ),
    option("--against", metavar="SYSTEM", help="For the paired test. Default: lead, else the first."),
    option("--confidence", type=float, metavar="SHARE", help="Of intervals and tests. Default: 0.95."),
    option("--resamples", type=int, metavar="N", help="Default: 1000; 0 for no intervals or tests."),
)


@click.command()
@options.paths
@_given
@_systems
@_scores
@running("table", "jsonl", "csv", "parquet", "markdown", "latex", "table-csv")
@option("--table", "table_file", metavar="FILE", help="Also write the table: .txt, .csv, .md or .tex.")
@options.solving
def command(run: Run, paths: tuple[str, ...], table_file: str | None, **given: Any) -> None:
    """Score summaries with ROUGE and other metrics, with intervals and a paired test.

    PATH holds records with `summary` and `references`; or, with --references and no --system, one summary a
    line or a file; or a data set with references, on which systems are run between floors (random, lead)
    and ceilings (apxopt, oracle). jsonl, csv and parquet give a row for each record and system; the others
    give the table.
    """
    from optsum.commands.evaluate import evaluation_plan
    from optsum.commands.evaluate.tables import FORMATS, render
    from optsum.io.entries import holds_summaries, system_names

    table_format = choose_format(table_file, None, FORMATS)
    check_new(table_file, run.overwrite or run.resume)
    documents = any(given[name] for name in ("systems", "objectives", "solvers", "cluster"))
    if given["source"] or (given["references"] and not documents and all(map(holds_summaries, paths))):
        given["summaries"], given["reference_columns"] = system_names(paths), given.pop("references")
    else:
        given["data"] = paths
    given = {name: value for name, value in given.items() if value is not None}
    plan, scores = evaluation_plan(flat=run.format == "csv", **given)
    rows_only = run.wants_rows and not run.out and not table_file
    for row in run.rows(plan):
        scores.add(row, keep=not rows_only)
    if scores.ids:
        estimates = scores.estimates()
        if not run.wants_rows:
            run.write(render(scores, estimates, run.format))
        elif run.out:
            say(render(scores, estimates, "table").rstrip())
        if table_file:
            write_output(table_file, render(scores, estimates, table_format), run.overwrite or run.resume)
    for message in scores.messages():
        say(message)
