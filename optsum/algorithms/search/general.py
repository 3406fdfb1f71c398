"""Exact solving for any form that has no method of its own."""

from contextlib import suppress

from optsum.algorithms.heuristics.greedy import incumbent
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search import lagrangian
from optsum.algorithms.search.marginal import marginal_search
from optsum.errors import NotApplicable, SolverError
from optsum.forms.model import MOST_ENTRIES
from optsum.forms.shapes import CAP

_EFFORT = 3e4  # visits to each entry before a MIP solver gets what is left


def own_search(problem: Problem, run: Run) -> Answer:
    """Branch and bound under the best bound that the form admits, with no MIP solver."""
    if lagrangian.applies(problem):
        return floored(problem, lagrangian.lagrangian_search(problem, run, None)[0])
    return by_gains(problem, run)


def by_program(backend: str, problem: Problem, run: Run, floor: Answer | None = None) -> Answer:
    """Solve the form's integer program, given a known set and bound; by default greedy's."""
    from optsum.algorithms.mip.solve import solve_program

    return solve_program(backend, problem, run, floor or incumbent(problem, run))


def by_gains(problem: Problem, run: Run, prune: bool = True) -> Answer:
    floor = incumbent(problem, run)
    return floored(problem, marginal_search(problem, run, floor.selected, prune), floor)


def floored(problem: Problem, answer: Answer, floor: Answer | None = None) -> Answer:
    """An unproven answer with the better set and the lower bound of its own and the floor's (greedy's)."""
    if answer.proven:
        return answer
    floor = floor or incumbent(problem, Run())
    sets = [selected for selected in (answer.selected, floor.selected) if selected is not None]
    return answer._replace(
        selected=max(sets, key=problem.value, default=None), bound=min(answer.bound, floor.bound)
    )


def prove(problem: Problem, run: Run) -> Answer:
    form = problem.form
    if not lagrangian.applies(problem):
        if form.submodular or form.size > MOST_ENTRIES or form.separable is None:
            return own_search(problem, run)
        return by_program("highs", problem, run)  # signed columns, for which the search has no bound
    effort = _EFFORT * (form.size + problem.n)
    answer, reduced = lagrangian.lagrangian_search(problem, run, None, effort=effort)
    answer = floored(problem, answer)
    if reduced is None or settled(problem, run, answer):
        return answer
    columns = form.separable
    counts = columns is not None and (columns.shapes == CAP).all() and not (columns.matrix.data % 1).any()
    with suppress(NotApplicable, SolverError):  # then the search carries on below
        answer = by_program("scip" if counts else "highs", reduced, run, answer)
    if settled(problem, run, answer):
        return answer
    return floored(problem, lagrangian.lagrangian_search(problem, run, answer.selected)[0], answer)


def settled(problem: Problem, run: Run, answer: Answer) -> bool:
    """Whether to stop: proven, out of time, or within the gap."""
    if answer.proven or run.remaining <= 0:
        return True
    if answer.selected is None:
        return False
    value = problem.value(answer.selected)
    return answer.bound - value <= run.gap * abs(value) * (1 + 1e-9)
