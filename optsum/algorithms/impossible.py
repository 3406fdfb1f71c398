"""Names the constraints that no set can meet together."""

import numpy as np

from optsum.algorithms.constraints import Infeasible
from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.quotas import quotas_of
from optsum.algorithms.search.general import prove
from optsum.forms.functions import Additive
from optsum.jit.kernel import Flags

_SECONDS_A_TEST = 0.5


def plainly_impossible(problem: Problem) -> bool:
    """Whether the groups' minimums ask for more members than there are, or than a budget can pay for."""
    quotas = quotas_of(problem)
    return quotas is not None and quotas.short


def _proven_impossible(problem: Problem) -> bool:
    if plainly_impossible(problem):
        return True
    answer = prove(problem.with_form(Additive(np.zeros(problem.n))), Run.start(_SECONDS_A_TEST))
    return answer.proven and answer.selected is None


def _barred(problem: Problem) -> Flags:
    space = problem.space
    barred = ~space.allowed & (space.costs <= space.capacity)
    barred[space.forced] = False
    return barred


def _only(problem: Problem, kept: list[str]) -> Problem:
    """The problem without the user's constraints that are not `kept`."""
    space = problem.space
    dropped = [row for name, rows in problem.named_rows.items() if name not in kept for row in rows]
    loose = problem.without_rows(dropped).with_budget(problem.budget if "budget" in kept else np.inf)
    loose.space = loose.space._replace(allowed=space.costs <= loose.space.capacity, forced=space.forced[:0])
    return loose.fixing(
        space.forced.tolist() if "include" in kept else (),
        np.flatnonzero(_barred(problem)).tolist() if "exclude" in kept else (),
    )


def named_clash(problem: Problem) -> Infeasible | None:
    """For a problem with no feasible set: an error that lists only the constraints which the proof needs."""
    space, kept = problem.space, ["budget", *problem.named_rows]
    if len(space.forced):
        kept.append("include")
    if _barred(problem).any():
        kept.append("exclude")
    for name in kept[::-1]:
        if _proven_impossible(_only(problem, others := [other for other in kept if other != name])):
            kept = others
    names = [f"the budget of {problem.budget:g}" if name == "budget" else name for name in kept]
    if len(names) > 1:
        return Infeasible(f"no selection meets {', '.join(names[:-1])} and {names[-1]} together")
    return Infeasible(f"no selection meets {names[0]}") if names else None
