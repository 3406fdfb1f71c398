"""Puts a program into the range of numbers where a back end can be trusted."""

import numpy as np

from optsum.algorithms.mip.backends import Arrays
from optsum.forms.model import BINARY, REAL, Program

_VALUE_RANGE = 1e6  # back ends' absolute tolerances, about 1e-6, then fall far below the proof's
_WHOLE_RANGE = 2.0**44
_GRID = 1e5  # one step of it is well above the integrality tolerance of 1e-6


def profit_unit(program: Program) -> float:
    """A number of which every solution's value is a small multiple, or 0."""
    sizes = np.abs(program.profits[program.profits != 0])
    if not len(sizes) or (program.kinds == REAL).any():
        return 0.0
    for unit in (1.0, *(sizes.min() / np.arange(1, 13))):
        multiples = sizes / unit
        if multiples.max() < 1e13 and (np.abs(multiples - multiples.round()) <= 1e-14 * multiples).all():
            return float(unit * np.gcd.reduce(multiples.round().astype(np.int64)))
    return 0.0


def as_arrays(program: Program, profits: np.ndarray) -> Arrays:
    matrix = program.matrix
    integer = program.kinds == BINARY
    return Arrays(profits, program.upper, integer, matrix.indptr, matrix.indices, matrix.data, program.limits)


def _coarsened(program: Program) -> Program:
    """Round down the fractional rows over binaries, such as the budget, to whole numbers.

    That only lets more sets in, which the caller cuts off. Otherwise a set could exceed a row by
    less than the tolerance, and CBC then throws away the whole branch that it lies in.
    """
    matrix = program.matrix.copy()
    rows, largest = _rows_and_sizes(matrix.indptr, matrix.data, program.limits)
    mixed = np.bincount(rows, program.kinds[matrix.indices] != BINARY, len(largest)) > 0
    fractional = np.bincount(rows, matrix.data % 1, len(largest)) > 0
    multipliers = np.where(fractional | (largest > _GRID), _GRID / np.maximum(largest, 1e-300), 1.0)
    matrix.data = np.where(mixed[rows], matrix.data, np.floor(matrix.data * multipliers[rows]))
    limits = np.where(mixed, program.limits, np.floor(program.limits * multipliers))
    return program._replace(matrix=matrix, limits=limits)


def _rows_and_sizes(
    starts: np.ndarray, amounts: np.ndarray, limits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each entry, and the largest number in each row."""
    rows, largest = np.repeat(np.arange(len(limits)), np.diff(starts)), np.abs(limits)
    np.maximum.at(largest, rows, np.abs(amounts))
    return rows, largest


def scaled(program: Program, size: float) -> tuple[Arrays, float]:
    """The program with whole profits if it has them, else with values near a million; and the factor."""
    unit, program = profit_unit(program), _coarsened(program)
    if unit * _VALUE_RANGE >= size:
        return as_arrays(program, (program.profits / unit).round()), 1 / unit
    return as_arrays(program, program.profits * (_VALUE_RANGE / size)), _VALUE_RANGE / size


def whole(program: Program, size: float) -> tuple[Arrays, float]:
    """An all-integer relaxation, and its factor. Everything is rounded so that it can only overestimate."""
    arrays, factor = scaled(program, size)
    real = program.kinds == REAL
    if real.any() or (arrays.profits % 1).any():
        factor = _WHOLE_RANGE / max(size, float(np.abs(program.profits) @ program.upper) / 1024)
        arrays = arrays._replace(profits=program.profits * factor)
    # A real variable is counted in units of the objective, and rounded up.
    stretch = np.where(real, arrays.profits, 1.0)
    rows, largest = _rows_and_sizes(arrays.starts, arrays.amounts, arrays.limits)
    capped = real[arrays.columns]
    fractional = np.bincount(rows, arrays.amounts % 1, len(largest)) > 0
    multipliers = np.where(fractional, _WHOLE_RANGE / np.maximum(largest, 1e-200), 1.0)
    multipliers[rows[capped]] = stretch[arrays.columns[capped]] / arrays.amounts[capped]
    amounts = np.where(capped, 1.0, np.floor(arrays.amounts * multipliers[rows]))
    limits = np.floor(arrays.limits * multipliers) + np.bincount(rows, capped, len(largest))
    profits, upper = np.where(real, 1.0, np.ceil(arrays.profits)), np.ceil(arrays.upper * stretch)
    integers = {"profits": profits, "upper": upper, "amounts": amounts, "limits": limits}
    return arrays._replace(**{name: part.astype(np.int64) for name, part in integers.items()}), factor


def best_completion(program: Program, chosen: np.ndarray, values: np.ndarray) -> float:
    """The program's value at a solution known to few digits, with real variables at their caps."""
    real = program.kinds == REAL
    exact = np.where(real, 0.0, values.round())
    exact[: len(chosen)] = chosen
    caps, terms = program.upper.copy(), program.matrix.tocoo()
    slack, capping = program.limits - program.matrix @ exact, real[terms.col]
    np.minimum.at(caps, terms.col[capping], slack[terms.row[capping]] / terms.data[capping])
    return float(program.profits @ np.where(real, caps, exact))
