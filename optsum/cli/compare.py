"""`optsum compare`."""

import math
from typing import TYPE_CHECKING, Any

import click

from optsum.cli import options
from optsum.cli.main import SOLVER_FAILED, VIOLATED
from optsum.cli.printing import Errors, check_output, duration, say, write_output
from optsum.io.table_formats import table
from optsum.report.targets import check_target

if TYPE_CHECKING:
    from optsum.commands.compare.tally import Line, Tally

_DETAILED_ROWS = 400


def _cells(line: "Line") -> list[str]:
    mean = worst = "-"
    if line.ratios:
        mark = ">" * bool(line.unproven)
        mean, worst = f"{mark}{line.ratio_sum / line.ratios:.4f}", f"{mark}{line.worst:.4f}"
    elif line.gaps:
        mean = f"gap {'<' * bool(line.unproven)}{line.gap_sum / line.gaps:.3g}"
    held = "NO" if line.held[False] else "?" if line.held[None] else "yes" if line.held else "-"
    return [
        str(line.solved),
        mean,
        worst,
        f"{line.optimal / line.known:.0%}" if line.known else "-",
        f"{line.guarantee:.3f}" if line.guarantee < math.inf else "-",
        held,
        duration(line.seconds / line.solved),
    ]


def _overview(tally: "Tally") -> str:
    rows = []
    for objective, lines in tally.lines.items():
        rows.append([objective, *[""] * 7])
        rows += [[f"  {solver}", *_cells(line)] for solver, line in lines.items()]
    text = table(["objective, solver", "runs", "mean", "worst", "optimal", "guarantee", "held", "time"], rows)
    text += "\n\nmean, worst: value / optimum. guarantee: the weakest that applied. time: mean."
    if any(line.unproven for lines in tally.lines.values() for line in lines.values()):
        text += "\n> and <: some optimum is unproven, and an upper bound stands in for it."
    return text


def _details(rows: list[dict[str, Any]]) -> str:
    """A line for each problem, with each solver's value, ratio and time below it."""
    cells, last = [], None
    for row in rows:
        if (problem := (row["instance"], row["objective"], row["budget"])) != last:
            optimum = "not proven" if row["optimum"] is None else f"{row['optimum']:.6g}"
            cells.append(
                f"{row['instance']}, {row['objective']}, budget {row['budget']:g}: optimum {optimum}"
            )
            last = problem
        ratio = row["ratio_at_least"]
        share = "" if ratio is None else f"{'>' * (row['ratio'] is None)}{ratio:.4f}"
        held = {True: "held", False: "VIOLATED", None: "undecided"}[row["held"]]
        verdict = (
            f"{row['guarantee']:.3f} {held}" if row["guarantee"] else "proven" * (row["status"] == "optimal")
        )
        cells.append(
            f"  {row['solver']:<16}{row['value']:>12.6g}{share:>9}{duration(row['seconds']):>10}  {verdict}"
        )
    return "\n".join(line.rstrip() for line in cells) + "\n\n"


@click.command()
@options.paths
@options.objective("those that suit each instance", many=True)
@options.solver("greedy, enumerate, apxopt, exact, and cbc where it is quick", many=True)
@options.budget(many=True)
@options.output("table", "jsonl", "csv")
@click.option("--report", metavar="FILE", help="Also write the bound-analysis report, as .html or .md.")
@click.option(
    "--missteps",
    is_flag=True,
    help="Find the step at which greedy lost the optimum, by more exact solves. --report implies it.",
)
@options.running
@options.solving
def command(
    paths: tuple[str, ...],
    output_format: str | None,
    out: str | None,
    resume: bool,
    overwrite: bool,
    report: str | None,
    missteps: bool,
    **rest: Any,
) -> None:
    """Run solvers beside the proven optimum, and check their guarantees.

    PATH is a file or folder of instances. The table lists every solve of a small run, and always
    ends in an overview; --format jsonl or csv gives one row for each solve.
    """
    from optsum.commands.compare.run import compare_rows
    from optsum.commands.compare.tally import Tally

    output = options.row_output(output_format, out, resume, overwrite)
    if not output:
        check_output(out, overwrite)
    if report is not None:
        check_target(report, None, [out, *paths], overwrite or resume)
    errors, tally, first_rows, all_rows = Errors(), Tally(), list[Any](), list[Any]()
    rest["missteps"] = missteps or bool(report)
    try:
        for row in errors.filter(compare_rows(paths, output=output, progress=True, **rest)):
            tally.add(row)
            if report:
                all_rows.append(row)
            if row["status"] in ("optimal", "feasible") and len(first_rows) <= _DETAILED_ROWS:
                first_rows.append(row)
    finally:
        if tally.lines and not output:
            details = _details(first_rows) if len(first_rows) <= _DETAILED_ROWS else ""
            write_output(out, f"{details}{_overview(tally)}\n", overwrite)
        elif tally.lines and out:
            say(_overview(tally))
    for note in dict.fromkeys(f"{row['instance']}: {row['note']}" for row in first_rows if row["note"]):
        say(note)
    for (status, objective, solver, reason), count in tally.unsolved.items():
        say(f"{status} {count} x {solver} on {objective}: {reason}")
    for row in tally.violations:
        problem = f"{row['instance']}, {row['objective']}"
        say(f"VIOLATED: {row['solver']} on {problem}, guarantee {row['guarantee']:.3f}")
    if all_rows:
        from optsum.report.page import write_report

        write_report(all_rows, report, overwrite=overwrite or resume)
        say(f"wrote {report}")
    raise SystemExit(errors.status or SOLVER_FAILED * tally.failed or VIOLATED * bool(tally.violations))
