"""Entries in batches, and the rows of a batch."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance, located
from optsum.io.entries import UNNAMED, Entry
from optsum.io.row_fields import Row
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
        scored, cases = [], []
        with located(batch[0].instance):
            for instance, summaries in batch:
                if self.split:
                    references = tuple(map(self._lines, instance.references))
                    instance = replace(instance, references=references)
                texts = instance.references, instance.sentences or instance.documents
                for system, summary in summaries.items():
                    row = {"id": instance.id} if system == UNNAMED else {"id": instance.id, "system": system}
                    rows.append(row)
                    scored.append((row, 1))
                    cases.append(Case(self._lines(summary) if self.split else summary, *texts))
                for row in self.run_systems(instance) if self.run_systems else ():
                    rows.append(row)
                    draws = row["draws"] or [row["sentences"]]
                    row["draws"] = len(draws)
                    if row["sentences"] is not None:
                        scored.append((row, len(draws)))
                        cases += (Case("\n".join(" ".join(s.split()) for s in d), *texts) for d in draws)
            signature, found = self.scoring.signature, iter(self.scoring.score(cases))
            for row, count in scored:
                scores = next(found) if count == 1 else mean_of([*islice(found, count)])
                own = row.pop("signature", None)
                row.update(flattened(scores) if self.flat else scores)
                row["signature"] = f"{own}|{signature}" if own else signature
        return rows

    def _lines(self, text: str) -> str:
        settings = self.scoring.settings.rouge.text
        return "\n".join(part for line in text.split("\n") for part in split_sentences(line, settings))


def mean_of(values: list[Any]) -> Any:
    """Of numbers, or part by part of dictionaries or lists."""
    if isinstance(values[0], dict):
        return {key: mean_of([value[key] for value in values]) for key in values[0]}
    if isinstance(values[0], list):
        return [mean_of(list(column)) for column in zip(*values)]
    return values[0] if len(set(values)) == 1 else fmean(values)


def flattened(scores: Row) -> Row:
    """{"rouge-1": {"r": 1}} as {"rouge-1.r": 1}."""
    flat: Row = {}
    for name, value in scores.items():
        flat |= (
            {f"{name}.{k}": part for k, part in value.items()} if isinstance(value, dict) else {name: value}
        )
    return flat


def nested(row: Row, metrics: tuple[str, ...]) -> Row:
    whole: Row = {}
    for key, value in row.items():
        name, _, part = key.rpartition(".")
        if name not in metrics:
            whole[key] = value
        elif value is not None:
            whole.setdefault(name, {})[part] = value
    return whole
