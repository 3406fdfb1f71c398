"""The matrix-tree theorem by elimination without subtraction (Grassmann, Taksar and Heyman).

Row `child` holds the weights of its candidate parents. Removing node k reroutes each arc out of k to k's own
parents, in proportion, and the partition function is the product of the removed rows' sums (the pivots).

A weight is `mantissa * 2**exponent` with an integer exponent of its own. That has the range of log space
without an exp or log in the cubic loops.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

ZERO = -(2**60)  # the exponent of a zero; three of them still add up within 64 bits
# Scaling the root's arcs by 2**-RARE leaves only the trees with the fewest of them, at no cost in precision.
RARE = 2**50


class Weights(NamedTuple):
    mantissa: np.ndarray
    exponent: np.ndarray

    def take(self, rows: np.ndarray, columns: np.ndarray) -> "Weights":
        return Weights(*(part[rows[:, None], columns] for part in self))


def from_log(scores: np.ndarray) -> Weights:
    allowed = scores > -np.inf
    bits = np.ascontiguousarray(np.where(allowed, scores, 0) / math.log(2))
    whole = np.floor(bits)
    exponent = whole.astype(np.int64)
    exponent[~allowed] = ZERO
    return Weights(np.exp2(bits - whole) * np.ascontiguousarray(allowed), exponent)


@njit(cache=True)
def _power(exponent: int) -> float:
    """2**exponent, as 0 where that underflows."""
    return np.int64(max(exponent + 1023, 0) << 52).view(np.float64)


@njit(cache=True)
def _normal(mantissa: float, exponent: int) -> tuple[float, int]:
    fraction, shift = math.frexp(mantissa)
    return fraction, exponent + shift if fraction else ZERO


@njit(cache=True)
def _quotient(mantissa: float, exponent: int, by: float, by_exponent: int) -> tuple[float, int]:
    return _normal(mantissa / by if by else 0.0, exponent - by_exponent)


@njit(cache=True)
def eliminate(mantissa: np.ndarray, exponent: np.ndarray, keep: int) -> tuple[np.ndarray, np.ndarray]:
    """Remove the nodes from `keep` on, last first and in place, and return their pivots.

    A removed row is left divided by its pivot up to the diagonal. Rows beyond the square are rerouted too.
    """
    rows, size = mantissa.shape
    pivot, pivot_exponent = np.ones(size), np.zeros(size, np.int64)
    for turn in range(rows):
        child = size - 1 - turn if turn < size else turn
        m, e = mantissa[child], exponent[child]
        for k in range(size - 1, (child if keep <= child < size else keep - 1), -1):
            m[k], e[k] = via, via_exponent = _normal(m[k], e[k])
            if via:
                for i in range(k):
                    added = via_exponent + exponent[k, i]
                    top = max(e[i], added)
                    m[i] = m[i] * _power(e[i] - top) + via * mantissa[k, i] * _power(added - top)
                    e[i] = top
        if keep <= child < size:
            top, total = ZERO, 0.0
            for i in range(child):
                top = max(top, e[i])
            for i in range(child):
                total += m[i] * _power(e[i] - top)
            pivot[child], pivot_exponent[child] = total, top
            for i in range(child):
                m[i], e[i] = _quotient(m[i], e[i], total, top)
    return pivot, pivot_exponent


@njit(cache=True)
def differentiate(
    mantissa: np.ndarray, exponent: np.ndarray, pivot: np.ndarray, pivot_exponent: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The derivative of log Z by each weight, found by putting the removed nodes back one at a time.

    Every sum here is of probabilities, so the one subtraction costs only an absolute rounding error.
    """
    size = len(pivot)
    slope, slope_exponent = np.zeros((size, size)), np.full((size, size), ZERO)
    for k in range(1, size):
        m, e = mantissa[k], exponent[k]
        flow, rerouted, ones = np.zeros(k), np.empty(k), np.ones(k)
        children = 0.0
        for child in range(1, k):
            via, via_exponent = mantissa[child, k], exponent[child, k]
            if via:
                for i in range(k):
                    scale = _power(via_exponent + e[i] + slope_exponent[child, i])
                    rerouted[i] = via * m[i] * slope[child, i] * scale
                    flow[i] += rerouted[i]
                arc = np.dot(rerouted, ones)  # a sum that runs on vector instructions
                children += arc
                slope[child, k], slope_exponent[child, k] = _quotient(arc, 0, via, via_exponent)
        for i in range(k):
            arc = flow[i] + m[i] * _power(e[i]) * (1 - children)
            slope[k, i], slope_exponent[k, i] = _quotient(arc, -pivot_exponent[k], m[i] * pivot[k], e[i])
    return slope, slope_exponent
