"""How the ratio moves with the budget, with greedy's exponent, and with time spent."""

from typing import Any

import pandas as pd

from optsum.report.blocks import Block, Picture, Section, seconds
from optsum.report.ratios import BOUNDS
from optsum.report.results import budget_note, by
from optsum.report.style import GREY, legend, logarithmic, panel_note, panels, pens


def _paired(rows: pd.DataFrame, same: str, varied: str, value: str = "ratio") -> pd.DataFrame:
    """A column for each setting, on the cases that have them all, so that only the setting differs."""
    rows = rows[by(rows, same)[varied].transform("nunique") > 1]
    if rows[varied].nunique() > 200:
        return pd.DataFrame()
    return by(rows, same, varied)[value].mean().unstack().dropna()


def _mean_and_worst(axis: Any, ratios: pd.DataFrame, name: str, pen: dict[str, Any]) -> None:
    axis.plot(ratios.columns, ratios.mean(), label=name, **pen)
    axis.plot(ratios.columns, ratios.min(), ":", color=pen["color"], lw=1)


def _against_budget(proven: pd.DataFrame) -> list[Block]:
    curves: dict[str, dict[str, pd.DataFrame]] = {}
    for (objective, unit, solver), rows in by(proven[~proven.exact], "objective", "unit", "solver"):
        if len(ratios := _paired(rows, "instance", "budget")):
            curves.setdefault(f"{objective} ({unit})", {})[solver] = ratios
    if not curves:
        return [
            "Ratio against budget needs proven optima of the same instances at several values of --budget."
        ]
    figure, axes = panels(curves, "budget", "value / optimum")
    solver_pens = pens(proven.solver)
    for axis, solvers in zip(axes, curves.values()):
        for solver, ratios in solvers.items():
            _mean_and_worst(axis, ratios, solver, solver_pens[solver])
    legend(figure)
    caption = "Mean (solid) and worst (dotted) ratio by budget, on the instances proven at every budget."
    return [Picture("budget", figure, caption + panel_note(len(curves)))]


def _against_exponent(proven: pd.DataFrame) -> list[Block]:
    groups = by(proven[proven.r.notna()], "objective")
    curves = {name: (ratios, rows) for name, rows in groups if len(ratios := _paired(rows, "problem", "r"))}
    if not curves:
        return ["Ratio against r needs greedy at several exponents, such as --solver greedy:r=0.3."]
    figure, (means, extremes) = panels(("Mean", "Worst, and guarantee (dotted)"), "r", "value / optimum")
    figure.set_figheight(2.9)
    objective_pens = pens(proven.objective)
    for objective, (ratios, rows) in curves.items():
        pen = objective_pens[objective]
        means.plot(ratios.columns, ratios.mean(), label=objective, **pen)
        extremes.plot(ratios.columns, ratios.min(), **pen)
        extremes.plot(by(rows, "r").guarantee.min(), ":.", color=pen["color"], lw=1)
    name, bound = next(iter(BOUNDS.items()))
    extremes.axhline(bound, color=GREY, lw=0.6, ls="--")
    extremes.text(0.01, bound + 0.015, name, transform=extremes.get_yaxis_transform(), color=GREY)
    extremes.set_ylim(0, 1.03)
    legend(figure)
    caption = (
        "Greedy ranks items by gain / cost^r. Unless costs are equal, (1−1/e)/2 holds only at r = 1: at "
        "another r the guarantee is (1−e^−q)/2, with q = (least cost / greatest cost)^|1−r|."
    )
    return [Picture("exponent", figure, caption + budget_note(proven))]


def _against_time(proven: pd.DataFrame) -> list[Block]:
    groups = dict(iter(by(proven[proven.seconds > 0], "objective")))
    if not groups:
        return []
    figure, axes = panels(groups, "median time of a solve", "mean value / optimum", sharex=True)
    solver_pens = pens(proven.solver)
    for axis, rows in zip(axes, groups.values()):
        for solver, own in by(rows, "solver"):
            axis.plot(
                own.seconds.median(), own.ratio.mean(), ls="", ms=5, label=solver, **solver_pens[solver]
            )
        logarithmic(axis, seconds)
        axis.margins(0.1)
        axis.set_ylim(top=1 + 0.1 * (1 - (low := min(axis.get_ylim()[0], 0.998))), bottom=low)
    legend(figure)
    caption = "Quality against time, on the problems with a proven optimum that each solver ran on."
    return [Picture("time", figure, caption + budget_note(proven) + panel_note(len(groups)))]


def trend_section(frame: pd.DataFrame) -> Section:
    proven = frame[frame.ratio.notna()]
    blocks = [*_against_budget(proven), *_against_exponent(proven), *_against_time(proven)]
    return Section("Budget, exponent and time", blocks)
