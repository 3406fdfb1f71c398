"""Runs a user's solver, `solve(problem, time_limit)`, which returns item indices."""

import inspect
import operator
from collections.abc import Callable, Iterable

from optsum.algorithms import isolation
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.errors import SolverError
from optsum.jit import clock
from optsum.plugins import LOADED_FILES

OwnSolver = Callable[[Problem, float], Iterable[int]]
_LOADING_SECONDS = 120.0
_GRACE_SECONDS = 0.5


def in_process(solve: OwnSolver, problem: Problem, run: Run) -> Answer:
    """For a Python function, which may rely on the caller's state and must keep the limit itself."""
    return _answer(_indices(solve, problem, run.remaining))


def isolated(solve: OwnSolver, problem: Problem, run: Run) -> Answer:
    """For a plug-in. It runs in a child process, which is stopped at the limit; its imports are not timed."""
    try:
        with clock.paused():
            isolation.call(_load, (*LOADED_FILES, solve), _LOADING_SECONDS)
        return _answer(
            isolation.call(_indices, (solve, problem, run.remaining), run.remaining + _GRACE_SECONDS)
        )
    except TimeoutError:
        raise SolverError("gave no answer within the time limit") from None


def _load(*functions: Callable[..., object]) -> None:
    for function in functions:
        inspect.unwrap(function)


def _answer(selected: list[int]) -> Answer:
    return Answer(selected, method="own solver", repairable=False)


def _indices(solve: OwnSolver, problem: Problem, time_limit: float) -> list[int]:
    answer = solve(problem, time_limit)
    try:
        return [operator.index(item) for item in answer]
    except TypeError:
        raise SolverError(f"must return item indices, not {answer!r:.80}") from None
