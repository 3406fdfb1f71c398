"""The linx bound with two scales for each item, which is at its best where about half are chosen.

Each item stands for two vectors: its column of the matrix if it is chosen, and a unit vector if not.
`scales` has a row for each of the two, with the logarithms of their weights.
"""

import math

import numpy as np

from optsum.algorithms.bounds.concave.determinants.matrices import (
    EPSILON,
    dot,
    scaled_rows,
    whitened_log_det,
    whitener,
)
from optsum.algorithms.bounds.concave.part import Tangent
from optsum.jit.kernel import Floats, Ints, jitable

_SLIGHT = 1e-3  # a vector with a smaller share hardly moves the others
_DAMPING = 0.02
_LARGEST_SCALE = 600.0  # its exponential is still a double


@jitable
def linx_plane(
    matrix: Floats, scales: Floats, items: Ints, images: Floats, x: Floats, slopes: Floats
) -> Tangent:
    """Above the log-determinants of all minors. The rows of `images` receive the whitened vectors."""
    size, weights, value = len(x), np.empty(len(x)), 0.0
    for row in range(size):
        weights[row] = x[row] * math.exp(scales[0, items[row]])
        value -= x[row] * scales[0, items[row]] + (1 - x[row]) * scales[1, items[row]]
    columns = scaled_rows(matrix, np.arange(size), weights)
    total = columns.T @ columns
    for row in range(size):
        total[row, row] += (1 - x[row]) * math.exp(scales[1, items[row]])
    inverse, work = whitener(total), size**2 * (20 + size / 3)
    if not inverse[0, 0]:
        return Tangent(-np.inf, np.inf, work)
    np.dot(matrix, inverse.T, images[:size])
    reaches = np.empty(size)
    for row in range(size):
        for column in range(size):
            images[size + row, column] = inverse[column, row]
        reaches[row] = math.sqrt(dot(images[size + row], images[size + row]))
    log_det, rounding = whitened_log_det(inverse), 4 * (size + 2) * EPSILON
    intercept = log_det - size
    for row in range(size):
        terms, scale_in, scale_out = 0.0, scales[0, items[row]], scales[1, items[row]]
        for column in range(size):
            terms += abs(matrix[row, column]) * reaches[column]
        length = math.sqrt(dot(images[row], images[row])) + rounding * terms
        inside, outside = math.exp(scale_in) * length**2, math.exp(scale_out) * reaches[row] ** 2
        slopes[row] = (inside - scale_in - outside + scale_out) / 2
        intercept += outside - scale_out + rounding * (1 + outside + abs(scale_in) + abs(scale_out))
    return Tangent((log_det + value) / 2, intercept / 2, work)


@jitable
def rescale(scales: Floats, items: Ints, images: Floats, x: Floats, worthwhile: float) -> bool:
    """Half a Newton step towards the scales that are best at `x`, if it promises a `worthwhile` fall."""
    size, count, fall = len(x), 0, 0.0
    active, weights, shares = np.empty(2 * size, np.int64), np.empty(2 * size), np.empty(2 * size)
    targets = np.empty(2 * size)
    for vector in range(2 * size):
        side, row = divmod(vector, size)
        share = 1 - x[row] if side else x[row]
        if share > _SLIGHT:
            active[count], shares[count] = vector, share
            weights[count] = share * math.exp(scales[side, items[row]])
            count += 1
        else:  # the scale that lowers its slope most
            targets[vector] = -np.log(dot(images[vector], images[vector]))
    vectors = scaled_rows(images, active[:count], weights)
    hessian, gradient = vectors @ vectors.T, np.empty(count)
    for row in range(count):
        leverage = hessian[row, row]
        gradient[row] = leverage - shares[row]
        for column in range(count):
            hessian[row, column] *= -hessian[row, column]
        damping = _DAMPING * min(shares[row], 1 + _SLIGHT - shares[row]) + abs(gradient[row])
        hessian[row, row] += leverage + damping
    inverse, step = whitener(hessian), np.zeros(count)
    for row in range(count):
        half = dot(gradient, inverse[row])
        fall += half * half / 4
        for column in range(row + 1):
            step[column] -= half * inverse[row, column]
    if not fall > worthwhile:
        return False
    for place in range(count):
        side, row = divmod(active[place], size)
        targets[active[place]] = scales[side, items[row]] + min(max(step[place], -1.0), 1.0) / 2
    for vector in range(2 * size):
        if abs(targets[vector]) < _LARGEST_SCALE:
            scales[vector // size, items[vector % size]] = targets[vector]
    return True
