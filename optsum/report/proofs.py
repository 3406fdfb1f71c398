"""What certainty costs: the exact methods' times, and the bounds that approximate solvers give for free."""

from typing import Any

import numpy as np
import pandas as pd

from optsum.report.blocks import Block, Picture, Section, fraction, seconds, table
from optsum.report.results import budget_note, by
from optsum.report.style import GREY, legend, logarithmic, panel_note, panels, pens, thinned

_STEPS = 120


def _distribution(axis: Any, values: pd.Series, start: float, end: float, **pen: Any) -> None:
    """The share of `values` up to each x; an infinite value is never reached."""
    xs = np.r_[start, thinned(values[np.isfinite(values)], _STEPS), end]
    axis.step(xs, np.searchsorted(np.sort(values), xs, side="right") / len(values), where="post", **pen)


def slowdowns(rows: pd.DataFrame) -> pd.DataFrame:
    """Problems by solvers: time to a proof over the fastest such time, on the problems that all attempted."""
    times = rows.seconds.clip(lower=1e-6).where(rows.status == "optimal", np.inf)
    times = by(rows.assign(time=times), "problem", "solver").time.min().unstack().dropna()
    return times.div(times.min(axis=1), axis=0).fillna(np.inf)


def _profiles(attempts: pd.DataFrame) -> list[Block]:
    found = ((objective, slowdowns(rows)) for objective, rows in by(attempts, "objective"))
    profiles = {name: factors for name, factors in found if len(factors) and len(factors.columns) > 1}
    if not profiles:
        return ["Performance profiles need two exact solvers, such as --solver exact --solver scip."]
    titles = (f"{name} ({len(factors):,})" for name, factors in profiles.items())
    figure, axes = panels(
        titles, "within this factor of the fastest", "share of problems proven", sharey=True
    )
    solver_pens = pens(attempts.solver)
    for axis, factors in zip(axes, profiles.values()):
        end = max(10, 2 * factors.values[np.isfinite(factors.values)].max(initial=1))
        for solver in factors:
            _distribution(axis, factors[solver], 1, end, label=solver, markevery=[-1], **solver_pens[solver])
        logarithmic(axis, "{x:,.0f}×")
        axis.set_ylim(-0.04, 1.04)
    legend(figure)
    caption = (
        "Performance profiles, on the problems (counted in brackets) that all of a panel's solvers "
        "attempted. A curve that ends below 1 left problems unproven."
    )
    return [Picture("profiles", figure, caption + budget_note(attempts) + panel_note(len(profiles)))]


def exact_section(frame: pd.DataFrame) -> Section:
    attempts = frame[frame.exact & (frame.status != "skipped")]
    if attempts.empty:
        return Section("Exact methods", ["No exact solver ran; add --solver exact to prove optima."])
    rows = (
        [*names, f"{len(own):,}", f"{(own.status == 'optimal').sum():,}"]
        + [seconds(own.seconds.quantile(share)) for share in (0.5, 0.9, 1)]
        for names, own in by(attempts, "objective", "solver")
    )
    header = ("Objective", "Solver", "Runs", "Proven", "Median", "90th percentile", "Longest")
    caption = "Time of the exact solvers, with the runs that stopped at the limit." + budget_note(attempts)
    return Section("Exact methods", [*_profiles(attempts), *table(caption, header, rows)])


def self_bounded(frame: pd.DataFrame) -> pd.DataFrame:
    """Approximate runs with a proven ratio and a bound of their own, and what that bound certifies."""
    rows = frame[~frame.exact & frame.ratio.notna() & (frame.upper_bound > 0)]
    return rows.assign(certified=rows.value / rows.upper_bound, tightness=rows.optimum / rows.upper_bound)


def bound_section(frame: pd.DataFrame, leader: str | None) -> Section:
    section, bounded = Section("Data-dependent bounds"), self_bounded(frame)
    if bounded.empty:
        return Section(
            section.title, ["No approximate solver gave a bound on a problem with a proven ratio."]
        )
    if groups := dict(iter(by(bounded[bounded.solver == leader], "objective"))):
        figure, axes = panels(
            groups, "share of the optimum", "share of runs at or below", sharex=True, sharey=True
        )
        colour = pens(frame.solver)[str(leader)]["color"]
        for axis, rows in zip(axes, groups.values()):
            if rows.guarantee.notna().any():
                axis.axvline(rows.guarantee.min(), color=GREY, lw=0.8, ls=":", label="weakest guarantee")
            start = 0.98 * rows.certified.min()
            _distribution(
                axis, rows.certified, start, 1, color=colour, ls="--", label="certified by its own bound"
            )
            _distribution(axis, rows.ratio, start, 1, color=colour, label="true ratio")
        legend(figure)
        caption = (
            f"What {leader} can certify alone, value / its own upper bound, beside its true ratio. "
            "The space between the curves is the slack of the bound." + budget_note(bounded)
        )
        section.blocks.append(Picture("bounds", figure, caption + panel_note(len(groups))))
    cells = (
        [*names, f"{len(own):,}"]
        + [fraction(x) for column in (own.tightness, own.certified) for x in (column.mean(), column.min())]
        for names, own in by(bounded, "objective", "solver")
    )
    header = ("Objective", "Solver", "Runs", "Tightness", "Least", "Certified", "Least")
    caption = "Mean and least tightness (optimum / bound) and certified ratio (value / bound)."
    section.blocks += table(caption + budget_note(bounded), header, cells)
    return section
