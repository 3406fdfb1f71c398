"""Named systems, each an objective with a solver or a baseline, run on one instance."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optsum.algorithms.result import Result
from optsum.algorithms.solve import run_solver
from optsum.commands.solve_rows import result_row
from optsum.commands.summarize import DEFAULT_OBJECTIVE
from optsum.errors import InputError, NotApplicable, SolverError, unknown_name
from optsum.forms.functions import Additive
from optsum.instance import Instance
from optsum.io.parallel import translation_of
from optsum.io.row_fields import Row
from optsum.methods import Objective, Solver
from optsum.registry import OBJECTIVES, SOLVERS, find_objective, find_solver, split_system
from optsum.settings import Settings
from optsum.signature import Signature
from optsum.spec import split_name
from optsum.task import Task

FLOORS, CEILINGS = ("random", "lead"), ("apxopt", "oracle")
DEFAULT_SYSTEMS = ("textrank", "lexrank", "mmr", "lin-bilmes", "concepts/greedy", "concepts")
DRAWS = 50  # of `random`, whose scores are their mean
_KEPT = ("status", "reason", "selected", "cost", "value", "upper_bound", "seconds", "sentences", "note")


@dataclass(frozen=True)
class System:
    name: str
    objective: Objective | None  # None for a baseline
    solver: Solver

    @property
    def signature(self) -> str:
        named = {"objective": self.objective} if self.objective else {}
        return Signature.of(**named, solver=self.solver)


def _is_baseline(solver: Solver) -> bool:
    return solver.traits.kind == "baseline"


def _system(name: str, oracle: str) -> System:
    """`OBJECTIVE` (solved exactly), `OBJECTIVE/SOLVER`, a baseline, or `oracle`."""
    objective, solver = split_system(name)
    head = split_name(objective or solver)[0]
    if head == "oracle":
        return System(name, find_objective(oracle), find_solver(solver or "exact"))
    if name == "apxopt" and oracle != "rouge":  # both ceilings aim at what the table shows
        return System(name, find_objective(oracle), find_solver("greedy"))
    if objective:
        return System(name, find_objective(objective), find_solver(solver or "exact"))
    if head not in SOLVERS.names() and not head.endswith(".py"):
        raise unknown_name("system", head, ["oracle", *OBJECTIVES.names(), *SOLVERS.names()])
    chosen = find_solver(name)
    if chosen.traits.objective:
        return System(name, find_objective(chosen.traits.objective), chosen)
    return System(name, None if _is_baseline(chosen) else find_objective(DEFAULT_OBJECTIVE), chosen)


def choose_systems(
    named: Sequence[str],
    objectives: Sequence[str],
    solvers: Sequence[str],
    bounds: Sequence[str],
    oracle: str,
) -> list[System]:
    """Each objective goes with each solver that is no baseline. Floors come first and ceilings last."""
    paired = [name for name in solvers if objectives and not _is_baseline(find_solver(name))]
    names = [*named, *(name for name in solvers if name not in paired)]
    names += [f"{objective}/{solver}" for objective in objectives for solver in paired] or objectives
    floors, ceilings = ([name for name in group if name in bounds] for group in (FLOORS, CEILINGS))
    middle = [name for name in dict.fromkeys(names) if name not in bounds]
    return [_system(name, oracle) for name in (*floors, *middle, *ceilings)]


def _check_language(task: Task, system: System) -> None:
    """Untranslated text stands in for its own translation, which suits references in its language only."""
    if translation_of(task.instance) is None and system.solver.traits.translates:
        document = task.document
        known = {token for tokens in document.tokens() for token in tokens}
        wanted = document.tokenize(" ".join(document.references))
        if sum(token in known for token in wanted) < len(wanted) / 3:
            raise InputError(
                f"the references seem to be in another language than the text, so {system.name} needs a "
                "translation; give --translation, or a field `translations`"
            )


def _solve(task: Task, system: System) -> dict[str, Any]:
    _check_language(task, system)
    if system.objective:
        return result_row(task, system.objective, system.solver, task.solve(system.objective, system.solver))
    sentences, settings = task.document.sentences, task.settings
    problem = task.constrain(Additive(np.zeros(len(sentences))))
    seeds = [settings.seed]
    if system.solver.signature == "random":
        # Seeded by the id too, or all texts would be lucky together.
        entropy = [settings.seed, zlib.crc32(task.instance.id.encode())]
        seeds = np.random.SeedSequence(entropy).generate_state(DRAWS).tolist()
    solver = system.solver.bind(task)
    results: list[Result] = [run_solver(problem, solver, settings.time_limit, settings.gap, s) for s in seeds]
    draws = [[sentences[item] for item in result.selected] for result in results]
    return vars(results[0]) | {"sentences": draws[0], "draws": draws, "value": None, "upper_bound": None}


def run_systems(
    systems: Sequence[System], instance: Instance, settings: Settings, budget: float | None
) -> list[Row]:
    """One row a system, not yet scored; `sentences` is None unless it gave a summary."""
    task, rows = Task(instance, settings, budget), []
    for system in systems:
        try:
            found = _solve(task, system)
        except NotApplicable as error:
            found = {"status": "skipped", "reason": str(error).removeprefix(f"{instance.origin}: ")}
        except InputError:
            raise
        except Exception as error:
            kind = "" if isinstance(error, SolverError) else f"{type(error).__name__}: "
            found = {"status": "failed", "reason": f"{kind}{error}"}
        signature = task.signature(system.objective, system.solver)
        row = {"id": instance.id, "system": system.name, "budget": task.budget, "unit": task.unit}
        row |= {name: found.get(name) for name in _KEPT}
        rows.append(row | {"draws": found.get("draws"), "signature": signature})
    return rows


def oracle_objective(metric: str, measure: str, reference_mode: str) -> str:
    """The objective whose optimum is the highest official score of this kind; F stands in for precision."""
    parts = ["rouge:n=2:cross=true" if metric == "rouge-2" else "rouge"]
    if measure != "recall":
        parts.append("measure=f")
    if reference_mode == "best":
        parts.append("references=best")
    return ":".join(parts)
