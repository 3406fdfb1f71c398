"""Raises the entries of a pair matrix so that its concave relaxation is nearly as tight as can be."""

import numpy as np

from optsum.algorithms.bounds.concave.part import Region
from optsum.algorithms.bounds.concave.region import project
from optsum.jit.clock import now
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats

_OVERSHOOT = 1.6


class DoublyNonnegative:
    """ADMM on the relaxation in which Y = [1, x][1, x]' need only be semidefinite and not negative.

    No bound rests on its accuracy, so it works in single precision and may stop at any step.
    """

    def __init__(self, gains: Floats, pairs: Floats, region: Region) -> None:
        self.pairs, self.region, self.steps = pairs, region, 0
        size = len(gains) + 1
        self.scale = float(max(abs(gains).max(), abs(pairs).max())) / 2 or 1.0
        self.profits = np.zeros((size, size), np.float32)
        self.profits[1:, 1:] = pairs / (2 * self.scale)
        self.profits[0, 1:] = self.profits[1:, 0] = gains / (2 * self.scale)
        self.primal, self.dual = np.zeros_like(self.profits), np.zeros_like(self.profits)
        normal = np.append(-region.room, np.ones(size - 1))  # under an exact count, Y maps this to 0
        self.normal = (normal / np.linalg.norm(normal)).astype(np.float32)

    def advance(self, steps: int, deadline: float) -> None:
        from scipy.linalg import eigh  # NumPy's would work in double precision

        shares, inner = np.empty(len(self.pairs)), np.arange(1, len(self.profits))
        for _ in range(steps):
            if now() > deadline:
                return
            linear = self.primal - self.dual + self.profits
            run_kernel(
                project, self.region, (linear[inner, inner] + 2.0 * linear[0, 1:]).astype(float) / 3, shares
            )
            np.maximum(linear, 0, out=linear)
            linear[0, 0] = 1
            linear[0, 1:] = linear[1:, 0] = linear[inner, inner] = shares
            self.dual += _OVERSHOOT * linear + (1 - _OVERSHOOT) * self.primal
            target = self.dual
            if self.region.exact:
                target = target - np.outer(self.normal, self.normal @ target)
                target -= np.outer(target @ self.normal, self.normal)
            values, vectors = eigh(target, driver="evd", check_finite=False)
            values, vectors = values[values > 0], vectors[:, values > 0]
            self.primal = (vectors * values) @ vectors.T
            self.dual -= self.primal
            self.steps += 1

    def majorant(self) -> Floats:
        """A symmetric matrix, nearly concave, that off its diagonal is at least `pairs`."""
        block = self.scale * self.dual[1:, 1:].astype(np.float64)
        block = block + block.T
        majorant = np.maximum(block, self.pairs)
        np.fill_diagonal(majorant, block.diagonal())
        return majorant
