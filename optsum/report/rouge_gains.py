"""Does the optimum of an objective score better ROUGE than the approximate answer?"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from scipy.special import stdtrit

from optsum.report.blocks import Block, Picture, Section, clipped, counted, table
from optsum.report.results import ROUGE, budget_note, by
from optsum.report.style import GREY, INK, WIDTH, label, legend, panel_note, panels, pen

_FEWEST_INSTANCES, _MOST_LINES = 5, 30
_JUDGED = ("ROUGE-1 recall", "ROUGE-2 recall")


class Gain(NamedTuple):
    """From a solver to the optimum, in ROUGE points. `margin` is half the 95% interval, or NaN."""

    before: float
    change: float
    margin: float


def paired_with_optima(frame: pd.DataFrame) -> pd.DataFrame:
    """The approximate runs whose problem has a proven optimum, with that summary's scores beside theirs."""
    scored = frame[frame.solved].dropna(subset=[*ROUGE])
    optima = scored[scored.status == "optimal"].drop_duplicates("problem").set_index("problem")[[*ROUGE]]
    return scored[~scored.exact].join(optima.add_suffix(" at best"), on="problem", how="inner")


def gain(paired: pd.DataFrame, measure: str) -> Gain:
    """An instance's budgets are not independent, so they count as one observation."""
    means = 100 * by(paired, "instance")[[measure, f"{measure} at best"]].mean()
    changes = means[f"{measure} at best"] - means[measure]
    factor = stdtrit(len(means) - 1, 0.975) if len(means) >= _FEWEST_INSTANCES else math.nan
    return Gain(means[measure].mean(), changes.mean(), factor * changes.sem())


def _sees_references(objective: str) -> bool:
    return "rouge" in objective.lower()


def _outcome(groups: list[pd.DataFrame], measure: str) -> str:
    gains = [gain(rows, measure) for rows in groups]
    raised = sum(own.change > own.margin for own in gains)
    lowered = sum(own.change < -own.margin for own in gains)
    if not raised and not lowered:
        return f"made no clear difference to {measure}"
    text = f"clearly raised {measure} for {raised or 'none'}"
    return f"{text} but lowered it for {lowered}" if lowered else text


def _upsets(others: pd.DataFrame) -> Iterator[str]:
    """For each measure, the objectives on which greedy at another exponent scored above the optimum."""
    for measure in _JUDGED:
        gains = {key: gain(rows, measure) for key, rows in by(others, "objective", "r")}
        if wins := {key: own for key, own in gains.items() if own.change < 0}:
            (objective, r), most = min(wins.items(), key=lambda win: win[1].change)
            ahead = {name for name, _ in wins}
            clearly = {name for (name, _), own in wins.items() if -own.change > own.margin}
            yield (
                f"on {measure} for {len(ahead)} (clearly for {len(clearly) or 'none'}), "
                f"by up to {-most.change:.1f} points ({clipped(objective, 60)}, r = {r:g})"
            )


def rouge_verdict(paired: pd.DataFrame, leader: str | None) -> str:
    """About the objectives that could be used on new text."""
    judged = {
        name: rows
        for name, rows in by(paired[paired.solver == leader], "objective")
        if rows.instance.nunique() >= _FEWEST_INSTANCES and not _sees_references(name)
    }
    if not judged:
        return ""
    own = pd.concat(judged.values())
    first, second = (_outcome([*judged.values()], measure) for measure in _JUDGED)
    among, r = counted(len(judged), "reference-free objective"), own.r.iloc[0]
    name = leader if math.isnan(r) else f"greedy at r = {r:g}"
    text = f"Across {among}, replacing {name} by the optimum {first}, and {second}."
    others = paired[paired.objective.isin([*judged]) & paired.r.notna() & (paired.r != r)]
    if upsets := ", and ".join(_upsets(others)):
        text += f" But greedy at another r scored above the optimum {upsets}."
    elif len(others):
        text += " At no other r that ran did greedy score above the optimum on either."
    elif not math.isnan(r):
        text += " No other r ran, and greedy at another can score above the optimum."
    return text + budget_note(own)


