"""The search of a separable form: presolve, then the tree under the Lagrangian bound."""

import math
from collections.abc import Sequence

from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.bounds.lagrangian.bound import new_bound, root_node
from optsum.algorithms.bounds.lagrangian.presolve import presolve
from optsum.algorithms.bounds.units import value_unit
from optsum.algorithms.problem import Problem, Run, Space
from optsum.algorithms.search.session import Search
from optsum.algorithms.search.tree import Tree, explore
from optsum.forms.separable import SparseKernel
from optsum.jit.compiled import run_kernel


def _explore(
    original: SparseKernel,
    space: Space,
    submodular: bool,
    rising: bool,
    tree: Tree,
    aim: Goal,
    work_limit: float,
) -> float:
    f = presolve(original, space)
    root = root_node(f, space)
    goal = Goal(aim.best, aim.floor, value_unit(f), aim.gap, aim.empty_value, aim.deadline)
    return explore(
        f, space, root, new_bound(f, space, root, goal, submodular, rising), tree, goal, work_limit
    )


def lagrangian_search(
    problem: Problem, run: Run, *, start: Sequence[int] | None = None, floor: float = -math.inf
) -> Search:
    """A search, not yet begun, for the best set worth more than `floor`."""
    form, space = problem.form.separable, problem.space
    assert form is not None

    def explorer(tree: Tree, goal: Goal, work_limit: float) -> float:
        return run_kernel(_explore, form.kernel, space, form.submodular, form.rising, tree, goal, work_limit)

    memory_size = 2 * (len(form.shapes) + len(space.limits))
    return Search(
        problem, run, explorer, method="Lagrangian bound", memory_size=memory_size, start=start, floor=floor
    )
