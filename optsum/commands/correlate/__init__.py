"""How well scoring functions agree with human judgements, topic by topic."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from optsum.commands.correlate.scores import BUILT_IN, FROM_REFERENCES, FROM_SOURCE, LENGTH, topic_scores
from optsum.errors import InputError, unknown_name
from optsum.experiments.runs import Rows, collect
from optsum.importance.model import take_parameters
from optsum.instance import located
from optsum.io.field_names import matching, plain
from optsum.io.judgements import Topic, read_topics, score_names
from optsum.io.options import Fields, names
from optsum.io.records import given_records
from optsum.io.row_fields import Row
from optsum.metrics.correlation import METHODS, correlations
from optsum.metrics.significance import bootstrap_interval
from optsum.resources import load_settings

# Fields that are not taken for human scores unless they are named.
_NOT_HUMAN = re.compile(
    r"(rouge|bert|bart|mover|js[-_]|bleu|meteor|chrf|unnamed).*"
    r"|docid|(.*_)?(id|index|judge|annotator|rater|worker)"
)


def _humans(asked: Fields, fields: Mapping[str, bool], metrics: Sequence[str]) -> list[str]:
    for name in names(asked):
        if not matching(name, tuple(fields)):
            raise unknown_name("human score", name, fields)
    usual = [
        name for name in fields if fields[name] and name not in metrics and not _NOT_HUMAN.fullmatch(name)
    ]
    found = [key for name in names(asked) for key in matching(name, tuple(fields))] or usual
    if not found:
        raise InputError(
            f"no human scores among the fields {', '.join(fields) or '(none)'}; name one with --human"
        )
    return list(dict.fromkeys(found))


def _metrics(asked: Fields, fields: Mapping[str, bool], topics: Sequence[Topic]) -> list[str]:
    """Built-in functions by name or pattern, else fields of the input. By default, all that apply."""
    found = []
    for name in names(asked):
        built_in = matching(name, BUILT_IN)
        if not (own := built_in or matching(plain(name), tuple(fields))):
            raise unknown_name("metric", name, [*BUILT_IN, *fields])
        found += own
    if not found:
        found += FROM_SOURCE * any(topic.instance.sentences or topic.instance.documents for topic in topics)
        found += FROM_REFERENCES * any(topic.instance.references for topic in topics)
    if not found:
        raise InputError(
            "there are neither source texts nor references; name them with --text-field or --references-field"
        )
    return list(dict.fromkeys(found if names(asked) else [*found, LENGTH]))


def correlation_rows(
    paths: Any,
    human: Fields = (),
    metrics: Fields = (),
    *,
    summary_field: Fields = (),
    confidence: float = 0.95,
    resamples: int = 1000,
    **options: Any,
) -> Iterator[Row | InputError]:
    model = take_parameters(options)
    settings = load_settings(**options)
    bootstrap_interval([0.0], confidence, resamples)  # refuses bad values before the work
    given: list[Any] = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    records = given_records(given, settings.reading)
    topics, errors = read_topics(records, tuple(names(summary_field)), settings.reading)
    yield from errors
    if not topics:
        return
    if all(len(topic.judged) < 2 for topic in topics):
        raise InputError("no topic has two summaries to compare; name the field of the topic with --id-field")
    fields = score_names(topics)
    chosen = _metrics(metrics, fields, topics)
    humans = _humans(human, fields, chosen)
    found: dict[tuple[str, str], list[Any]] = {(name, metric): [] for name in humans for metric in chosen}
    for topic in topics:
        try:
            judged = {name: topic.column(name) for name in (*humans, *chosen) if name in fields}
            with located(topic.instance):
                scores = judged | topic_scores(topic, chosen, settings, model)
        except InputError as error:
            yield error
            continue
        for (name, metric), outcomes in found.items():
            outcomes.append(correlations(judged[name], scores[metric]))
    signature = "|".join([*(f"{key}:{value}" for key, value in model.items()), settings.signature])
    for (name, metric), outcomes in found.items():
        if not outcomes:  # every topic gave an error
            return
        usable = np.array([outcome.values for outcome in outcomes if not outcome.reason])
        row: Row = {"human": name, "metric": metric}
        for column, method in enumerate(METHODS):
            row |= dict.fromkeys((method, f"{method}_low", f"{method}_high"))
            if len(usable):
                row[method] = float(usable[:, column].mean())
            if len(usable) > 1:
                interval = bootstrap_interval(usable[:, column], confidence, resamples, settings.seed)
                row[f"{method}_low"], row[f"{method}_high"] = interval
        yield row | {
            "topics": len(usable),
            "skipped": dict(Counter(outcome.reason for outcome in outcomes if outcome.reason)),
            "missing_human": sum(outcome.unjudged for outcome in outcomes),
            "missing_metric": sum(outcome.unscored for outcome in outcomes),
            "signature": signature,
        }


def correlate(paths: Any, human: Fields = (), metrics: Fields = (), **options: Any) -> Rows:
    """A row for each human score and scoring function: mean correlations within topics, with intervals.

    `paths` are files, or records as dictionaries. `options` are those of the command line, with underscores.
    """
    return collect(correlation_rows(paths, human, metrics, **options))
