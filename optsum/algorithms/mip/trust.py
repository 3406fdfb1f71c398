"""What a back end's bound is worth, judged by the spread of the program's numbers."""

import math
from typing import NamedTuple

import numpy as np

from optsum.algorithms.mip.scaling import fits_integers, profit_unit
from optsum.forms.model import REAL, WHOLE, Program

_PRECISION = 1e-9  # of the value: what a proof is good for where the numbers are of one scale
_DOUBT = 1e-8  # of the largest number in play: how far a finished back end's bound may be too low
DOUBT_UNFINISHED = 1e-6
_MOST_EXCESS = 100  # of the largest profit over the value
_WIDEST_STEP = 1e5  # from one profit to the next larger
_LARGEST_COUNT = 1e6  # from here on, the integrality tolerance is worth a whole count


class Trust(NamedTuple):
    size: float  # the largest profit of one variable, or what the best set gains
    doubt: float  # what must be added to a finished back end's bound
    tolerance: float  # a bound up to this far above a set's value proves it, with the doubt added

    def bound(self, claimed: float, finished: bool) -> float:
        if self.doubt == math.inf:
            return math.inf
        return claimed + (self.doubt if finished else max(self.doubt, DOUBT_UNFINISHED * self.size))


def _far_apart(profits: np.ndarray, size: float) -> bool:
    """Whether some profits are on a much smaller scale than all above them. Mere rounding is none."""
    ladder = np.sort(np.append(profits[profits > 1e-15 * size], size))
    return bool((ladder[1:] > _WIDEST_STEP * ladder[:-1]).any())


def judge(program: Program, gained: float, value: float, in_integers: bool) -> Trust:
    """`value` is the best set's, and `gained` its distance from the empty set's; 0 if there is none.

    `in_integers` says that the back end computes with integers, which are exact.
    """
    profits = np.abs(program.profits) * np.where(program.kinds == REAL, program.upper, 1.0)
    largest = float(profits.max(initial=0))
    size, unit = max(gained, largest) or 1.0, profit_unit(program)
    if not in_integers and _has_huge_counts(program):
        return Trust(size, doubt=math.inf, tolerance=0.0)
    if not largest or (in_integers and fits_integers(program)):
        return Trust(size, doubt=0.0, tolerance=unit / 2 or _PRECISION * abs(value))
    doubt, stake = _DOUBT * size, min(max(gained, abs(value)), size)
    if unit or size > _MOST_EXCESS * stake or _far_apart(profits, size):
        return Trust(size, doubt, tolerance=unit / 2)
    return Trust(size, doubt=_PRECISION * stake, tolerance=2 * _PRECISION * stake)


def _has_huge_counts(program: Program) -> bool:
    """Rows with whole variables cannot be rounded, so they must be within range as they are."""
    counting = abs(program.matrix) @ (program.kinds == WHOLE) > 0
    entries = np.repeat(counting, np.diff(program.matrix.indptr))
    return bool((np.abs(program.matrix.data[entries]) >= _LARGEST_COUNT).any())
