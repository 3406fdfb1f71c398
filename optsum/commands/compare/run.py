"""Every instance x objective x budget x solver, with ratios against the optimum."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from optsum.commands.compare.missteps import add_missteps
from optsum.commands.inputs import sources
from optsum.commands.solve_rows import new_row, relate, result_row
from optsum.errors import InputError, NotApplicable, SolverError
from optsum.experiments.runs import Interrupted, Rows, collect, run_jobs
from optsum.instance import Instance, located
from optsum.io.parallel import translation_of
from optsum.io.row_fields import Row
from optsum.io.rows import Output
from optsum.methods import Objective, Solver
from optsum.registry import find_objective, find_solver
from optsum.resources import load_settings
from optsum.settings import Settings
from optsum.task import Task
from optsum.text.document import Document
from optsum.text.settings import TextSettings

TEXT_OBJECTIVES = ("concepts", "facility-location", "saturated-coverage", "lin-bilmes")
TRANSLATED_OBJECTIVES = ("phrases", "phrases:compress=true")
# CBC joins the default solvers on coverage models of up to this many entries, where it is quick.
_CBC_OBJECTIVES, _CBC_ENTRIES = ("rouge", "concepts", "coverage"), 600


@dataclass(frozen=True)
class _Job:
    instance: Instance
    objective: Objective

    @property
    def origin(self) -> str:
        return self.instance.origin


def default_objectives(instance: Instance) -> Sequence[str]:
    if instance.numeric is not None:
        return [instance.numeric["objective"]]
    usual = TRANSLATED_OBJECTIVES if translation_of(instance) else TEXT_OBJECTIVES
    return ("rouge", *usual) if instance.references else usual


def objective_jobs(
    instances: Iterable[Instance | InputError], objectives: Sequence[Objective]
) -> Iterator[_Job | InputError]:
    for instance in instances:
        if isinstance(instance, InputError):
            yield instance
        else:
            try:
                with located(instance):
                    chosen = objectives or [find_objective(name) for name in default_objectives(instance)]
            except InputError as error:
                yield error
            else:
                yield from (_Job(instance, objective) for objective in chosen)


def _default_solvers(task: Task, objective: Objective) -> list[Solver]:
    names = ["greedy", "enumerate", *["apxopt"] * bool(task.instance.references), "exact"]
    if objective.terms[0][1].name in _CBC_OBJECTIVES:
        try:
            form = task.problem(objective).form
            names += ["cbc"] * (form.separable is not None and form.size <= _CBC_ENTRIES)
        except NotApplicable:
            pass
    solvers = [find_solver(name) for name in names]
    try:
        return [solver for solver in solvers if task.suits(objective, solver)]
    except NotApplicable:
        return solvers


@lru_cache(1)
def _document(text: TextSettings, origin: str, *items: tuple[str, ...]) -> Document:
    """Consecutive jobs are mostly on one instance."""
    return Document(Instance(origin, origin, items[0], items[1], references=items[2]), text)


def _row(task: Task, objective: Objective, solver: Solver) -> Row:
    try:
        row = result_row(task, objective, solver, task.solve(objective, solver))
    except NotApplicable as error:
        reason = str(error).removeprefix(f"{task.instance.origin}: ")
        return new_row(task, objective, solver, status="skipped", reason=reason)
    except InputError:
        raise
    except Exception as error:
        reason = str(error) if isinstance(error, SolverError) else f"{type(error).__name__}: {error}"
        return new_row(task, objective, solver, status="failed", reason=reason)
    return row


def _add_rouge(rows: list[Row], instance: Instance, settings: Settings) -> None:
    """The official scores, so that a report can tell whether optimizing better summarizes better."""
    scored = [row for row in rows if row["sentences"] is not None and instance.references]
    if scored:
        from optsum.metrics.rouge import RougeSettings, rouge_batch

        how = RougeSettings(measures=("rouge-1", "rouge-2"), text=settings.text)
        scores = rouge_batch([row["sentences"] for row in scored], [instance.references] * len(scored), how)
        for row, score in zip(scored, scores):
            row["rouge"] = score


def _compare(
    solvers: Sequence[Solver], budgets: Sequence[Any], settings: Settings, missteps: bool, job: _Job
) -> list[Row]:
    instance, objective = job.instance, job.objective
    rows: list[Row] = []
    texts = (instance.sentences, instance.documents, instance.references)
    with located(instance):
        for budget in budgets:
            task = Task(
                instance, settings, budget, _document(settings.text, instance.origin or instance.id, *texts)
            )
            group: list[Row] = []
            try:
                for solver in solvers or _default_solvers(task, objective):
                    group.append(_row(task, objective, solver))
            except KeyboardInterrupt:
                raise Interrupted(rows + group) from None
            finally:
                if any(row["value"] is not None for row in group):
                    relate(group, task.problem(objective).form.has_ratio)
            if missteps:
                add_missteps(task, objective, group)
            rows += group
        _add_rouge(rows, instance, settings)
    return rows


def listed(values: Any) -> list[Any]:
    single = isinstance(values, str | os.PathLike) or not isinstance(values, Iterable)
    return [] if values is None else list(dict.fromkeys([values] if single else values))


def compare_rows(
    instances: Any,
    objectives: Any = (),
    solvers: Any = (),
    budgets: Any = (),
    output: Output | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    missteps: bool = False,
    **options: Any,
) -> Generator[Row | InputError | SolverError, None, None]:
    """Rows as they finish, and an error in the place of each bad instance."""
    settings, objectives, budgets = load_settings(**options), listed(objectives), listed(budgets) or [None]
    objectives = [find_objective(objective) for objective in objectives]
    chosen = [find_solver(solver) for solver in listed(solvers)]
    asked = [[o.signature for o in objectives], [s.signature for s in chosen], budgets, settings.unit]
    paths, found = sources(instances, settings)
    return run_jobs(
        partial(_compare, chosen, budgets, settings, missteps),
        objective_jobs(found, objectives),
        output,
        settings=["compare", asked, settings.signature, missteps],
        inputs=paths,
        workers=jobs,
        scheduler=scheduler,
        label="Comparing" if progress else None,
    )


def compare(
    instances: Any, objectives: Any = (), solvers: Any = (), budgets: Any = (), **options: Any
) -> Rows:
    """Run `solvers` on `objectives` for paths or `Instance`s; each argument takes one value or a list.

    `options` are those of the command line, with underscores. Bad instances are logged and listed in
    the result's `errors`.
    """
    return collect(compare_rows(instances, objectives, solvers, budgets, **options))
