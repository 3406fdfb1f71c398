"""One tree, on the problem that is left of the sets above a floor."""

import math

import numpy as np

from optsum.algorithms.bounds.lagrangian.duals import proximal_bound
from optsum.algorithms.bounds.lagrangian.proximal import NODE_STIFFNESS
from optsum.algorithms.bounds.units import value_unit
from optsum.algorithms.problem import Problem
from optsum.algorithms.search.long.core import Certificate
from optsum.algorithms.search.long.reduction import Reduction, reduce
from optsum.algorithms.search.long.standing import Standing
from optsum.algorithms.search.session import search_under
from optsum.algorithms.tolerance import cutoff
from optsum.jit.compiled import run_kernel


class Attempt:
    """It tells `standing` of all that it finds and proves."""

    def __init__(self, reduction: Reduction, floor: float, standing: Standing) -> None:
        self.problem, self.items, duals = reduction
        self.standing, self.floor, to_exceed = standing, floor, floor
        form = self.problem.form
        if unit := run_kernel(value_unit, form.kernel):  # no value lies between two multiples
            multiple = math.floor((floor - form.empty_value) / unit + 1e-9) * unit
            self.floor = max(floor, form.empty_value + multiple)
            to_exceed = max(floor, form.empty_value + cutoff(multiple, unit, 0.0))
        bound = proximal_bound(
            self.problem,
            duals._replace(stiffness=min(duals.stiffness, NODE_STIFFNESS)),
            standing.run.deadline,
        )
        self.search = search_under(bound, self.problem, standing.run, method="", floor=to_exceed, unit=unit)
        self.ended = False

    def advance(self, work: float) -> bool:
        """Search on for about this much work; tells whether the incumbent has improved."""
        standing, search, done = self.standing, self.search, self.search.work
        if np.isin(standing.selected, self.items).all():
            search.offer(np.searchsorted(self.items, standing.selected).tolist())
        answer = search.advance(work).answer()
        improved = search.progress().value > standing.value and standing.offer(
            self.items[list(answer.selected or ())].tolist()
        )
        standing.limit(max(answer.bound, self.floor))
        standing.proven |= answer.proven and self.floor <= max(standing.tie, standing.value)
        self.ended = search.finished or search.work == done
        return improved


def attempt_above(
    floor: float, problem: Problem, certificate: Certificate, standing: Standing
) -> Attempt | None:
    """None if too much is left for a tree."""
    reduction = reduce(problem, certificate, floor, standing.run.deadline)
    return Attempt(reduction, floor, standing) if reduction else None
