"""Entries in batches, and the rows of a batch."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.entries import UNNAMED, Entry
from optsum.io.row_fields import FORMAT_VERSION, Row
from optsum.metrics.rouge import MAX_TOKENS
from optsum.metrics.scoring import Scoring
from optsum.metrics.texts import Case
from optsum.text.sentences import split_sentences

BATCH = 512  # given summaries; enough to keep the batch scorer's speed


class Batch(list[Entry]):
    @property
    def origin(self) -> str:
        return self[0].instance.origin


def batches(
    entries: Iterable[Entry | InputError], needs: set[str], size: int
) -> Iterator[Batch | InputError]:
    """An entry that may be too long to score goes alone, so that it cannot fail its neighbours."""
    batch, count = Batch(), 0
    for entry in entries:
        if isinstance(entry, InputError):
            yield entry
            continue
        instance, summaries = entry
        place = instance.origin or instance.id
        if "references" in needs and not instance.references:
            yield InputError(f"{place}: no reference; name a --references-field, or a --references file")
        elif "source" in needs and not (instance.sentences or instance.documents):
            yield InputError(f"{place}: no source text; see --source, --text-field")
        else:
            alone = max(map(len, (*instance.references, *summaries.values())), default=0) > MAX_TOKENS
            if batch and alone:
                yield batch
                batch, count = Batch(), 0
            batch.append(entry)
            count += len(summaries) or 1
            if alone or count >= size:
                yield batch
                batch, count = Batch(), 0
    if batch:
        yield batch


@dataclass(frozen=True)
class Evaluator:
    scoring: Scoring
    run_systems: Callable[[Instance], list[Row]] | None
    split: bool  # find the sentences of given summaries and references
    flat: bool  # a column for each part of a score, for CSV

    def __call__(self, batch: Batch) -> list[Row]:
        rows: list[Row] = []
        cases: list[Case] = []
        for instance, summaries in batch:
            if self.split:
                instance = replace(instance, references=tuple(map(self._lines, instance.references)))
                summaries = {system: self._lines(summary) for system, summary in summaries.items()}
            references, source = instance.references, instance.sentences or instance.documents
            for system, summary in summaries.items():
                rows.append(
                    {"id": instance.id} if system == UNNAMED else {"id": instance.id, "system": system}
                )
                cases.append(Case(summary, references, source))
            for row in self.run_systems(instance) if self.run_systems else ():
                rows.append(row | {"draws": len(row["draws"])})
                for sentences in row["draws"]:
                    summary = "\n".join(" ".join(sentence.split()) for sentence in sentences)
                    cases.append(Case(summary, references, source))
        scored, signature = iter(self.scoring.score(cases)), self.scoring.signature
        for row in rows:
            own = row.pop("signature", None)
            if draws := row.get("draws", 1):
                scores = next(scored) if draws == 1 else _mean(list(islice(scored, draws)))
                row |= _flattened(scores) if self.flat else scores
            row["signature"], row["format_version"] = own | signature if own else signature, FORMAT_VERSION
        return rows

    def _lines(self, text: str) -> str:
        settings = self.scoring.settings.rouge.text
        return "\n".join(part for line in text.split("\n") for part in split_sentences(line, settings))


def _mean(values: list[Any]) -> Any:
    """Of numbers, or part by part of dictionaries or lists."""
    if isinstance(values[0], dict):
        return {key: _mean([value[key] for value in values]) for key in values[0]}
    if isinstance(values[0], list):
        return [_mean(list(column)) for column in zip(*values)]
    return values[0] if len(set(values)) == 1 else fmean(values)


def _flattened(scores: Row) -> Row:
    """{"rouge-1": {"r": 1}} as {"rouge-1.r": 1}."""
    flat: Row = {}
    for name, value in scores.items():
        flat |= {f"{name}.{key}": value[key] for key in value} if isinstance(value, dict) else {name: value}
    return flat


def score_in(row: Row, metric: str) -> Any:
    """The metric's value, whether or not the row is flat."""
    if metric in row:
        return row[metric]
    return {key.removeprefix(f"{metric}."): part for key, part in row.items() if key.startswith(f"{metric}.")}
