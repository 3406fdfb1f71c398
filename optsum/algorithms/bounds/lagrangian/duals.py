"""The proximal method as Python sees it: a solution of the relaxation that can pass between problems."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.bounds.lagrangian.bound import LagrangianBound, root_node
from optsum.algorithms.bounds.lagrangian.layout import Lines, new_survey
from optsum.algorithms.bounds.lagrangian.linear import bound_root
from optsum.algorithms.bounds.lagrangian.probing import new_probes
from optsum.algorithms.bounds.lagrangian.proximal import SCALE, STIFFNESS, Proximal, new_schedule
from optsum.algorithms.bounds.lagrangian.working_set import PRICE, new_working_set
from optsum.algorithms.bounds.lagrangian.workspace import Descent, new_relaxation
from optsum.algorithms.partial import begin, new_incumbent
from optsum.algorithms.problem import Problem, Space
from optsum.algorithms.queue import new_queue
from optsum.forms.separable import SparseKernel
from optsum.jit.clock import now
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats


class Duals(NamedTuple):
    lines: Lines  # for each column, and then each side constraint
    shares: Floats  # of each item
    price: float  # of a unit of room
    scale: float  # about what a used item earns
    stiffness: float  # large lets the multipliers move far, and small the shares


def proximal_bound(problem: Problem, duals: Duals, deadline: float) -> LagrangianBound:
    """For a sparse separable form with capped columns first, facility location next, and no others."""
    form, space, n = problem.form.separable, problem.space, problem.n
    f, width = form.kernel, len(duals.lines.touches)
    schedule = new_schedule(duals.price, duals.scale, duals.stiffness)
    memory = np.concatenate([*duals.lines, duals.shares, schedule])
    method = Proximal(
        shares=memory[2 * width : 2 * width + n],
        schedule=memory[2 * width + n :],
        awake=np.zeros(n, np.bool_),
        working=new_working_set(n, width, len(f.columns) + len(space.rows)),
        probes=new_probes(n, width, deadline),
        queue=new_queue(np.zeros(n), np.empty(n, np.int64), space.costs, deadline),
    )
    return LagrangianBound(
        method=method,
        memory=memory,
        lines=Lines(touches=memory[:width], slopes=memory[width : 2 * width]),
        survey=new_survey(width),
        relaxed=new_relaxation(f, space),
        trial=begin(f, space._replace(forced=space.forced[:0]), form.start()),
        by_column=np.empty(width),
        scale=float(duals.scale),
        dominance=bool(form.submodular and len(space.limits) == 0),
    )


def _improve(f: SparseKernel, space: Space, bound: LagrangianBound, goal: Goal, penalties: Floats) -> Descent:
    return bound_root(f, space, root_node(f, space), bound, goal, penalties)


class RootRelaxation:
    """The linear relaxation of a whole problem, solved a few rounds at a time."""

    def __init__(self, problem: Problem, duals: Duals, deadline: float) -> None:
        self.problem, self._bound, self._deadline = (
            problem,
            proximal_bound(problem, duals, deadline),
            deadline,
        )
        self.top, self.settled = np.inf, False
        self.penalties = np.zeros(problem.n)  # no set is worth more than `top`, less those of its items

    def improve(self, target: float) -> None:
        """`target` is the value below which a bound is of no further use."""
        form, self.penalties = self.problem.form, np.zeros(self.problem.n)
        goal = Goal(new_incumbent(0), target - form.empty_value, 0.0, 0.0, form.empty_value, self._deadline)
        descent = run_kernel(_improve, form.kernel, self.problem.space, self._bound, goal, self.penalties)
        self.top = form.empty_value + descent.bound
        self.settled = not descent.unfinished or self.top <= target or now() > self._deadline

    @property
    def duals(self) -> Duals:
        """Those of `top` and `penalties`. A column that needed no multiplier touches at 0."""
        lines, method = self._bound.lines, self._bound.method
        touches = lines.touches.copy()
        width = len(self.problem.form.start())
        touches[:width][self._bound.survey.numbers[:width] < 0] = 0.0
        price, scale, stiffness = method.schedule[[PRICE, SCALE, STIFFNESS]]
        return Duals(Lines(touches, lines.slopes.copy()), method.shares.copy(), price, scale, stiffness)
