"""Nemhauser-Wolsey cuts: an integer program for any submodular function."""

from collections.abc import Callable, Iterable

import numpy as np

from optsum.forms.model import REAL, Model, check_deadline

# The value variable spans this range, far above the back ends' feasibility tolerances.
_SPAN = 1e4


def add_submodular_cuts(model: Model, function: Callable[[Iterable[int]], float], weight: float) -> None:
    """Cap the value by f(S) + sum of gains outside S - least possible losses inside S."""
    usable = np.flatnonzero(model.upper[: model.n]).tolist()
    everything = set(usable)

    def value(members: set[int]) -> float:
        check_deadline(model.deadline)
        return function(members)

    def gains(members: set[int]) -> tuple[float, np.ndarray]:
        base, slopes = value(members), np.zeros(model.n)
        slopes[usable] = [0.0 if item in members else value(members | {item}) - base for item in usable]
        return base, slopes

    full, losses = value(everything), np.zeros(model.n)
    rounding = 1e-15 * abs(full)  # of a difference of two such values
    losses[usable] = [full - value(everything - {item}) - rounding for item in usable]
    empty, singles = gains(set())
    lowest = empty + np.minimum(losses, 0).sum()
    step = (empty + np.maximum(singles, 0).sum() - lowest) / _SPAN or 1.0
    level = model.variables([weight * step], REAL, _SPAN)
    model.constant += weight * lowest

    def cut(selected: list[int]) -> None:
        base, slopes = gains(set(selected))
        slopes[selected] = losses[selected]
        model.rows(
            (base - losses[selected].sum() - lowest) / step,
            (0, level, 1.0),
            (0, usable, -slopes[usable] / step),
        )

    def refine(selected: list[int]) -> None:
        selected = [item for item in selected if item in everything]
        # The neighbours' cuts cost little and save many rounds.
        cut(selected)
        for dropped in selected:
            cut([j for j in selected if j != dropped])

    cut([])
    model.refiners.append(refine)
