"""A solver as the user names it: one of ours, a `.py` file, or a Python function."""

import hashlib
import operator
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.errors import InputError, NotApplicable, SolverError
from optsum.jit import clock
from optsum.registry import EXACT_SOLVERS, SOLVERS, solver_spec
from optsum.spec import keywords

if TYPE_CHECKING:
    from optsum.task import Task

OwnSolver = Callable[[Problem, float], Iterable[int]]


@dataclass(frozen=True)
class Solver:
    """Refers to no file, so it can travel to a worker."""

    typed: str
    signature: str
    function: Callable[..., Answer]
    needs_text: bool = False
    exact: bool = False

    def bind(self, task: "Task | None") -> Callable[[Problem, Run], Answer]:
        if not self.needs_text:
            return self.function
        if task is None:
            raise NotApplicable(f"{self.typed} needs text; use it in summarize or compare")
        return partial(self.function, task)


def find_solver(solver: "str | Path | OwnSolver | Solver") -> Solver:
    if isinstance(solver, Solver):
        return solver
    if callable(solver):
        name = getattr(solver, "__name__", "own")
        return Solver(
            name,
            name,
            lambda problem, run: Answer(
                _indices(solver(problem, run.remaining)), method="own solver", repairable=False
            ),
        )
    return _from_file(Path(solver), str(solver)) if str(solver).endswith(".py") else _built_in(solver)


@lru_cache(256)
def _built_in(text: str) -> Solver:
    spec = solver_spec(text)
    function = partial(spec.function, **keywords(spec))
    return Solver(text, str(spec), function, spec.name not in SOLVERS, spec.name in EXACT_SOLVERS)


def _from_file(path: Path, typed: str) -> Solver:
    try:
        source = path.read_bytes()
        compile(source, typed, "exec")
    except OSError as error:
        raise InputError(f"{typed}: {error.strerror}") from None
    except SyntaxError as error:
        raise InputError(f"{typed}:{error.lineno}: {error.msg}") from None
    signature = f"{path.name}@{hashlib.sha256(source).hexdigest()[:8]}"
    return Solver(typed, signature, partial(_isolated, source, typed))


def _isolated(source: bytes, name: str, problem: Problem, run: Run) -> Answer:
    from optsum.algorithms import isolation

    try:
        with clock.paused():
            isolation.call(_load_only, (source, name), 120)
        return Answer(
            isolation.call(_call, (source, name, problem, run.remaining), run.remaining + 0.5),
            method="own solver",
            repairable=False,
        )
    except TimeoutError:
        raise SolverError("gave no answer within the time limit") from None


@cache
def _load(source: bytes, name: str) -> OwnSolver:
    module = ModuleType(f"optsum_solver_{hashlib.sha256(source).hexdigest()[:8]}")
    module.__file__, sys.modules[module.__name__] = name, module
    try:
        exec(compile(source, name, "exec"), vars(module))
    except ModuleNotFoundError as error:
        raise NotApplicable(f"needs the package {error.name}") from None
    if not callable(getattr(module, "solve", None)):
        raise InputError(f"{name} defines no function solve(problem, time_limit)")
    return module.solve


def _load_only(source: bytes, name: str) -> None:
    _load(source, name)


def _call(source: bytes, name: str, problem: Problem, time_limit: float) -> list[int]:
    return _indices(_load(source, name)(problem, time_limit))


def _indices(answer: Any) -> list[int]:
    try:
        return [operator.index(item) for item in answer]
    except TypeError:
        raise SolverError(f"must return item indices, not {answer!r:.80}") from None
