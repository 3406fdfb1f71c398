"""Score given summaries, or run named systems and score theirs."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

from optsum.commands.evaluate.jobs import BATCH, Evaluator, batches, nested
from optsum.commands.evaluate.scores import Estimate, Scores
from optsum.commands.evaluate.tables import render
from optsum.commands.inputs import sources
from optsum.errors import InputError, SolverError, unknown_name
from optsum.experiments.runs import Rows, collect, run_jobs
from optsum.instance import Instance
from optsum.io import entries as given
from optsum.io.fields import to_instance
from optsum.io.options import Fields, names
from optsum.io.records import given_records
from optsum.io.row_fields import Row
from optsum.io.rows import Output
from optsum.metrics.scoring import Scoring
from optsum.metrics.settings import MetricSettings, RougeSettings
from optsum.resources import load_settings
from optsum.settings import Settings

Entries = Iterable[given.Entry | InputError]


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _several(value: Any) -> list[Any]:
    return (
        []
        if value is None
        else [value]
        if _is_path(value) or isinstance(value, Instance | dict)
        else [*value]
    )


def _entries(
    data: list[Any], summary_field: Fields, settings: Settings, runs: bool, source: bool
) -> tuple[Entries, bool]:
    """The entries of paths, instances or dictionaries, and whether they bring summaries."""
    reading, first = settings.reading, data[0]
    if isinstance(first, Instance):
        brought = False
    elif isinstance(first, dict):
        brought = given.are_summaries(given_records(data, reading), reading)
    elif os.path.isfile(first) or os.path.isdir(first):
        brought = given.are_summaries(given_records([first], reading), reading)
    else:
        brought = not runs  # a pipe cannot be looked into and then read again
    if brought or summary_field:
        records = given_records(data, reading)
        return given.record_entries(records, tuple(names(summary_field)), reading, with_source=source), True
    if isinstance(first, dict):
        data = [to_instance(own, str(k), f"record {k}", reading) for k, own in enumerate(data, 1)]
    found = sources(data, settings)[1]
    return (one if isinstance(one, InputError) else given.Entry(one, {}) for one in found), False


def evaluate_rows(
    data: Any = None,
    systems: Any = (),
    metrics: Any = (),
    output: Output | None = None,
    *,
    summaries: Mapping[str, Any] | None = None,
    reference_columns: Any = (),
    source: Any = None,
    summary_field: Fields = (),
    objectives: Any = (),
    solvers: Any = (),
    budget: float | None = None,
    bounds: bool = True,
    reference_mode: str = "pooled",
    word_limit: int | None = None,
    byte_limit: int | None = None,
    measure: str | None = None,
    against: str | None = None,
    confidence: float = 0.95,
    resamples: int = 1000,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> tuple[Iterator[Row | InputError | SolverError], Scores]:
    """Rows as they finish, with an error in the place of each bad record; and a `Scores` to add them to."""
    settings, data = load_settings(**options), _several(data)
    rouge = RougeSettings(
        references=reference_mode, text=settings.text, word_limit=word_limit, byte_limit=byte_limit
    )
    scoring = Scoring(
        names(tuple(_several(metrics))), MetricSettings(rouge, settings.embeddings, settings.labelled_reviews)
    )
    named = [_several(systems), _several(objectives), _several(solvers)]
    runs, brought = any(named), True
    if summaries and not data:
        entries: Entries = given.aligned_entries(
            summaries, reference_columns, source, settings.reading.encoding
        )
    elif data and not summaries:
        entries, brought = _entries(data, summary_field, settings, runs, runs or "source" in scoring.needs)
        runs |= not brought
    else:
        raise InputError("give either data, or summaries with their references")
    # At a fixed length it is recall that papers report.
    measure = measure or ("recall" if runs and settings.unit != "sentences" else "f")
    scores = Scores(scoring, measure, against, confidence, resamples, settings.seed)

    run, chosen = None, []
    if runs:
        from optsum.commands.evaluate import systems as running

        around = (*running.FLOORS, *running.CEILINGS * ("references" in scoring.needs)) * bounds
        middle = named[0] if any(named) else running.DEFAULT_SYSTEMS
        oracle = running.oracle_objective(scores.ceiling_metric, measure, reference_mode)
        chosen = running.choose_systems(middle, named[1], named[2], around, oracle)
        if against and not brought and against not in (known := [system.name for system in chosen]):
            raise unknown_name("system to test against", against, known)
        run = partial(running.run_systems, chosen, settings=settings, budget=budget)
    flat = bool(
        output and (output.format == "csv" if output.format else str(output.path).lower().endswith(".csv"))
    )
    split = options.get("split") == "auto"
    asked = [
        [(s.name, s.signature) for s in chosen],
        budget,
        settings.unit,
        summary_field,
        [*(summaries or ())],
    ]
    outcomes = run_jobs(
        Evaluator(scoring, run, split, flat),
        batches(entries, scoring.needs | ({"source"} if runs else set()), 1 if runs else BATCH),
        output,
        settings=["evaluate", asked, split, scoring.metrics, scoring.signature, settings.signature],
        inputs=[*filter(_is_path, [*data, *(summaries or {}).values(), *reference_columns, source])],
        # Sending texts and rows between processes takes about as long as ROUGE does.
        workers=jobs or (None if runs or scoring.metrics != scoring.measures else 1),
        scheduler=scheduler,
        label="Evaluating" if progress else None,
    )
    return (nested(o, scoring.metrics) if flat and isinstance(o, dict) else o for o in outcomes), scores


class Evaluation(Rows):
    """One row for each record and system."""

    scores: Scores

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Each system's score on each metric, with its interval and p-value."""
        return self.scores.estimates()

    def table(self, format: str = "table") -> str:
        """As "table", "table-csv", "markdown" or "latex"."""
        return render(self.scores, self.estimates, format)

    def __str__(self) -> str:
        return self.table()


def evaluate(
    data: Any = None,
    systems: Any = (),
    metrics: Any = (),
    *,
    summaries: Any = None,
    references: Any = None,
    **options: Any,
) -> Evaluation:
    """Score the summaries in `data` (paths, dictionaries or `Instance`s), or those that `systems` make of it.

    Or give `summaries` and `references`, each a list or a file with one a line; `summaries` may also map
    systems' names to such. `options` are those of the command line, with underscores.
    """
    if summaries is not None and not isinstance(summaries, Mapping):
        summaries = {given.UNNAMED: summaries}
    columns = [] if references is None else [references]
    outcomes, scores = evaluate_rows(
        data, systems, metrics, summaries=summaries, reference_columns=columns, **options
    )
    rows = collect(outcomes)
    evaluation = Evaluation(rows)
    evaluation.errors, evaluation.scores = rows.errors, scores
    for row in rows:
        scores.add(row)
    for message in scores.messages():
        logging.getLogger("optsum").warning(message)
    return evaluation
