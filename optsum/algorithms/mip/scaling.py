"""Puts a program into the range of numbers where a back end can be trusted.

Every rounding here can only let more in, or overestimate; the caller rescores each set and cuts it off.
"""

from enum import Enum

import numpy as np
from scipy import sparse

from optsum.algorithms.mip.backends import Arrays
from optsum.algorithms.tolerance import LARGEST_WHOLE
from optsum.forms.model import BINARY, REAL, Program
from optsum.jit.kernel import Flags, Floats, Ints

_VALUE_RANGE = 1e6  # back ends' absolute tolerances, about 1e-6, then fall far below the proof's
_WHOLE_RANGE = 2.0**44
_BUDGET_STEPS = 1e5  # one of them is well above the integrality tolerance of 1e-6
_REAL_RANGE, _REAL_STEPS = 2.0**8, 2.0**18  # of a real variable, and of the grid of a row that caps it
_NEAR = 1e-4  # numbers closer than this share of their row's largest may be taken for equal


class Rounding(Enum):
    """Which of the rows that cap a real variable are put on a grid."""

    ALL = "all"
    NEAR_TIES = "those with numbers that are nearly equal, or nearly 0"
    NONE = "none"


def profit_unit(program: Program) -> float:
    """A number of which every solution's value is a multiple that a double holds exactly, or 0."""
    sizes = np.abs(program.profits[program.profits != 0])
    if not len(sizes) or program.profits[program.kinds == REAL].any():
        return 0.0
    if not (sizes % 1).any() and sizes.max() <= LARGEST_WHOLE:
        return float(np.gcd.reduce(sizes.astype(np.int64)))
    for unit in sizes.min() / np.arange(1, 13):
        multiples = sizes / unit
        if multiples.max() < 1e9 and (np.abs(multiples - multiples.round()) <= 1e-14 * multiples).all():
            return float(unit * np.gcd.reduce(multiples.round().astype(np.int64)))
    return 0.0


def as_arrays(program: Program) -> Arrays:
    matrix = program.matrix
    return Arrays(
        profits=program.profits,
        upper=program.upper,
        integer=program.kinds == BINARY,
        starts=matrix.indptr,
        columns=matrix.indices,
        amounts=matrix.data,
        limits=program.limits,
    )


