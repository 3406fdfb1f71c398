"""Named systems, each an objective with a solver or a baseline, run on one instance."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from optsum.algorithms.solve import run_solver
from optsum.commands.inputs import listed
from optsum.commands.solve_rows import result_row, unsolved
from optsum.errors import InputError, unknown_name
from optsum.forms.functions import Additive
from optsum.instance import Instance
from optsum.io.parallel import translation_of
from optsum.io.row_fields import Row
from optsum.methods import Objective, Solver
from optsum.options import Names
from optsum.registry import OBJECTIVES, SOLVERS, find_objective, find_solver, split_system
from optsum.settings import Settings
from optsum.signature import Signature
from optsum.spec import split_name
from optsum.task import Task

FLOORS, CEILINGS = ("random", "lead"), ("apxopt", "oracle")
DEFAULT_SYSTEMS = ("textrank", "lexrank", "mmr", "lin-bilmes", "concepts/greedy", "concepts", "salience")
DRAWS = 50  # of `random`, whose scores are their mean
_OUTCOME = ("status", "reason", "selected", "cost", "value", "upper_bound", "seconds", "timed_out")


class System(NamedTuple):
    objective: Objective | None  # None for a baseline
    solver: Solver

    @classmethod
    def of(cls, objective: str | None, solver: str) -> "System":
        return cls(find_objective(objective) if objective else None, find_solver(solver or "exact"))

    @property
    def signature(self) -> Signature:
        return Signature.of(objective=self.objective, solver=self.solver)


def _system(name: str, oracle: str) -> System:
    """`OBJECTIVE` (solved exactly), `OBJECTIVE/SOLVER`, a solver, or `oracle`."""
    objective, solver = split_system(name)
    head, _ = split_name(objective or solver)
    if head == "oracle":
        return System.of(oracle, solver)
    if name == "apxopt" and oracle != "rouge":  # both ceilings aim at what the table shows
        return System.of(oracle, "greedy")
    if objective:
        return System.of(objective, solver)
    if head not in SOLVERS.names() and not head.endswith(".py"):
        raise unknown_name("system", head, ["oracle", *OBJECTIVES.names(), *SOLVERS.names()])
    traits = find_solver(name).traits
    return System.of(traits.objective if traits.kind == "baseline" else "concepts", name)


def choose_systems(
    systems: Names, objectives: Names, solvers: Names, *, oracle: str, floors: bool, ceilings: bool
) -> dict[str, System]:
    """By name. Each objective goes with each solver that is no baseline. Floors come first, ceilings last."""
    systems, objectives, solvers = ([*map(str, listed(given))] for given in (systems, objectives, solvers))
    paired = [name for name in solvers if objectives and find_solver(name).traits.kind != "baseline"]
    named = [*systems, *(name for name in solvers if name not in paired)]
    if not named and not objectives:
        named = list(DEFAULT_SYSTEMS)
    chosen = {name: _system(name, oracle) for name in (*(FLOORS if floors else ()), *named)}
    for objective in objectives:
        pairs = {f"{objective}/{solver}": System.of(objective, solver) for solver in paired}
        chosen |= pairs or {objective: System.of(objective, "exact")}
    for name in CEILINGS if ceilings else ():
        chosen[name] = chosen.pop(name) if name in chosen else _system(name, oracle)
    return chosen


def oracle_objective(metric: str, measure: str, reference_mode: str) -> str:
    """The objective whose optimum is the highest official score of this kind; F stands in for precision."""
    parts = ["rouge:n=2:cross=true" if metric == "rouge-2" else "rouge"]
    if measure != "recall":
        parts.append("measure=f")
    if reference_mode == "best":
        parts.append("references=best")
    return ":".join(parts)


def run_systems(
    systems: Mapping[str, System], instance: Instance, settings: Settings, budget: float | None
) -> list[Row]:
    """One row a system, not yet scored. `draws` holds the sentences of each summary that it gave."""
    task, rows = Task(instance, settings, budget), []
    for name, (objective, solver) in systems.items():
        try:
            if solver.traits.translates and translation_of(instance) is None:
                _check_language(task, name)
            if objective:
                solved = result_row(task, objective, solver, task.solve(objective, solver))
                found: Row = {**solved, "draws": [solved["sentences"]]}
            else:
                found = _baseline(task, solver)
        except Exception as error:
            found = unsolved(error, instance) | {"draws": []}
        row = {"id": instance.id, "system": name, "budget": task.budget, "unit": task.unit}
        rows.append(
            row
            | {key: found.get(key) for key in (*_OUTCOME, "sentences", "note", "draws")}
            | {"signature": task.signature(objective, solver)}
        )
    return rows


def _check_language(task: Task, system: str) -> None:
    """Untranslated text stands in for its own translation, which suits references in its language only."""
    known = {token for tokens in task.document.tokens() for token in tokens}
    wanted = task.document.tokenize(" ".join(task.instance.references))
    if sum(token in known for token in wanted) < len(wanted) / 3:
        raise InputError(
            f"the references seem to be in another language than the text, so {system} needs a "
            "translation; give --translation, or a field `translations`"
        )


def _baseline(task: Task, solver: Solver) -> Row:
    sentences, settings = task.document.sentences, task.settings
    problem = task.constrain(Additive(np.zeros(len(sentences))))
    seeds = [settings.seed]
    if solver.signature == "random":
        # Seeded by the id too, or all texts would be lucky together.
        entropy = [settings.seed, zlib.crc32(task.instance.id.encode())]
        seeds = np.random.SeedSequence(entropy).generate_state(DRAWS).tolist()
    select = solver.bind(task)
    results = [run_solver(problem, select, settings.time_limit, settings.gap, seed) for seed in seeds]
    draws = [[sentences[item] for item in result.selected] for result in results]
    return vars(results[0]) | {"sentences": draws[0], "draws": draws, "value": None, "upper_bound": None}
