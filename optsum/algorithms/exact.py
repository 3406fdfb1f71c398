"""The exact solvers, and the choice among them."""

from contextlib import suppress
from functools import singledispatch

from optsum.algorithms.heuristics.greedy import incumbent
from optsum.algorithms.heuristics.local_search import local_search
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search import lagrangian
from optsum.algorithms.search.marginal import marginal_search
from optsum.errors import NotApplicable, SolverError, unknown_name
from optsum.forms.base import Form
from optsum.forms.model import MOST_ENTRIES
from optsum.forms.shapes import CAP

_EFFORT = 3e4  # visits to each entry before a MIP solver gets what is left
_RESERVE = 0.1  # of the time limit, for local search if there is no proof


@singledispatch
def search_form(form: Form, problem: Problem, run: Run) -> Answer:
    """The best search for a form. A form with a method of its own registers it here."""
    if lagrangian.applies(problem):
        return _floored(problem, lagrangian.lagrangian_search(problem, run, None)[0])
    return _by_gains(problem, run)


def _by_gains(problem: Problem, run: Run, prune: bool = True) -> Answer:
    floor = incumbent(problem, run)
    return _floored(problem, marginal_search(problem, run, floor.selected, prune), floor)


def _floored(problem: Problem, answer: Answer, floor: Answer | None = None) -> Answer:
    """An unproven answer with the better set and the lower bound of its own and the floor's (greedy's)."""
    if answer.proven:
        return answer
    floor = floor or incumbent(problem, Run())
    sets = [selected for selected in (answer.selected, floor.selected) if selected is not None]
    return answer._replace(
        selected=max(sets, key=problem.value, default=None), bound=min(answer.bound, floor.bound)
    )


def search(problem: Problem, run: Run, *, bound: str = "best") -> Answer:
    """The compiled branch and bound; bound=marginal leaves out the Lagrangian and special bounds."""
    if bound not in ("best", "marginal"):
        raise unknown_name("bound", bound, ("best", "marginal"))
    if bound == "best":
        return search_form(problem.form, problem, run)
    return _by_gains(problem, run)


def brute_force(problem: Problem, run: Run) -> Answer:
    """Scores every feasible set, as far as the time limit allows."""
    return _by_gains(problem, run, prune=False)


@singledispatch
def program_form(form: Form, backend: str, problem: Problem, run: Run, floor: Answer) -> Answer:
    """Solve a form's integer program. A form that is best solved as several registers that here."""
    from optsum.algorithms.mip.solve import solve_program

    return solve_program(backend, problem, run, floor)


def by_program(backend: str, problem: Problem, run: Run, floor: Answer | None = None) -> Answer:
    return program_form(problem.form, backend, problem, run, floor or incumbent(problem, run))


def _prove(problem: Problem, run: Run) -> Answer:
    form = problem.form
    if not lagrangian.applies(problem):
        if form.submodular or form.size > MOST_ENTRIES or form.separable is None:
            return search_form(form, problem, run)
        return by_program("highs", problem, run)  # signed columns, for which the search has no bound
    effort = _EFFORT * (form.size + problem.n)
    answer, reduced = lagrangian.lagrangian_search(problem, run, None, effort=effort)
    answer = _floored(problem, answer)
    if reduced is None or _settled(problem, run, answer):
        return answer
    columns = form.separable
    counts = columns is not None and (columns.shapes == CAP).all() and not (columns.matrix.data % 1).any()
    with suppress(NotApplicable, SolverError):  # then the search carries on below
        answer = by_program("scip" if counts else "highs", reduced, run, answer)
    if _settled(problem, run, answer):
        return answer
    return _floored(problem, lagrangian.lagrangian_search(problem, run, answer.selected)[0], answer)


def _settled(problem: Problem, run: Run, answer: Answer) -> bool:
    """Whether to stop: proven, out of time, or within the gap."""
    if answer.proven or run.remaining <= 0:
        return True
    if answer.selected is None:
        return False
    value = problem.value(answer.selected)
    return answer.bound - value <= run.gap * abs(value) * (1 + 1e-9)


def exact(problem: Problem, run: Run) -> Answer:
    """The proven optimum by the method that suits the instance, or the best set and a bound."""
    reserve = min(_RESERVE * run.remaining, 60.0)
    answer = _prove(problem, Run(run.deadline - reserve, run.gap, run.seed))
    if _settled(problem, run, answer):
        return answer
    # Out of time for a proof: what is left is better spent on a better set.
    return _floored(problem, answer, local_search(problem, run))
