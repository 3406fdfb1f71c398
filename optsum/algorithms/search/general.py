"""Exact solving for any form that has no method of its own."""

from contextlib import suppress

from optsum.algorithms.bounds.lagrangian.linear import applies
from optsum.algorithms.bounds.lagrangian.rounding import LARGE
from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search import concave
from optsum.algorithms.search.counts import search_by_count
from optsum.algorithms.search.knapsack import GLANCE, is_knapsack, knapsack_search
from optsum.algorithms.search.lagrangian import lagrangian_search
from optsum.algorithms.search.marginal import marginal_search
from optsum.errors import NotApplicable, SolverError
from optsum.forms.diversity import MaxSumDiversity
from optsum.forms.shapes import CAP

_EFFORT = 3e4  # visits to each entry before a MIP solver gets what is left
QUICK_WORK = 1e5  # gains
_MOST_BY_GAINS, _MOST_ENUMERATED = 1000, 50  # items, in a quick search


def own_search(problem: Problem, run: Run) -> Answer:
    """Branch and bound under the best bound that the form admits, with no MIP solver."""
    return prove(problem, run, hand_over=False)


def prove(problem: Problem, run: Run, hand_over: bool = True) -> Answer:
    """Branch and bound. With `hand_over`, a MIP solver gets what a fair amount of work leaves open."""
    if not applies(problem):
        return by_relaxation(problem, run) if concave.applies(problem) else by_gains(problem, run)
    form = problem.form
    # A small problem is mostly proven at once, and then greedy's own answer is of no use.
    floor = greedy_floor(problem, run) if form.size > LARGE else None
    search = lagrangian_search(problem, run, start=floor.selected if floor else None)
    if is_knapsack(problem) and not search.advance(GLANCE).finished:
        search = knapsack_search(problem, run, start=search.answer().selected)
    effort = _EFFORT * (form.size + problem.n)
    answer = search.advance(effort).answer()
    if answer.proven:
        return answer
    floor = floor or greedy_floor(problem, run)
    # A shallow search grows more slowly than a MIP solver's, so it gets more.
    allowance = effort * max(30 / max(len(answer.selected or ()), 6), 1.0) ** 3
    if not settled(problem, run, answer) and allowance > search.work:
        answer = search.advance(allowance - search.work).answer()
    answer = floored(problem, answer, floor)
    if hand_over and form.submodular and not settled(problem, run, answer):
        with suppress(NotApplicable, SolverError):  # then the search carries on below
            answer = by_program(_best_backend(problem), search.reduced_problem(), run, answer)
    if settled(problem, run, answer):
        return answer
    return floored(problem, search.advance().answer(), answer)


def _best_backend(problem: Problem) -> str:
    columns = problem.form.separable
    assert columns is not None
    whole_counts = (columns.shapes == CAP).all() and not (columns.matrix.data % 1).any()
    return "scip" if whole_counts else "highs"


def by_program(backend: str, problem: Problem, run: Run, floor: Answer | None = None) -> Answer:
    """Solve the form's integer program, given a known set and bound; by default greedy's."""
    from optsum.algorithms.mip.solve import solve_program

    return solve_program(backend, problem, run, floor or greedy_floor(problem, run))


def by_gains(problem: Problem, run: Run, prune: bool = True) -> Answer:
    floor = greedy_floor(problem, run)
    return floored(problem, marginal_search(problem, run, floor.selected, prune), floor)


def quick_search(problem: Problem, run: Run) -> Answer:
    """The marginal search, or on few items enumeration, for about as long as a relaxation takes to set up."""
    floor = greedy_floor(problem, run)
    if problem.n > (_MOST_BY_GAINS if problem.form.bounded else _MOST_ENUMERATED):
        return floor
    work = QUICK_WORK * (1 + (problem.n / 80) ** 2)
    return floored(problem, marginal_search(problem, run, floor.selected, work=work), floor)


def by_relaxation(problem: Problem, run: Run) -> Answer:
    """Branch and bound under the concave bound, for a sum to which that applies."""
    floor = quick_search(problem, run)
    if settled(problem, run, floor):
        return floor
    if problem.count is None and any(
        isinstance(form, MaxSumDiversity) for _, form in concave.terms_of(problem.form)
    ):
        return floored(problem, search_by_count(problem, run, floor), floor)
    return floored(
        problem, concave.concave_search(problem, run, start=floor.selected).advance().answer(), floor
    )


def floored(problem: Problem, answer: Answer, floor: Answer) -> Answer:
    """An unproven answer with the better set and the lower bound of its own and the floor's."""
    if answer.proven:
        return answer
    sets = [selected for selected in (answer.selected, floor.selected) if selected is not None]
    return answer._replace(
        selected=max(sets, key=problem.value, default=None), bound=min(answer.bound, floor.bound)
    )


def settled(problem: Problem, run: Run, answer: Answer) -> bool:
    """Whether to stop: proven, out of time, or within the gap."""
    if answer.proven or run.remaining <= 0:
        return True
    if answer.selected is None:
        return False
    value = problem.value(answer.selected)
    return answer.bound - value <= run.gap * abs(value) * (1 + 1e-9)