def _entry_rows(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _any_in_row(matrix: sparse.csr_array, entries: Flags) -> Flags:
    return np.diff(np.append(0, entries.cumsum())[matrix.indptr]) > 0


def _row_sizes(program: Program) -> Floats:
    """The largest number in each row."""
    sizes, starts = np.abs(program.limits), program.matrix.indptr
    filled = np.diff(starts) > 0
    sizes[filled] = np.maximum(
        sizes[filled], np.maximum.reduceat(abs(program.matrix.data), starts[:-1][filled])
    )
    return np.maximum(sizes, 1e-300)


def _with_rows(program: Program, amounts: Floats, limits: Floats) -> Program:
    old = program.matrix
    matrix = sparse.csr_array((amounts, old.indices.copy(), old.indptr.copy()), old.shape)
    matrix.eliminate_zeros()
    return program._replace(matrix=matrix, limits=limits)


def round_binary_rows(program: Program) -> Program:
    """Round down the fractional rows over binaries, such as the budget, to small whole numbers.

    Otherwise a set could exceed a row by less than the tolerance, and CBC then throws away the whole
    branch that it lies in.
    """
    matrix, rows, sizes = program.matrix, _entry_rows(program.matrix), _row_sizes(program)
    binary = ~_any_in_row(matrix, program.kinds[matrix.indices] != BINARY)
    awkward = _any_in_row(matrix, matrix.data % 1 != 0) | (sizes > _BUDGET_STEPS)
    multipliers = np.where(awkward, _BUDGET_STEPS / sizes, 1.0)
    amounts = np.where(binary[rows], np.floor(matrix.data * multipliers[rows]), matrix.data)
    limits = np.where(binary, np.floor(program.limits * multipliers + 1e-9), program.limits)
    return _with_rows(program, amounts, limits)


def _has_near_ties(program: Program, sizes: Floats) -> Flags:
    every = np.arange(len(sizes))
    rows = np.concatenate([_entry_rows(program.matrix), every, every])
    shares = np.abs(np.concatenate([program.matrix.data, program.limits, np.zeros(len(sizes))])) / sizes[rows]
    order = np.lexsort((shares, rows))
    steps = np.diff(shares[order])  # not positive from one row to the next, which starts at 0
    return np.bincount(rows[order][1:], (steps > 1e-12) & (steps < _NEAR), len(sizes)) > 0


def round_real_rows(program: Program, rounding: Rounding) -> Program:
    """Give real variables one range, and round the rows that cap them outwards to a grid.

    A back end takes numbers within its tolerances for equal. On the grid they are equal or well apart.
    """
    real, matrix = program.kinds == REAL, program.matrix
    if rounding is Rounding.NONE or not real.any():
        return program
    rows, capped = _entry_rows(matrix), real[matrix.indices]
    stretch = np.where(real, program.upper, 1.0)
    caps = np.ones(len(program.limits))
    caps[rows[capped]] = (matrix.data * stretch[matrix.indices])[capped]
    shares = _with_rows(program, np.where(capped, 1.0, matrix.data / caps[rows]), program.limits / caps)
    matrix, sizes = shares.matrix, _row_sizes(shares)
    rows, capped = _entry_rows(matrix), real[matrix.indices]
    capping = _any_in_row(matrix, capped)
    rounded = capping if rounding is Rounding.ALL else capping & _has_near_ties(shares, sizes)
    steps = 2.0 ** np.ceil(np.log2(sizes)) / _REAL_STEPS
    # A number that is on the grid but for its last digits stays where it is.
    lower = np.floor(matrix.data / steps[rows] + 1e-9) * steps[rows]
    amounts = np.where(rounded[rows], lower, matrix.data) * np.where(capping, _REAL_RANGE, 1.0)[rows]
    higher = np.ceil(shares.limits / steps - 1e-9) * steps
    limits = np.where(rounded, higher, shares.limits) * np.where(capping, _REAL_RANGE, 1.0)
    return _with_rows(shares, np.where(capped, 1.0, amounts), limits)._replace(
        profits=np.where(real, program.profits * stretch / _REAL_RANGE, program.profits),
        upper=np.where(real, _REAL_RANGE, program.upper),
    )


def scaled(program: Program, size: float) -> tuple[Program, float]:
    """The program with whole profits if it has them, else with values near a million; and the factor."""
    unit = profit_unit(program)
    if unit * _VALUE_RANGE >= size:
        return program._replace(profits=(program.profits / unit).round()), 1 / unit
    return program._replace(profits=program.profits * (_VALUE_RANGE / size)), _VALUE_RANGE / size


def fits_integers(program: Program) -> bool:
    """Whether `all_integer` has nothing to round in the objective."""
    unit = profit_unit(program)
    return unit > 0 and float(np.abs(program.profits) @ program.upper) <= unit * LARGEST_WHOLE


def all_integer(program: Program, size: float) -> tuple[Program, float]:
    """A relaxation in 64-bit integers, and its factor."""
    matrix, real = program.matrix, program.kinds == REAL
    if fits_integers(program):
        factor = 1 / profit_unit(program)
        profits = (program.profits / profit_unit(program)).round()
    else:
        factor = _WHOLE_RANGE / max(size, float(np.abs(program.profits) @ program.upper) / 1024)
        profits = program.profits * factor
    # A real variable is counted in units of the objective, and rounded up.
    stretch = np.where(real, profits, 1.0)
    rows, capped = _entry_rows(matrix), real[matrix.indices]
    fractional = _any_in_row(matrix, matrix.data % 1 != 0)
    multipliers = np.where(fractional, _WHOLE_RANGE / np.maximum(_row_sizes(program), 1e-200), 1.0)
    multipliers[rows[capped]] = stretch[matrix.indices[capped]] / matrix.data[capped]
    amounts = np.where(capped, 1.0, np.floor(matrix.data * multipliers[rows]))
    limits = np.floor(program.limits * multipliers) + _any_in_row(matrix, capped)
    return _with_rows(program, amounts.astype(np.int64), limits.astype(np.int64))._replace(
        profits=np.where(real, 1.0, np.ceil(profits)).astype(np.int64),
        upper=np.ceil(program.upper * stretch).astype(np.int64),
    ), factor


def best_completion(program: Program, values: Floats) -> float:
    """The program's value at a solution known to few digits, with real variables at their caps."""
    real = program.kinds == REAL
    exact = np.where(real, 0.0, values.round())
    caps, terms = program.upper.copy(), program.matrix.tocoo()
    slack, capping = program.limits - program.matrix @ exact, real[terms.col]
    np.minimum.at(caps, terms.col[capping], slack[terms.row[capping]] / terms.data[capping])
    return float(program.profits @ np.where(real, caps, exact))
