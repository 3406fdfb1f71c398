"""`optsum evaluate`."""

from pathlib import Path
from typing import Any

import click
from click import option

from optsum.cli import options
from optsum.cli.printing import Errors, check_output, say, write_output
from optsum.errors import SOLVER_FAILED

_given = options.together(
    option(
        "--references",
        "reference_columns",
        multiple=True,
        metavar="FILE",
        help="One reference a line; each PATH then has one summary a line. Repeatable.",
    ),
    option("--source", metavar="FILE", help="With --references: one source text a line."),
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
        help="rouge-1 to rouge-4, rouge-l, rouge-w, rouge-s4, rouge-su4, rouge-we, bleu or sentiment. "
        "Repeatable. Default: rouge, which is 1, 2, L, W and SU4.",
    ),
    option(
        "--reference-mode",
        type=click.Choice(["pooled", "best"]),
        default="pooled",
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
    option("--confidence", default=0.95, metavar="SHARE", help="Of intervals and tests. Default: 0.95."),
    option("--resamples", default=1000, metavar="N", help="Default: 1000; 0 for no intervals or tests."),
)


@click.command()
@options.paths
@_given
@_systems
@_scores
@options.output("table", "jsonl", "csv", "markdown", "latex", "table-csv")
@option("--table", "table_file", metavar="FILE", help="Also write the table: .txt, .csv, .md or .tex.")
@options.running
@options.solving
def command(
    paths: tuple[str, ...],
    output_format: str | None,
    out: str | None,
    table_file: str | None,
    resume: bool,
    overwrite: bool,
    **rest: Any,
) -> None:
    """Score summaries with ROUGE and other metrics, with intervals and a paired test.

    PATH holds records with `summary` and `references`; or, with --references, one summary a line; or a
    data set with references, on which systems are run between floors (random, lead) and ceilings (apxopt,
    oracle). --format jsonl or csv gives a row for each record and system; the others give the table.
    """
    from optsum.commands.evaluate import evaluate_rows
    from optsum.commands.evaluate.tables import BY_SUFFIX, render
    from optsum.io.entries import system_names

    if not output_format and not str(out).lower().endswith(".csv"):
        output_format = BY_SUFFIX.get(Path(out or "").suffix.lower())
    output = options.row_output(output_format, out, resume, overwrite)
    check_output(None if output else out, overwrite)
    check_output(table_file, overwrite or resume)
    aligned = rest["reference_columns"] or rest["source"]
    inputs: dict[str, Any] = {"summaries": system_names(paths)} if aligned else {"data": paths}
    outcomes, scores = evaluate_rows(output=output, progress=True, **inputs, **rest)
    errors, rows_only = Errors(), output and not output.file and not table_file
    for row in errors.filter(outcomes):
        scores.add(row, keep=not rows_only)
    if scores.ids and not rows_only:
        estimates = scores.estimates()
        if not output:
            write_output(out, render(scores, estimates, output_format or "table"), overwrite)
        elif output.file:
            say(render(scores, estimates, "table").rstrip())
        if table_file:
            kind = BY_SUFFIX.get(Path(table_file).suffix.lower(), "table")
            write_output(table_file, render(scores, estimates, kind), overwrite or resume)
    for message in scores.messages():
        say(message)
    raise SystemExit(errors.status or SOLVER_FAILED * any(kind == "failed" for kind, *_ in scores.remarks))
