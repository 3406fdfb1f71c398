"""The part for D-optimal design: the log-determinant of an information matrix is concave as it stands."""

import math
from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.concave.determinants.matrices import (
    EPSILON,
    dot,
    scaled_rows,
    whitened_log_det,
    whitener,
)
from optsum.algorithms.bounds.concave.part import Region, Tangent
from optsum.algorithms.partial import Partial, assign
from optsum.algorithms.problem import Problem, Run
from optsum.forms.d_optimal import DesignKernel, DOptimal
from optsum.jit.kernel import Floats, frozen, jitable

_RIDGE = 1e-13  # keeps the relaxation defined at singular points; the plane does not depend on it


class DesignPart(NamedTuple):
    memory: Floats
    kernel: DesignKernel
    empty_state: Floats
    roots: Floats  # R, with R' R the chosen items' information
    log_det: Floats  # of that

    @jitable
    def prepare(self, node: Partial, region: Region) -> float:
        """The kernel's own arithmetic is repeated, so that gains count from the very same value."""
        width = len(self.roots)
        state = np.empty(width * width)
        assign(state, self.empty_state)
        for item in node.items[: node.size[0]]:
            self.kernel.add(state, item)
        self.log_det[0] = 0.0
        for row in range(width):
            pivot = state[row * (width + 1)]
            self.log_det[0] += math.log(pivot)
            self.roots[row, row] = math.sqrt(pivot)
            for column in range(row + 1, width):
                self.roots[row, column] = math.sqrt(pivot) * state[row * width + column]
        return (node.size[0] + 1.0) * width**2

    @jitable
    def tangent(self, region: Region, x: Floats, slopes: Floats) -> Tangent:
        vectors, width, count = self.kernel.vectors, len(self.roots), 0
        support, shares = np.empty(len(x), np.int64), np.empty(len(x))
        for row in range(len(x)):
            if x[row] > 0:
                support[count], shares[count] = region.items[row], x[row]
                count += 1
        weighted = scaled_rows(vectors, support[:count], shares)
        information, known = weighted.T @ weighted, self.roots.T @ self.roots
        for row in range(width):
            for column in range(row + 1):
                information[row, column] += known[row, column]
            information[row, row] += _RIDGE
        inverse, work = whitener(information), (len(x) + count + width) * width * (2 + width / 8)
        if not inverse[0, 0]:
            return Tangent(-np.inf, np.inf, work)
        # No vector is longer than 1, so this bounds the error in the length of a whitened one.
        flat = inverse.reshape(inverse.size)
        error = 4 * (width + 2) * EPSILON * math.sqrt(dot(flat, flat))
        images = scaled_rows(vectors, region.items, np.ones(len(x))) @ inverse.T
        for row in range(len(x)):
            slopes[row] = (math.sqrt(dot(images[row], images[row])) + error) ** 2
        value = whitened_log_det(inverse) - self.log_det[0]
        intercept, images = value - width + 4 * width * EPSILON * abs(self.log_det[0]), self.roots @ inverse.T
        for row in range(width):
            intercept += (math.sqrt(dot(images[row], images[row])) + error) ** 2
        return Tangent(value, intercept, work)

    @jitable
    def adapt(self, region: Region, x: Floats, excess: float) -> bool:
        return False


def design_part(form: DOptimal, problem: Problem, run: Run) -> DesignPart:
    roots = np.zeros((form.parameters, form.parameters))
    return DesignPart(np.zeros(0), form.kernel, frozen(form.start()), roots, np.zeros(1))
