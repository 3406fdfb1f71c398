"""Dense linear algebra whose errors all fall on the safe side: each result is above the true matrix."""

import math
from typing import NamedTuple

import numpy as np

from optsum.jit.kernel import Floats, Ints, inlined, jitable, leaf

EPSILON = 2.0**-52
_STRETCH = 1e-10  # of computed vectors, to cover the part of their errors that lies along them


class Gram(NamedTuple):
    """The matrix ridge I + K. Either of K and the vectors whose inner products it holds may be empty."""

    matrix: Floats
    vectors: Floats
    ridge: float


@inlined
def dot(first: Floats, second: Floats) -> float:
    """Over the length of `first`."""
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@jitable
def whitener(matrix: Floats) -> Floats:
    """A lower triangular W with W matrix W' near I, or zeros if the matrix seems not to be definite."""
    size = len(matrix)
    lower, inverse = np.empty((size, size)), np.zeros((size, size))
    for row in range(size):
        own, result = lower[row], inverse[row]
        for column in range(row):
            share = (matrix[row, column] - dot(own[:column], lower[column])) * inverse[column, column]
            own[column], earlier = share, inverse[column]
            for place in range(column + 1):
                result[place] -= share * earlier[place]
        pivot = matrix[row, row] - dot(own[:row], own)
        if not 0 < pivot < np.inf:
            return np.zeros((size, size))
        result[row], scale = 1.0, 1 / math.sqrt(pivot)
        for place in range(row + 1):
            result[place] *= scale
    return inverse


@leaf
def whitened_log_det(inverse: Floats) -> float:
    """Minus twice the log-determinant of a whitener, rounded up."""
    total = 0.0
    for row in range(len(inverse)):
        term = -2 * math.log(inverse[row, row])
        total += term + len(inverse) * EPSILON * abs(term)
    return total


@jitable
def scaled_rows(matrix: Floats, rows: Ints, squares: Floats) -> Floats:
    """The given rows, each times the root of its entry in `squares`."""
    result = np.empty((len(rows), matrix.shape[1]))
    for place in range(len(rows)):
        source, target, scale = matrix[rows[place]], result[place], math.sqrt(squares[place])
        for column in range(len(target)):
            target[column] = scale * source[column]
    return result


@jitable
def _rows(matrix: Floats, rows: Ints) -> Floats:
    return scaled_rows(matrix, rows, np.ones(len(rows)))


@jitable
def _block(gram: Gram, rows: Ints, columns: Ints) -> Floats:
    if not len(gram.matrix):
        block = _rows(gram.vectors, rows) @ _rows(gram.vectors, columns).T
    else:
        block = np.empty((len(rows), len(columns)))
        for row in range(len(rows)):
            for column in range(len(columns)):
                block[row, column] = gram.matrix[rows[row], columns[column]]
    for place in range(min(len(rows), len(columns))):  # the lists are the same, or share no item
        if rows[place] == columns[place]:
            block[place, place] += gram.ridge
    return block


@leaf
def _length(gram: Gram, item: int) -> float:
    square = gram.matrix[item, item] if len(gram.matrix) else dot(gram.vectors[item], gram.vectors[item])
    return math.sqrt(gram.ridge + square)


@jitable
def _regression(gram: Gram, chosen: Ints, free: Ints) -> tuple[Floats, Floats]:
    """Each free item's coefficients on the chosen ones, which need not be right, and its terms' length."""
    inverse = whitener(_block(gram, chosen, chosen))
    coefficients = _block(gram, free, chosen) @ inverse.T @ inverse
    lengths, chosen_lengths = np.empty(len(free)), np.empty(len(chosen))
    for place in range(len(chosen)):
        chosen_lengths[place] = _length(gram, chosen[place])
    for row in range(len(free)):
        lengths[row] = _length(gram, free[row])
        for place in range(len(chosen)):
            lengths[row] += abs(coefficients[row, place]) * chosen_lengths[place]
    return coefficients, lengths


@jitable
def residual_matrix(gram: Gram, chosen: Ints, free: Ints) -> Floats:
    """The free items' Schur complement, whose minors are the factors by which they raise the determinant."""
    coefficients, lengths = _regression(gram, chosen, free)
    fitted = coefficients @ _block(gram, free, chosen).T
    twice_fitted = coefficients @ _block(gram, chosen, chosen) @ coefficients.T
    residual = _block(gram, free, free)
    rounding = len(free) * (2 * len(chosen) + gram.vectors.shape[1] + 4) * EPSILON
    for row in range(len(free)):
        for column in range(row + 1):
            residual[row, column] += twice_fitted[row, column] - fitted[row, column] - fitted[column, row]
            residual[column, row] = residual[row, column]
        residual[row, row] += rounding * lengths[row] ** 2 + 1e-300
    return residual


@jitable
def residual_vectors(gram: Gram, chosen: Ints, free: Ints) -> tuple[Floats, float]:
    """F and t, such that t I + F F' is above the Schur complement; it is never formed."""
    coefficients, lengths = _regression(gram, chosen, free)
    fitted, width = coefficients @ _rows(gram.vectors, chosen), gram.vectors.shape[1]
    factor = np.empty((len(free), width + len(chosen)))
    for row in range(len(free)):
        for axis in range(width):
            factor[row, axis] = (1 + _STRETCH) * (gram.vectors[free[row], axis] - fitted[row, axis])
        for place in range(len(chosen)):
            factor[row, width + place] = (1 + _STRETCH) * math.sqrt(gram.ridge) * coefficients[row, place]
    return factor, gram.ridge + ((len(chosen) + 2) * EPSILON) ** 2 * dot(lengths, lengths) / _STRETCH + 1e-300


@leaf
def distance(matrix: Floats, diagonal: Floats) -> float:
    """From a diagonal matrix, in the Frobenius norm: no eigenvalue differs by more. This changes `matrix`."""
    squares = 0.0
    for row in range(len(matrix)):
        matrix[row, row] -= diagonal[row]
        squares += dot(matrix[row], matrix[row])
    return math.sqrt(squares)


@jitable
def shifted_factor(matrix: Floats) -> tuple[Floats, float]:
    """F and the largest t > 0, such that t I + F F' is above the matrix, whatever the eigensolver returns."""
    size = len(matrix)
    values, axes = np.linalg.eigh(matrix)
    least, factor, trace = max(values[0], 0.0), np.empty((size, size)), 0.0
    for column in range(size):
        scale = math.sqrt(max(values[column] - least, 0.0))
        trace += least + scale * scale
        for row in range(size):
            factor[row, column] = scale * axes[row, column]
    missed = factor @ factor.T
    for row in range(size):
        for column in range(size):
            missed[row, column] -= matrix[row, column]
    return factor, least + distance(missed, np.full(size, -least)) + 4 * (size + 2) * EPSILON * trace


@jitable
def inverted(matrix: Floats) -> tuple[Floats, float]:
    """P and c, such that each minor's log-determinant is at most c plus that of the other items in P."""
    size, inverse, terms = len(matrix), whitener(matrix), 0.0
    for row in range(size):
        length = 0.0
        for column in range(row + 1):
            length += abs(inverse[row, column]) * math.sqrt(matrix[column, column])
        terms += length * length
    error = distance(inverse @ matrix @ inverse.T, np.ones(size)) + 2 * (size + 2) * EPSILON * terms
    return inverse.T @ inverse, whitened_log_det(inverse) + size * error if inverse[0, 0] else np.inf
