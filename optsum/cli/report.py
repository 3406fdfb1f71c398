"""`optsum report`."""

import click

from optsum.cli import options
from optsum.cli.printing import say
from optsum.io.output import print_text
from optsum.report.targets import FIGURE_FORMATS, FORMATS, check_target


@click.command()
@click.argument("results", nargs=-1, required=True, metavar="RESULTS...")
@click.option("--out", metavar="FILE", help="Default: report.html, or report.md; - is stdout.")
@click.option("--format", type=click.Choice(FORMATS), help="Default: html, or as --out ends.")
@click.option(
    "--figures",
    type=click.Choice(FIGURE_FORMATS),
    help="Write each figure as a file beside the report. Default for Markdown: svg.",
)
@click.option("--title", metavar="TEXT", help="The report's heading.")
@click.option("--no-text", "text", flag_value=False, default=True, help="Quote no sentences.")
@options.overwrite
def command(
    *,
    results: tuple[str, ...],
    out: str | None,
    format: str | None,
    figures: str | None,
    title: str | None,
    text: bool,
    overwrite: bool,
) -> None:
    """Write the bound-analysis report from saved rows.

    RESULTS are JSON Lines, CSV or Parquet files from `optsum compare --out FILE`; - is stdin.
    """
    out = out or ("report.md" if format == "markdown" else "report.html")
    if out != "-":
        check_target(out, format, results, overwrite)
    from optsum.report.page import write_report

    path = None if out == "-" else out
    page = write_report(
        results, path, format=format, figures=figures, title=title, text=text, overwrite=overwrite
    )
    if out == "-":
        print_text(page)
    else:
        say(f"wrote {out}")
