"""The Python entry points for a set function."""

from collections.abc import Iterable
from typing import Any, Unpack

from optsum.algorithms.constraints import Constraints
from optsum.algorithms.limits import check_limits
from optsum.algorithms.problem import Problem
from optsum.algorithms.progress import Listener, ProgressLines
from optsum.algorithms.ranking import Ranking, ranked_sets
from optsum.algorithms.result import Result
from optsum.algorithms.solve import run_solver
from optsum.errors import InputError, unknown_name
from optsum.forms.base import Form
from optsum.registry import SolverLike, find_solver


def _problem(objective: Form, budget: float, costs: Any, constraints: Constraints) -> Problem:
    if not isinstance(objective, Form):
        raise InputError(
            "the objective must come from optsum.objectives; wrap a function in Oracle(function, n)"
        )
    for name in constraints:
        if name not in Constraints.__annotations__:
            raise unknown_name("constraint", name, Constraints.__annotations__)
    if constraints.get("groups") is not None and not {"group_limit", "group_minimum"} & constraints.keys():
        raise InputError("`groups` limits nothing by itself; add group_limit or group_minimum")
    return Problem(objective, budget, costs, constraints)


def listener_for(progress: bool | Listener | None) -> Listener | None:
    """The listener that a `progress=` argument asks for."""
    if callable(progress):
        return progress
    if progress not in (True, False, None):
        raise InputError(f"progress must be True, False or a function, not {progress!r:.60}")
    return ProgressLines() if progress else None


def solve(
    objective: Form,
    budget: float,
    costs: Any = None,
    solver: SolverLike = "exact",
    *,
    time_limit: float | None = None,
    gap: float = 0.0,
    seed: int = 0,
    start: Iterable[int] | None = None,
    progress: bool | Listener = False,
    **constraints: Unpack[Constraints],
) -> Result:
    """The best set that `solver` finds among those whose `costs` (default 1 each) fit `budget`.

    Every solver stops after `time_limit` seconds; without one, only those that could go on and on get
    the default limit. An exact solver also stops once it is proven within the share `gap` of the
    optimum. `seed` is for solvers that draw lots. `constraints` are include, exclude, max_items,
    min_cost, limits, conflicts, groups with group_limit or group_minimum, and parents.

    `start` is a feasible set to begin from; the result is never worse. `progress=True` prints the best
    value, the bound and the gap as they change. A function in its place is called with the best result
    so far, a few times a second, and stops the solve by returning True.

    >>> from optsum.objectives import Additive
    >>> solve(Additive([6, 5, 5]), 10, costs=[6, 5, 5]).selected
    [1, 2]
    """
    check_limits(time_limit, gap, seed)
    problem = _problem(objective, budget, costs, constraints)
    return run_solver(
        problem,
        find_solver(solver).bind(None),
        time_limit,
        gap,
        seed,
        start=None if start is None else problem.checked_set(start, "start"),
        listener=listener_for(progress),
    )


def best_sets(
    objective: Form,
    budget: float,
    costs: Any = None,
    solver: str = "exact",
    *,
    k: int | None = None,
    cap: int = 1000,
    time_limit: float | None = None,
    **constraints: Unpack[Constraints],
) -> Ranking:
    """The `k` best sets, or without `k` all optimal sets up to `cap`, within one `time_limit`.

    `solver` must be exact; the other parameters are those of `solve`.

    >>> from optsum.objectives import Additive
    >>> [result.selected for result in best_sets(Additive([1, 3, 2]), 1, k=2)]
    [[1], [2]]
    """
    check_limits(time_limit)
    chosen = find_solver(solver)
    if not chosen.exact:
        raise InputError(f"ranking sets takes an exact solver, not {chosen.typed}")
    problem = _problem(objective, budget, costs, constraints)
    return ranked_sets(problem, chosen.bind(None), cap if k is None else k, k is None, time_limit)
