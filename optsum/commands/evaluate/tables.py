"""The table of an evaluation, as text, CSV, Markdown or LaTeX."""

import math
import re
from collections.abc import Callable
from itertools import groupby

from optsum.commands.evaluate.scores import SWAPS_PER_RESAMPLE, Estimate, Scores
from optsum.errors import unknown_name
from optsum.io.row_formats import csv_header, csv_line

BY_SUFFIX = {".txt": "table", ".csv": "table-csv", ".md": "markdown", ".tex": "latex"}
_LATEX = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}


def _latex(text: str) -> str:
    """Brackets and stars go in braces, because after a row's end they would be read as its options."""

    def escape(match: re.Match[str]) -> str:
        sign = match[0]
        return (
            f"\\text{_LATEX[sign]}{{}}" if sign in _LATEX else f"{{{sign}}}" if sign in "[*" else f"\\{sign}"
        )

    return re.sub(r"[\\~^<>|&%$#_{}\[*]", escape, _plain(text))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", _plain(text))


def _plain(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)


class _Table:
    def __init__(self, scores: Scores, estimates: list[Estimate]) -> None:
        self.scores = scores
        self.lines = [list(line) for _, line in groupby(estimates, lambda estimate: estimate.system)]
        titles = (
            name.upper() if name.startswith(("rouge", "bleu")) else name for name in scores.scoring.metrics
        )
        self.header = ["system", "n", *titles]

    def number(self, estimate: Estimate, value: float | None) -> str:
        if value is None or math.isnan(value):
            return "-"
        return f"{100 * value:.2f}" if estimate.metric in self.scores.three_part else f"{value:#.4g}"

    def interval(self, e: Estimate) -> str:
        return "" if e.low is None else f"[{self.number(e, e.low)}, {self.number(e, e.high)}]"

    def differs(self, estimate: Estimate) -> bool:
        return estimate.p is not None and estimate.p < 1 - self.scores.confidence

    def rows(self, escape: Callable[[str], str], star: str, small: str = "{}") -> list[list[str]]:
        def cell(e: Estimate) -> str:
            interval = f" {small.format(self.interval(e))}" * (e.low is not None)
            return self.number(e, e.score) + star * self.differs(e) + interval

        body = [[escape(line[0].system), str(line[0].records), *map(cell, line)] for line in self.lines]
        return [list(map(escape, self.header)), *body]

    def notes(self) -> list[str]:
        scores, notes = self.scores, []
        if scores.three_part:
            notes.append(f"ROUGE is mean {'F' if scores.measure == 'f' else scores.measure} x 100.")
        if len(scores.budgets) == 1:
            notes.append("Budget: {:g} {}.".format(*next(iter(scores.budgets))))
        if "oracle" in scores.ids and scores.budgets:
            kind = "recall" if scores.measure == "recall" else "F"
            aim = f"{scores.ceiling_metric.upper()} {kind}"
            notes.append(f"The oracle maximizes {aim} of uncut texts, and bounds nothing else.")
        if any(line[0].low is not None for line in self.lines):
            draws = f"{scores.resamples:,} resamples, seed {scores.seed}"
            notes.append(f"In brackets: {100 * scores.confidence:g}% bootstrap interval ({draws}).")
        if any(line[0].p is not None for line in self.lines):
            test = f"paired randomization, {SWAPS_PER_RESAMPLE * scores.resamples:,} swaps, uncorrected"
            notes.append(
                f"*: differs from {scores.reference_system}, p < {1 - scores.confidence:.3g} ({test})."
            )
        return [*notes, f"Signature: {scores.scoring.signature}"]

    def text(self) -> str:
        from optsum.io.table_formats import table

        rows, tests = [], []
        for line in self.lines:
            name = _plain(line[0].system)
            cells = (self.number(e, e.score) + ("*" if self.differs(e) else " ") for e in line)
            rows.append([name, str(line[0].records), *cells])
            if line[0].low is not None:
                rows.append(["", "", *map(self.interval, line)])
            if line[0].p is not None:
                tests.append([name, *(f"{e.p:.4f}".replace("nan", "-") for e in line)])
        blocks = [table(self.header, rows)]
        if tests:
            title = _plain(f"p against {self.scores.reference_system}")
            blocks.append(table([title, *self.header[2:]], tests))
        return "\n\n".join([*blocks, "\n".join(map(_plain, self.notes()))]) + "\n"

    def markdown(self) -> str:
        rows = self.rows(_markdown, "\\*")
        rows.insert(1, ["---", *["---:"] * (len(self.header) - 1)])
        return (
            "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{_markdown(' '.join(self.notes()))}\n"
        )

    def latex(self) -> str:
        header, *body = (" & ".join(row) + r" \\" for row in self.rows(_latex, "$^*$", "{{\\scriptsize {}}}"))
        *notes, signature = self.notes()
        columns = "l" + "r" * (len(self.header) - 1)
        lines = [
            f"% {_plain(signature)}",
            r"\begin{table*}",
            r"\centering",
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        lines += [r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
        return "\n".join([*lines, rf"\caption{{{_latex(' '.join(notes))}}}", r"\end{table*}", ""])

    def csv(self) -> str:
        """One line for each system and metric, unrounded and in the metric's own scale."""
        scores, columns = self.scores, [*Estimate._fields, "measure", "against", "signature"]
        common = {"against": scores.reference_system, "signature": scores.scoring.signature}
        return csv_header(columns) + "".join(
            csv_line(
                e._asdict() | common | {"measure": scores.measure * (e.metric in scores.three_part) or None},
                columns,
            )
            for line in self.lines
            for e in line
        )


def render(scores: Scores, estimates: list[Estimate], format: str) -> str:
    table = _Table(scores, estimates)
    formats = {"table": table.text, "table-csv": table.csv, "markdown": table.markdown, "latex": table.latex}
    if format not in formats:
        raise unknown_name("table format", format, formats)
    return formats[format]()