def _by_objective(own: pd.DataFrame) -> Figure:
    groups = list(by(own, "objective"))[:_MOST_LINES]
    figure = Figure((WIDTH, 0.95 + 0.2 * len(groups)), layout="constrained")
    axes = figure.subplots(1, len(ROUGE), sharey=True, sharex=True)
    for axis, measure in zip(axes, ROUGE):
        axis.axvline(0, color=GREY, lw=0.7)
        for y, (name, rows) in enumerate(groups):
            _, change, margin = gain(rows, measure)
            colour = GREY if _sees_references(name) else INK
            axis.plot([change - margin, change + margin], [y, y], color=colour, lw=1)
            axis.plot(change, y, "o", color=colour, mfc=colour if abs(change) > margin else "white")
        axis.set_title(measure)
        axis.grid(axis="x")
        axis.spines["left"].set_visible(False)
        axis.tick_params(axis="y", length=0)
    axes[0].set_yticks(range(len(groups)), [label(name) for name, _ in groups])
    axes[0].set_ylim(len(groups) - 0.4, -0.6)
    figure.supxlabel("change in ROUGE points when the optimum is taken")
    return figure


def _against_exponent(paired: pd.DataFrame) -> list[Block]:
    curves = {}
    for objective, rows in by(paired[paired.r.notna()], "objective"):
        exponents = rows.r.nunique()
        complete = rows[by(rows, "problem").r.transform("nunique") == exponents]
        if exponents > 1 and len(complete):
            curves[objective] = complete
    if not curves:
        return ["ROUGE against r needs greedy at several exponents, such as --solver greedy:r=0."]
    figure, axes = panels(curves, "r", "ROUGE points above the optimum's")
    for axis, rows in zip(axes, curves.values()):
        axis.axhline(0, color=GREY, lw=0.8, ls="--", label="the optimum")
        for index, measure in enumerate(ROUGE):
            points = pd.DataFrame({r: gain(own, measure) for r, own in by(rows, "r")}, Gain._fields).T
            low, high = -points.change - points.margin, -points.change + points.margin
            axis.fill_between(points.index, low, high, color=pen(index)["color"], alpha=0.12, lw=0)
            axis.plot(-points.change, label=measure, ms=3, **pen(index))
    legend(figure)
    caption = (
        "Greedy's ROUGE minus the optimum's, against r, with 95% t intervals. Above the dashed line greedy "
        "makes the better summary, although its objective value is no higher."
    )
    return [Picture("rouge-by-r", figure, caption + budget_note(paired) + panel_note(len(curves)))]


def _cell(own: Gain) -> str:
    margin = "" if math.isnan(own.margin) else f" ± {own.margin:.2f}"
    return f"{own.before:.1f} ({own.change:+.2f}{margin})".replace("-", "−")


def rouge_section(paired: pd.DataFrame, leader: str | None) -> Section:
    """The change from `leader` to the optimum, and the same for greedy at each exponent."""
    title, own = "Does optimizing better give better ROUGE?", paired[paired.solver == leader]
    if own.empty:
        return Section(title, ["This needs references, an approximate solver and a proven optimum."])
    caption = (
        f"The optimum's ROUGE minus that of {leader}, paired by instance, with 95% t intervals from "
        f"{_FEWEST_INSTANCES} instances up. A filled dot's interval excludes 0; the intervals are not "
        "adjusted for their number. A ROUGE objective (grey) sees the references. Where optima tie, the one "
        f"that the exact solver returned is scored.{budget_note(own)}"
    )
    rows = (
        [objective, f"{budget:g} {unit}", f"{runs.instance.nunique():,}"]
        + [_cell(gain(runs, measure)) for measure in ROUGE]
        for (objective, unit, budget), runs in by(own, "objective", "unit", "budget")
    )
    numbers = table(
        f"The mean score of {leader} at each budget, and in brackets its change at the optimum.",
        ("Objective", "Budget", "Instances", *ROUGE),
        rows,
    )
    return Section(
        title, [Picture("rouge", _by_objective(own), caption), *_against_exponent(paired), *numbers]
    )
