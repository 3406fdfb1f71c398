"""The property check on every instance x objective."""

from collections.abc import Generator
from dataclasses import asdict
from functools import partial
from typing import Any

from optsum.commands.check.findings import PROPERTIES
from optsum.commands.check.function import SAMPLES, TOLERANCE, check
from optsum.commands.compare.run import listed, objective_jobs
from optsum.commands.inputs import sources
from optsum.errors import InputError, NotApplicable, SolverError
from optsum.experiments.runs import Rows, collect, run_jobs
from optsum.instance import located
from optsum.io.row_fields import FORMAT_VERSION, Row
from optsum.io.rows import Output
from optsum.registry import find_objective
from optsum.resources import load_settings
from optsum.settings import Settings
from optsum.task import Task


def _check(budget: float | None, settings: Settings, how: dict[str, Any], job: Any) -> list[Row]:
    instance = job.instance
    row = {"instance": instance.id, "objective": job.objective.typed, "status": "checked", "reason": None}
    # Properties do not depend on the budget, though some objectives' defaults do.
    unbudgeted = instance.numeric is not None and instance.budget is None and budget is None
    with located(instance):
        task = Task(instance, settings, 1 if unbudgeted else budget)
        try:
            form = task.problem(job.objective).form
        except NotApplicable as error:
            return [row | {"status": "skipped", "reason": str(error).removeprefix(f"{instance.origin}: ")}]
        found = check(form, seed=settings.seed, **how)
    if instance.numeric is None and len(sentences := task.document.sentences) == form.n:
        quoted = {item for example in found.counterexamples.values() for item in example.sets[-1]}
        found.sentences = {item: sentences[item] for item in sorted(quoted)}
    row |= {name: getattr(found, name) for name in PROPERTIES} | asdict(found)
    signature = task.signature(job.objective, None, **how)
    fixed = {"signature": signature, "format_version": FORMAT_VERSION}
    return [row | {"bounds": found.bounds, "explanation": str(found)} | fixed]


def check_rows(
    instances: Any,
    objectives: Any = (),
    output: Output | None = None,
    *,
    budget: float | None = None,
    exhaustive: bool | None = None,
    samples: int = SAMPLES,
    tolerance: float = TOLERANCE,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Generator[Row | InputError | SolverError, None, None]:
    """Rows as they finish, and an error in the place of each bad instance."""
    settings, objectives = load_settings(**options), [*map(find_objective, listed(objectives))]
    how = {"exhaustive": exhaustive, "samples": samples, "tolerance": tolerance}
    paths, found = sources(instances, settings)
    return run_jobs(
        partial(_check, budget, settings, how),
        objective_jobs(found, objectives),
        output,
        settings=["check", [o.signature for o in objectives], budget, how, settings.signature],
        inputs=paths,
        workers=jobs,
        scheduler=scheduler,
    )


def check_instances(instances: Any, objectives: Any = (), **options: Any) -> Rows:
    """One row for each instance and objective. `options` are those of the command line, with underscores."""
    return collect(check_rows(instances, objectives, **options))
