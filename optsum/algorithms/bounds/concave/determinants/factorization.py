"""The augmented factorization bound, which is at its best where few items are chosen."""

import math

import numpy as np

from optsum.algorithms.bounds.concave.determinants.matrices import EPSILON, distance, dot, scaled_rows
from optsum.algorithms.bounds.concave.part import Tangent
from optsum.jit.kernel import Floats, jitable, leaf


@leaf
def _level_tail(values: Floats, shift: float, most: int) -> tuple[int, float]:
    """How many of the ascending eigenvalues stand alone, and the mean that the other places share."""
    alone = min(most - 1, len(values))
    tail = 0.0
    for value in values[: len(values) - alone]:
        tail += max(value, 0.0)
    while alone and values[len(values) - alone] <= tail / (most - alone):
        tail += max(values[len(values) - alone], 0.0)
        alone -= 1
    return alone, shift + tail / (most - alone)


@jitable
def factorization_plane(factor: Floats, shift: float, most: int, x: Floats, slopes: Floats) -> Tangent:
    """Above log det(shift I + F F') on the sets of at most `most` rows of the factor F."""
    support, shares, count = np.empty(len(x), np.int64), np.empty(len(x)), 0
    for row in range(len(x)):
        if x[row] > 0 or row == 0:
            support[count], shares[count] = row, max(x[row], 0.0)
            count += 1
    weighted, width = scaled_rows(factor, support[:count], shares), factor.shape[1]
    # Both products have the same eigenvalues, but for zeros, so the smaller one is taken.
    values, axes = np.linalg.eigh(weighted @ weighted.T if count < width else weighted.T @ weighted)
    alone, level = _level_tail(values, shift, most)

    # The prices are 1 / level in every direction, less a discount along each axis that stands alone.
    value = (most - alone) * math.log(level / shift)
    intercept = value + (most - alone) * (shift / level - 1)
    discounts, directions = np.empty(alone), np.empty((alone, len(values)))
    for place in range(alone):
        column = len(values) - 1 - place
        size = max(shift + values[column], level)
        value += math.log(size / shift)
        intercept += math.log(size / shift) + shift / size - 1
        discounts[place] = 1 / level - 1 / size
        scale = math.sqrt(discounts[place] / values[column] if count < width else discounts[place])
        for row in range(len(values)):
            directions[place, row] = scale * axes[row, column]
    if count < width:
        directions = directions @ weighted
    rounding = 4 * (width + 2) * (alone + 1) * EPSILON
    price = (1 + rounding) / level + distance(directions @ directions.T, discounts)
    along, log_shift = factor @ directions.T, math.log(shift)
    for row in range(len(x)):
        slopes[row] = price * dot(factor[row], factor[row]) - dot(along[row], along[row]) + log_shift
        value += x[row] * log_shift
    intercept += 4 * (most + 2) * EPSILON * (abs(intercept) + most * (1 + abs(log_shift)))
    work = 150 * len(values) ** 2 + len(values) ** 3 + len(x) * width * (1 + alone / 8)
    return Tangent(value, intercept, work)
