"""The search of an additive function under one budget, where the plain knapsack bound is too weak."""

from collections.abc import Sequence

from optsum.algorithms.bounds.counted import counted_knapsack
from optsum.algorithms.bounds.units import value_unit
from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.search.session import Search, search_under
from optsum.forms.separable import Separable, SparseKernel
from optsum.jit.compiled import run_kernel

GLANCE = 1e6  # work under the Lagrangian bound, which ends most knapsacks and needs no more compiling


def is_knapsack(problem: Problem) -> bool:
    return isinstance(problem.form, Separable) and not len(problem.form.shapes) + len(problem.space.limits)


def knapsack_search(problem: Problem, run: Run, start: Sequence[int] | None = None) -> Search:
    """A search, not yet begun, of a problem for which `is_knapsack` holds."""
    kernel = problem.form.kernel
    assert isinstance(kernel, SparseKernel)
    bound, unit = counted_knapsack(kernel, problem.space), float(run_kernel(value_unit, kernel))
    return search_under(bound, problem, run, method="counted knapsack", start=start, unit=unit)
