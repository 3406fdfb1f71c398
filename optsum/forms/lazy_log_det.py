"""The gains of log det(I + K_S) on many vectors, worked out only for the items that greedy asks about."""

import math
from typing import NamedTuple

import numpy as np

from optsum.jit.kernel import Floats, frozen, inlined


@inlined
def _product(first: Floats, second: Floats) -> float:
    total = 0.0
    for axis in range(len(first)):
        total += np.float64(first[axis]) * second[axis]
    return total


class LazyLogDetKernel(NamedTuple):
    """For one growing set. The inverse of I + V'V for its vectors V is I - U'U for the `directions` U.

    The state has, for each item, its residual and one more than the number of directions taken from that;
    and last the size of the set.
    """

    vectors: Floats  # of either precision
    directions: Floats

    def gain(self, state: Floats, item: int) -> float:
        vector, size, seen = self.vectors[item], int(state[-1]), int(state[2 * item + 1])
        residual = state[2 * item] if seen else _product(vector, vector)
        for level in range(max(seen - 1, 0), size):
            residual -= _product(vector, self.directions[level]) ** 2
        state[2 * item], state[2 * item + 1] = residual, size + 1
        return math.log1p(residual)

    def add(self, state: Floats, item: int) -> None:
        vector, size = self.vectors[item], int(state[-1])
        new = self.directions[size]
        for axis in range(len(new)):
            new[axis] = vector[axis]
        for earlier in self.directions[:size]:
            share = _product(vector, earlier)
            for axis in range(len(new)):
                new[axis] -= share * earlier[axis]
        scale = 1 / math.sqrt(1 + _product(vector, new))
        for axis in range(len(new)):
            new[axis] *= scale
        state[-1] = size + 1


def lazy_kernel(vectors: np.ndarray) -> tuple[LazyLogDetKernel, Floats]:
    """With its state for the empty set. Only the directions in use ever take up memory."""
    kernel = LazyLogDetKernel(frozen(vectors, vectors.dtype), np.empty(vectors.shape))
    return kernel, np.zeros(2 * len(vectors) + 1)
