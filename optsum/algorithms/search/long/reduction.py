"""The problem without the items and entries that no set above a floor uses."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from optsum.algorithms.bounds.lagrangian.duals import Duals
from optsum.algorithms.bounds.units import usable_capacity
from optsum.algorithms.problem import Problem
from optsum.algorithms.search.long.core import Certificate
from optsum.algorithms.tolerance import NOISE
from optsum.forms.separable import Separable
from optsum.forms.shapes import MAX
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Ints

MOST_ENTRIES = 2e7
_SAMPLE = 50  # items from which the size of the lists is judged


class Reduction(NamedTuple):
    problem: Problem
    items: Ints  # their numbers in the whole problem
    duals: Duals


def reduce(problem: Problem, certificate: Certificate, floor: float, deadline: float) -> Reduction | None:
    """Sets above `floor` keep their values, and no value rises. None if too much is left for a tree."""
    form, space, duals = problem.form, problem.space, certificate.duals
    slack = certificate.top - floor + 10 * NOISE * abs(certificate.top - form.empty_value)
    items = np.union1d(np.flatnonzero(space.allowed & (certificate.penalties < slack)), space.forced)
    listed = form
    if facilities := form.facilities:
        touches, weights = duals.lines.touches[: facilities.width], facilities.weights
        levels = np.maximum(touches - slack / np.maximum(weights, 1e-200), 0.0)
        if len(items) * facilities.width > MOST_ENTRIES:
            sample = items[:: len(items) // _SAMPLE + 1]
            if facilities.lists(levels, sample, deadline).nnz * len(items) > MOST_ENTRIES * len(sample):
                return None
        listed = facilities.above(levels, items, deadline)
    assert isinstance(listed, Separable)
    lists = listed.matrix[items]
    columns, lengths = lists.indices, np.diff(lists.indptr)
    shortfalls = listed.weights[columns] * np.maximum(duals.lines.touches[columns] - lists.data, 0.0)
    useless = (listed.shapes[columns] == MAX) & (
        shortfalls + certificate.penalties[items].repeat(lengths) >= slack
    )
    lists = sparse.csr_array((np.where(useless, 0.0, lists.data), columns, lists.indptr), lists.shape)
    lists.eliminate_zeros()
    smaller = Separable(
        lists,
        listed.shapes,
        listed.weights,
        listed.parameters,
        additive=listed.additive[items],
        constant=listed.constant,
    )
    left = problem.among(items, smaller)
    left.space = left.space._replace(capacity=run_kernel(usable_capacity, left.space))
    return Reduction(left, items, duals._replace(shares=duals.shares[items]))
