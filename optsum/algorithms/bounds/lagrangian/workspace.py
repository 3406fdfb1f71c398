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
    take_survey,
)
from optsum.algorithms.partial import Partial
from optsum.algorithms.problem import Space
from optsum.forms.separable import SparseKernel
from optsum.jit.kernel import Floats, jitable, leaf


class Relaxation(NamedTuple):
    """One node, as laid out."""

    candidates: Candidates
    rows: Rows
    columns: Columns
    profits: Floats  # of each row, at the current multipliers
    usage: Floats  # how much the relaxation uses each row


class Descent(NamedTuple):
    """What came of seeking better multipliers."""

    bound: float  # the least that was found
    work: float
    unfinished: bool  # so that another call is worth more than a branch


@jitable
def new_relaxation(f: SparseKernel, space: Space) -> Relaxation:
    n, width = len(space.costs), len(f.shapes) + len(space.limits)
    rows = new_rows(n, len(f.columns) + len(space.rows))
    return Relaxation(new_candidates(n), rows, new_columns(width), np.empty(n), np.empty(n))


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
