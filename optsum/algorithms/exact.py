"""The exact solvers, and the choice among them."""

import math
from functools import singledispatch

from optsum.algorithms.greedy import incumbent
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search import lagrangian
from optsum.algorithms.search.marginal import marginal_search
from optsum.errors import NotApplicable, SolverError, unknown_name
from optsum.forms.base import Form

# Entries that the search may visit before a MIP solver gets what is left: a few seconds' worth.
_EFFORT = 4e9


@singledispatch
def search_form(form: Form, problem: Problem, run: Run) -> Answer:
    """The best search for a form. A form with a method of its own registers it here."""
    floor = incumbent(problem, run)
    if lagrangian.applies(problem):
        return _tightest(lagrangian.lagrangian_search(problem, run, floor.selected)[0], floor)
    return _tightest(marginal_search(problem, run, floor.selected), floor)


def _tightest(answer: Answer, other: Answer) -> Answer:
    return answer._replace(bound=other.bound) if other.bound < answer.bound else answer


def search(problem: Problem, run: Run, *, bound: str = "best") -> Answer:
    """The compiled branch and bound; bound=marginal leaves out the Lagrangian and special bounds."""
    if bound not in ("best", "marginal"):
        raise unknown_name("bound", bound, ("best", "marginal"))
    if bound == "best":
        return search_form(problem.form, problem, run)
    return marginal_search(problem, run, incumbent(problem, run).selected)


def brute_force(problem: Problem, run: Run) -> Answer:
    """Scores every feasible set, as far as the time limit allows."""
    return marginal_search(problem, run, incumbent(problem, run).selected, prune=False)


def by_program(backend: str, problem: Problem, run: Run, floor: Answer | None = None) -> Answer:
    from optsum.algorithms.mip.solve import solve_program

    return solve_program(backend, problem, run, floor or incumbent(problem, run))


def exact(problem: Problem, run: Run) -> Answer:
    """The proven optimum by the method that suits the instance, or the best set and a bound."""
    form = problem.form
    if not lagrangian.applies(problem):
        signed_columns = not form.submodular and form.size <= 5e6 and form.separable is not None
        return by_program("highs", problem, run) if signed_columns else search_form(form, problem, run)
    floor = incumbent(problem, run)
    answer, reduced = lagrangian.lagrangian_search(problem, run, floor.selected, effort=_EFFORT)
    if reduced is None:
        return answer
    answer = _tightest(answer, floor)
    value = -math.inf if answer.selected is None else form.value(answer.selected)
    if run.remaining <= 0 or answer.bound - value <= run.gap * abs(value) * (1 + 1e-9) < math.inf:
        return answer
    try:
        return by_program("scip", reduced, run, answer)
    except (NotApplicable, SolverError):
        return _tightest(lagrangian.lagrangian_search(problem, run, answer.selected)[0], answer)
