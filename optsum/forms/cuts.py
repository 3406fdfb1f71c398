"""Nemhauser-Wolsey cuts: an integer program for any submodular function."""

from collections.abc import Callable, Iterable

import numpy as np

from optsum.forms.model import REAL, Model

# The value variable spans this range, far above the back ends' feasibility tolerances.
_SPAN = 1e4


def add_submodular_cuts(model: Model, value: Callable[[Iterable[int]], float], weight: float) -> None:
    """Cap the value by f(S) + sum of gains outside S - least possible losses inside S."""
    items = np.arange(model.n)
    everything = set(range(model.n))

    def gains(members: set[int]) -> tuple[float, np.ndarray]:
        base = value(members)
        return base, np.array([0.0 if j in members else value(members | {j}) - base for j in range(model.n)])

    losses = value(everything) - np.array([value(everything - {j}) for j in range(model.n)])
    empty, singles = gains(set())
    lowest = empty + np.minimum(losses, 0).sum()
    step = (empty + np.maximum(singles, 0).sum() - lowest) / _SPAN or 1.0
    level = model.variables([weight * step], REAL, _SPAN)
    model.constant += weight * lowest

    def cut(selected: list[int]) -> None:
        base, slopes = gains(set(selected))
        slopes[selected] = losses[selected]
        model.rows(
            (base - losses[selected].sum() - lowest) / step, (0, level, 1.0), (0, items, -slopes / step)
        )

    def refine(selected: list[int]) -> None:
        # The neighbours' cuts cost little and save many rounds.
        cut(selected)
        for dropped in selected:
            cut([j for j in selected if j != dropped])

    cut([])
    model.refiners.append(refine)
