"""Measured ratios against the worst-case bounds."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from optsum.report.blocks import Picture, Section, fraction, number, percent, seconds, table
from optsum.report.results import budget_note, by
from optsum.report.style import FAINT, GREY, INK, WIDTH, label, pens, thinned

BOUNDS = {"(1−1/e)/2": (1 - 1 / math.e) / 2, "0.427": 0.427, "1/2": 0.5, "1−1/e": 1 - 1 / math.e}
_LINES_A_FIGURE, _MOST_FIGURES, _DOTS, _INTERVALS = 45, 3, 40, 6
_CAPTION = (
    "Value / optimum. Left, on the full scale: a line runs from the worst run to the best, and a triangle "
    "marks the solver's weakest guarantee on these problems. The dashed bounds are for monotone submodular "
    "objectives: (1−1/e)/2 and the sharper 0.427 for greedy at r = 1, 1/2 for Greedy+Max, and 1−1/e for "
    "equal costs or partial enumeration. Right: the same runs, with the distance to 1 on a log scale "
    f"(at most {_DOTS} a line, evenly spaced by rank)."
)
Line = tuple[str, str | None, Any]  # a label; and unless it heads an objective, the solver and its rows


def _in_question(frame: pd.DataFrame) -> pd.DataFrame:
    """Without the solvers that proved every answer on an objective, whose ratios are all 1."""
    solved = frame[frame.solved]
    marked = solved.assign(open=solved.status != "optimal")
    return solved[by(marked, "objective", "solver").open.transform("any")]


def _lines(frame: pd.DataFrame) -> list[list[Line]]:
    """For each objective."""
    shown = frame[frame.ratio.notna() | frame.unproven]
    groups: list[list[Line]] = []
    for objective, rows in by(shown, "objective"):
        groups.append([(label(objective), None, None)])
        for (solver, unproven), own in by(rows, "solver", "unproven"):
            groups[-1].append((f"{label(solver)}, unproven" if unproven else label(solver), solver, own))
    return groups


def _draw_line(whole: Any, near: Any, y: int, rows: pd.DataFrame, colour: str) -> None:
    if rows.guarantee.notna().any():
        whole.plot(rows.guarantee.min(), y, ">", color=colour, mfc="white", mew=0.8, ms=4.5, clip_on=False)
    if rows.unproven.iloc[0]:
        ranks = thinned(range(len(rows)), _INTERVALS).astype(int)
        low, high = (
            rows.sort_values("ratio_at_least").iloc[ranks][["ratio_at_least", "ratio_at_most"]].T.values
        )
        ys = y + (np.arange(len(low)) - (len(low) - 1) / 2) * 0.13
        for axis, ends in ((whole, (low, high)), (near, (1 - low, 1 - high))):
            axis.plot(ends, (ys, ys), "|-", color=colour, lw=0.6, ms=max(1.8, 5 / len(ys)), mew=0.6)
        note = "–"
    else:
        ratios = thinned(rows.ratio, _DOTS)
        whole.plot(ratios[[0, -1]], (y, y), color=colour, lw=2.4, solid_capstyle="round")
        spread = ((np.arange(len(ratios)) * 0.618 + 0.5) % 1 - 0.5) * 0.5
        near.plot(1 - ratios, y + spread, "o", color=colour, ms=2.4, mew=0, alpha=0.65)
        for axis, mean in ((whole, rows.ratio.mean()), (near, 1 - rows.ratio.mean())):
            axis.plot(mean, y, "|", color=INK, ms=7, mew=1.3)
        note = percent(rows.optimal.mean(), 0)
    for x, text in ((1.16, f"{len(rows):,}"), (1.39, note)):
        near.text(x, y, text, transform=near.get_yaxis_transform(), ha="right", va="center")


def _figure(lines: list[Line], frame: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 1.35 + 0.17 * len(lines)), layout="constrained")
    whole, near = figure.subplots(1, 2, width_ratios=(1.15, 1))
    colours, least = pens(frame.solver), 1.0
    for y, (_, solver, rows) in enumerate(lines):
        if solver is not None:
            _draw_line(whole, near, y, rows, colours[solver]["color"])
            least = np.nanmin([least, rows.ratio.min(), rows.ratio_at_least.min()])
            continue
        for axis in (whole, near):
            axis.axhspan(y - 0.42, y + 0.42, color="#f3f4f6", lw=0, zorder=0)
    for bound in BOUNDS.values():
        whole.axvline(bound, color=GREY, lw=0.6, ls=(0, (4, 2.5)), zorder=1)
    top = whole.secondary_xaxis("top")
    top.set_xticks(list(BOUNDS.values()), list(BOUNDS), rotation=40, ha="left", rotation_mode="anchor")
    top.spines["top"].set_visible(False)
    whole.set(xlim=(0, 1.02), xlabel="value / optimum")
    whole.set_yticks(range(len(lines)), [text for text, _, _ in lines])
    for tick, (_, solver, _) in zip(whole.get_yticklabels(), lines):
        tick.set_fontweight("bold" if solver is None else "normal")
    near.set_xscale("symlog", linthresh=1e-3, linscale=0.6)
    near.set_xticks([1, 0.1, 0.01, 0.001, 0], ["0", "0.9", "0.99", "0.999", "1"])
    near.xaxis.set_minor_locator(NullLocator())
    near.set(xlim=(max(1.4 * (1 - least), 0.12), -1.5e-4), yticks=[], xlabel="the same, magnified near 1")
    near.grid(axis="x", color=FAINT)
    for x, text in ((1.16, "runs"), (1.39, "optimal")):
        near.text(x, 1.0, text, transform=near.transAxes, ha="right", va="bottom", color=GREY, size=6.5)
    for axis in (whole, near):
        axis.set_ylim(len(lines) - 0.4, -0.6)
        axis.spines["left"].set_visible(False)
        axis.tick_params(axis="y", length=0)
    keys = {
        "guarantee": Line2D([], [], ls="", marker=">", color=GREY, mfc="white"),
        "worst to best": Line2D([], [], color=GREY, lw=2.4),
        "mean": Line2D([], [], ls="", marker="|", color=INK, ms=7, mew=1.3),
        "one run": Line2D([], [], ls="", marker="o", color=GREY, ms=2.4),
    }
    if any(solver is not None and rows.unproven.iloc[0] for _, solver, rows in lines):
        keys["interval that holds an unproven ratio"] = Line2D([], [], color=GREY, lw=0.6)
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=len(keys))
    return figure


def ratio_pictures(frame: pd.DataFrame) -> list[Picture]:
    pages: list[list[Line]] = []
    groups = _lines(_in_question(frame))
    for lines in groups:
        if not pages or len(pages[-1]) + len(lines) > _LINES_A_FIGURE:
            pages.append([])
        pages[-1] += lines[:_LINES_A_FIGURE]
    pages = pages[:_MOST_FIGURES]
    caption = _CAPTION + budget_note(frame)
    if sum(map(len, pages)) < sum(map(len, groups)):
        caption += " Some lines did not fit; see the table."
    pictures = [Picture("ratios", _figure(page, frame), caption) for page in pages[:1]]
    for count, page in enumerate(pages[1:], 2):
        pictures.append(Picture(f"ratios-{count}", _figure(page, frame), "Value / optimum, continued."))
    return pictures


def _held(rows: pd.DataFrame) -> str:
    promised = rows[rows.guarantee.notna()]
    if promised.empty:
        return "–"
    if rows.violated.any():
        return "NO"
    return "yes" if promised.held.all() else "undecided"


def _proven_cells(rows: pd.DataFrame) -> list[str]:
    ratios = map(fraction, (rows.ratio.mean(), rows.ratio.min()))
    promise = fraction(rows.guarantee.min(), 3), _held(rows)
    return [*ratios, percent(rows.optimal.mean(), 0), *promise, seconds(rows.seconds.median())]


def _interval_cells(rows: pd.DataFrame) -> list[str]:
    low, high = rows.ratio_at_least, rows.ratio_at_most
    spans = [
        f"[{fraction(a)}, {fraction(b)}]" for a, b in ((low.mean(), high.mean()), (low.min(), high.min()))
    ]
    return [*spans, fraction(rows.guarantee.min(), 3), _held(rows)]


def _gap_cells(rows: pd.DataFrame) -> list[str]:
    proven = rows[rows.optimum.notna()]
    gaps = (proven.gap.mean(), proven.gap.max(), rows.gap[rows.optimum.isna()].max())
    return [f"{len(proven):,}", percent(proven.optimal.mean(), 0), *(number(gap, 3) for gap in gaps)]


def ratio_section(frame: pd.DataFrame) -> Section:
    section = Section("Ratios against the bounds", [*ratio_pictures(frame)])
    frame = _in_question(frame)
    kinds = (
        (
            frame.ratio.notna(),
            "Value / optimum on the problems whose optimum is proven. The guarantee is the weakest that "
            "applied, and each run is held to its own. Times are medians.",
            ("Mean", "Worst", "Optimal", "Guarantee", "Held", "Time"),
            _proven_cells,
        ),
        (
            frame.unproven,
            "Problems whose optimum is not proven. The true figure lies between value / least upper bound "
            "and value / best value found.",
            ("Mean lies in", "Worst lies in", "Guarantee", "Held"),
            _interval_cells,
        ),
        (
            frame.ratio.isna() & ~frame.unproven,
            "Runs without a ratio, because values are negative or shifted, or because nothing bounds the "
            "optimum. A gap is optimum − value, in the objective's own unit.",
            ("Proven", "Optimal", "Mean gap", "Largest gap", "Unproven gap at most"),
            _gap_cells,
        ),
    )
    for chosen, caption, header, cells in kinds:
        groups = by(frame[chosen], "objective", "solver")
        rows = ([*names, f"{len(own):,}", *cells(own)] for names, own in groups)
        section.blocks += table(
            caption + budget_note(frame[chosen]), ("Objective", "Solver", "Runs", *header), rows
        )
    return section
