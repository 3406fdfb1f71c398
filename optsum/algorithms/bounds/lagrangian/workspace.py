"""All the arrays in which a node's Lagrangian bound is worked out."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.fixing import Candidates, new_candidates, reset_candidates
from optsum.algorithms.bounds.lagrangian.layout import (
    Columns,
    Lines,
    Rows,
    Survey,
    lay_columns,
    lay_rows,
    new_columns,
    new_rows,
    new_survey,
    take_survey,
)
from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Space
from optsum.forms.separable import SparseKernel
from optsum.jit.kernel import Floats, jitable, leaf


class Dual(NamedTuple):
    """The state of the descent on the multipliers."""

    profits: Floats  # of each row, at the current multipliers
    usage: Floats  # how much the knapsacks have used each row, recent ones counting more
    gradient: Floats
    direction: Floats
    centre: Floats  # the best multipliers so far


class Relaxation(NamedTuple):
    """One node, as laid out."""

    candidates: Candidates
    rows: Rows
    columns: Columns
    dual: Dual


@jitable
def new_relaxation(f: SparseKernel, space: Space) -> tuple[Relaxation, Survey]:
    n, width = len(space.costs), len(f.shapes) + len(space.limits)
    dual = Dual(
        profits=np.empty(n),
        usage=np.empty(n),
        gradient=np.empty(width),
        direction=np.empty(width),
        centre=np.empty(width),
    )
    rows = new_rows(n, len(f.columns) + len(space.rows))
    return Relaxation(new_candidates(n), rows, new_columns(width), dual), new_survey(width)


@leaf
def lay_out(
    f: SparseKernel,
    space: Space,
    node: Partial,
    survey: Survey,
    lines: Lines,
    scale: float,
    relaxed: Relaxation,
) -> float:
    """Lay out a node with all its rows live, and return the constant part of its bound.

    `scale` is about what an item is worth, and sets the steps of the side constraints' multipliers.
    """
    take_survey(f, node, survey)
    constant = lay_columns(f, space, node, survey, lines, scale, relaxed.columns)
    count = lay_rows(f, space, node, survey, relaxed.columns, relaxed.rows, relaxed.candidates)
    reset_candidates(relaxed.candidates, count)
    return constant
