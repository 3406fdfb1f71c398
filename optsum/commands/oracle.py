"""ROUGE-optimal sentence labels for a corpus, one row a document."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from optsum.algorithms.ranking import Ranking, ranked_sets
from optsum.algorithms.result import Result
from optsum.commands.inputs import sources
from optsum.commands.solve_rows import relate, result_row
from optsum.errors import InputError, SolverError
from optsum.experiments.runs import Rows, collect, run_jobs
from optsum.forms.overlap import Overlap
from optsum.instance import Instance, located
from optsum.io.row_fields import Row
from optsum.io.rows import Output
from optsum.methods import Objective, Solver
from optsum.metrics.extracts import extracts
from optsum.registry import find_objective, find_solver
from optsum.resources import load_settings
from optsum.settings import Settings
from optsum.task import Task

OBJECTIVE = "rouge:n=1+2:measure=f"
CAP = 100


@dataclass(frozen=True)
class _Plan:
    objective: Objective
    solver: Solver
    budget: float | None
    settings: Settings
    in_sentences: Settings  # for an instance that brings no unit of its own
    best_reference: bool
    sets: int | None  # how many label sets to list at most
    only_optimal: bool


def _task(plan: _Plan, instance: Instance) -> Task:
    own_budget = instance.budget is not None and plan.budget is None
    own_unit = own_budget or instance.costs is not None or instance.extra.get("unit")
    task = Task(instance, plan.settings if own_unit else plan.in_sentences, plan.budget)
    if not instance.references:
        raise InputError("there are no references; name their field with --references-field")
    if task.problem(plan.objective).n != len(task.document.sentences):
        raise InputError(f"{plan.objective.typed} does not choose whole sentences")
    return task


def _label_sets(plan: _Plan, task: Task, best: Result) -> Ranking:
    problem = task.problem(plan.objective)
    if isinstance(problem.form, Overlap) and best.upper_bound == 0 and not best.selected:
        # All other sets score 0 too and are padding, which ranking would find out one by one.
        only = Ranking([best])
        only.complete = True
        return only
    most, limit = plan.sets or 1, task.settings.time_limit
    return ranked_sets(problem, plan.solver.bind(task), most, plan.only_optimal, limit)


def _label(plan: _Plan, instance: Instance) -> list[Row]:
    objective, solver = plan.objective, plan.solver
    with located(instance):
        task = _task(plan, instance)
        problem, texts = task.problem(objective), extracts(task.document)
        try:
            result = task.solve(objective, solver)
            results = _label_sets(plan, task, result) if plan.sets else Ranking()
        except SolverError as error:
            raise SolverError(f"{instance.origin or instance.id}: {solver.typed} {error}") from None
    result = results[0] if results else result
    row = result_row(task, objective, solver, result)
    relate([row], problem.form.has_ratio)
    row["rouge"] = texts.scores(result.selected, plan.best_reference)
    row["labels"] = labels = [0] * problem.n
    for item in result.selected:
        labels[item] = 1
    row["source"] = None if instance.sentences else task.document.sentences
    if plan.sets:
        row["sets"] = [
            {"selected": r.selected, "value": r.value, "rouge": texts.scores(r.selected, plan.best_reference)}
            for r in results
        ]
        row["sets_complete"] = results.complete
    return [row]


def _plan(
    objective: Objective,
    solver: Solver,
    budget: float | None,
    settings: Settings,
    top: Any,
    every: bool,
    cap: Any,
) -> _Plan:
    if top is not None and every:
        raise InputError("ask for --all-optimal or for --top K, not both")
    if cap is not None and not every:
        raise InputError("--cap limits --all-optimal; --top K needs none")
    sets = (CAP if cap is None else cap) if every else top
    if sets is not None and not (isinstance(sets, int) and sets >= 1):
        raise InputError(f"the number of label sets must be a whole number above 0, not {sets!r}")
    if sets and (not solver.exact or settings.gap):
        raise InputError("listing label sets takes an exact solver and no --gap")
    best = any(spec.keywords.get("references") == "best" for _, spec in objective.terms)
    in_sentences = replace(settings, unit=settings.unit or "sentences")
    return _Plan(objective, solver, budget, settings, in_sentences, best, sets, every)


def oracle_rows(
    instances: Any,
    objective: str | None = None,
    solver: Any = None,
    budget: float | None = None,
    output: Output | None = None,
    *,
    top: int | None = None,
    all_optimal: bool = False,
    cap: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Generator[Row | InputError | SolverError, None, None]:
    """Rows in input order and in constant memory, with an error in the place of each bad instance."""
    settings = load_settings(**options)
    plan = _plan(
        find_objective(objective or OBJECTIVE),
        find_solver(solver or "exact"),
        budget,
        settings,
        top,
        all_optimal,
        cap,
    )
    asked = [plan.objective.signature, plan.solver.signature, budget, settings.unit]
    paths, found = sources(instances, settings)
    return run_jobs(
        partial(_label, plan),
        found,
        output,
        settings=["oracle", asked, plan.sets, all_optimal, settings.signature],
        inputs=paths,
        workers=jobs,
        scheduler=scheduler,
        label="Labelling" if progress else None,
    )


def oracle(
    instances: Any,
    objective: str = OBJECTIVE,
    solver: Any = "exact",
    budget: float | None = None,
    **options: Any,
) -> Rows:
    """The best sentences of each of `instances` (paths or `Instance`s) against its references.

    The budget counts sentences unless `unit` says otherwise; by default there are three. `options` are those
    of the command line, with underscores. Bad instances are logged and listed in the result's `errors`.
    """
    return collect(oracle_rows(instances, objective, solver, budget, **options))
