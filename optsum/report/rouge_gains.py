"""Does the optimum of an objective score better ROUGE than the approximate answer?"""

import math
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from scipy.special import stdtrit

from optsum.report.blocks import Picture, Section, counted, table
from optsum.report.results import ROUGE, by
from optsum.report.style import GREY, INK, WIDTH, label

_FEWEST_INSTANCES, _MOST_LINES = 5, 30


class Gain(NamedTuple):
    """In ROUGE points; `margin` is half the width of the 95% interval, or NaN on too few instances."""

    before: float
    change: float
    margin: float


Gains = dict[str, tuple[int, dict[str, Gain]]]


def rouge_gains(frame: pd.DataFrame, leader: str | None) -> Gains:
    """By objective: the number of instances, and each measure's change from `leader` to the optimum."""
    measures = list(ROUGE)
    scored = frame[frame.solved].dropna(subset=measures)
    optima = scored[scored.status == "optimal"].drop_duplicates("problem").set_index("problem")[measures]
    paired = scored[scored.solver == leader].join(optima.add_suffix(" at best"), on="problem", how="inner")
    gains = {}
    for objective, rows in by(paired, "objective"):
        # An instance's budgets are not independent, so they count as one observation.
        means = 100 * by(rows, "instance")[[*measures, *(f"{name} at best" for name in measures)]].mean()
        count = len(means)
        factor = stdtrit(count - 1, 0.975) if count >= _FEWEST_INSTANCES else math.nan
        changes = {name: means[f"{name} at best"] - means[name] for name in measures}
        gains[objective] = (
            count,
            {n: Gain(means[n].mean(), c.mean(), factor * c.sem()) for n, c in changes.items()},
        )
    return gains


def sees_references(objective: str) -> bool:
    return "rouge" in objective.lower()


def _outcome(measure: str, judged: list[dict[str, Gain]]) -> str:
    gains = [own[measure] for own in judged]
    better, worse = (sum(sign * gain.change > gain.margin for gain in gains) for sign in (1, -1))
    if not better and not worse:
        return f"made no clear difference to {measure}"
    return f"clearly raised {measure} for {better or 'none'}" + (
        f" but lowered it for {worse}" if worse else ""
    )


def rouge_verdict(gains: Gains, leader: str | None) -> str:
    """About the objectives that could be used on new text."""
    judged = [
        own
        for name, (count, own) in gains.items()
        if count >= _FEWEST_INSTANCES and not sees_references(name)
    ]
    if not judged:
        return ""
    first, second = (_outcome(f"ROUGE-{n} recall", judged) for n in (1, 2))
    among = counted(len(judged), "reference-free objective")
    return f"Across {among}, replacing {leader} by the optimum {first}, and {second}."


def _figure(gains: Gains) -> Figure:
    names = list(gains)[:_MOST_LINES]
    figure = Figure((WIDTH, 0.95 + 0.2 * len(names)), layout="constrained")
    axes = figure.subplots(1, len(ROUGE), sharey=True, sharex=True)
    for axis, measure in zip(axes, ROUGE):
        axis.axvline(0, color=GREY, lw=0.7)
        for y, name in enumerate(names):
            gain, colour = gains[name][1][measure], GREY if sees_references(name) else INK
            axis.plot([gain.change - gain.margin, gain.change + gain.margin], [y, y], color=colour, lw=1)
            axis.plot(
                gain.change, y, "o", color=colour, mfc=colour if abs(gain.change) > gain.margin else "white"
            )
        axis.set_title(measure)
        axis.grid(axis="x")
        axis.spines["left"].set_visible(False)
        axis.tick_params(axis="y", length=0)
    axes[0].set_yticks(range(len(names)), map(label, names))
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    figure.supxlabel("change in ROUGE points when the optimum is taken")
    return figure


def _cell(gain: Gain) -> str:
    margin = "" if math.isnan(gain.margin) else f" ± {gain.margin:.2f}"
    return f"{gain.before:.1f} ({gain.change:+.2f}{margin})".replace("-", "−")


def rouge_section(gains: Gains, leader: str | None) -> Section:
    title = "Does optimizing better give better ROUGE?"
    if not gains:
        return Section(title, ["This needs references, an approximate solver and a proven optimum."])
    caption = (
        f"The optimum's ROUGE minus that of {leader}, paired by instance, with 95% t intervals from "
        f"{_FEWEST_INSTANCES} instances up. A filled dot's interval excludes 0; the intervals are not "
        "adjusted for their number. A ROUGE objective (grey) sees the references. Where optima tie, the one "
        "that the exact solver returned is scored."
    )
    rows = ([name, f"{count:,}", *map(_cell, own.values())] for name, (count, own) in gains.items())
    numbers = table(
        f"The mean score of {leader}, and in brackets its change at the optimum.",
        ("Objective", "Instances", *ROUGE),
        rows,
        1,
    )
    return Section(title, [Picture("rouge", _figure(gains), caption), *numbers])
