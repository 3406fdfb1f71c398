"""Objectives and solvers by name.

A module `optsum/objectives/NAME.py` with `build(task, *, ...)` is an objective, and a module
`optsum/baselines/NAME.py` with `select(task, problem, run, *, ...)` is a solver that needs the text.
Modules whose names begin with an underscore are neither.
"""

import pkgutil
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from optsum.algorithms import exact
from optsum.algorithms.heuristics import enumeration, greedy, local_search, orderings
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.errors import InputError, unknown_name
from optsum.spec import Spec, parse


def _backend(name: str, title: str) -> Callable[[Problem, Run], Answer]:
    def solve(problem: Problem, run: Run) -> Answer:
        return exact.by_program(name, problem, run)

    solve.__doc__ = f"The objective's integer program, by {title}."
    return solve


_BACKENDS = {"cbc": "CBC", "scip": "SCIP", "highs": "HiGHS", "cp-sat": "CP-SAT", "pulp": "CBC through PuLP"}

EXACT_SOLVERS: dict[str, Callable[..., Answer]] = {
    "exact": exact.exact,
    "search": exact.search,
    "brute-force": exact.brute_force,
    **{name: _backend(name, title) for name, title in _BACKENDS.items()},
}
SOLVERS: dict[str, Callable[..., Answer]] = {
    "greedy": greedy.greedy,
    "greedy-max": greedy.greedy_max,
    "stochastic": greedy.stochastic,
    "enumerate": enumeration.enumerate_seeds,
    "local-search": local_search.local_search,
    **EXACT_SOLVERS,
    "lead": orderings.lead,
    "random": orderings.random_order,
}


@cache
def _modules(package: str) -> list[str]:
    found = pkgutil.iter_modules(import_module(f"optsum.{package}").__path__)
    return sorted(module.name.replace("_", "-") for module in found if not module.name.startswith("_"))


def objective_names() -> list[str]:
    return _modules("objectives")


def solver_names() -> list[str]:
    return [*SOLVERS, *_modules("baselines")]


def _find_objective(name: str) -> Callable[..., Any]:
    if name not in objective_names():
        raise unknown_name("objective", name, objective_names())
    return import_module(f"optsum.objectives.{name.replace('-', '_')}").build


def _find_solver(name: str) -> Callable[..., Any]:
    if name not in solver_names():
        raise unknown_name("solver", name, solver_names())
    return SOLVERS.get(name) or import_module(f"optsum.baselines.{name.replace('-', '_')}").select


@lru_cache(256)
def objective_terms(text: str) -> list[tuple[float, Spec]]:
    """One objective, or a sum such as `2*concepts + facility-location`."""
    terms = []
    for term in re.split(r"\s+\+\s+", text.strip()):
        weight, _, name = term.rpartition("*")
        try:
            factor = float(weight or 1)
        except ValueError:
            raise InputError(f"'{term}': a weight must be a number, as in 2*concepts") from None
        terms.append((factor, parse(name, _find_objective)))
    return terms


def objective_signature(text: str) -> str:
    return " + ".join(str(spec) if w == 1 else f"{w:.12g}*{spec}" for w, spec in objective_terms(text))


@lru_cache(256)
def solver_spec(text: str) -> Spec:
    return parse(text, _find_solver)
