"""The chosen metrics, applied to a batch of summaries.

A metric besides ROUGE is a module of this package that `OTHER_METRICS` names. It has

- `score(cases, settings, *, ...)`: for each `Case` a number, or recall, precision and F as {"r", "p", "f"};
- `signature(settings)`: what its numbers depend on, besides ROUGE's settings.

It may also have

- `NEEDS`: which of "references" (the default) and "source" a case must have;
- `terms(value)` and `total(sums)`, if the corpus score is no mean but a function of summed terms;
- `remark(value)`: a warning about one case, or "".
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from optsum.errors import unknown_name
from optsum.metrics.rouge import rouge_batch
from optsum.metrics.settings import MEASURES, MetricSettings
from optsum.metrics.texts import Case
from optsum.spec import Spec, bind, split_name

OTHER_METRICS = ("bleu", "rouge-we", "sentiment")


def _module(name: str) -> ModuleType:
    if name not in OTHER_METRICS:
        raise unknown_name("metric", name, ["rouge", *MEASURES, *OTHER_METRICS])
    return import_module(f"optsum.metrics.{name.replace('-', '_')}")


@cache
def _spec(metric: str) -> Spec:
    name, pairs = split_name(metric)
    return bind(name, _module(name).score, pairs)


class Scoring:
    """`metrics` are names with their parameters. `rouge`, the default, is the five usual measures."""

    def __init__(self, metrics: Sequence[str], settings: MetricSettings) -> None:
        names: list[str] = []
        for name in metrics or ["rouge"]:
            plain = name.lower().replace("_", "-")
            names += settings.rouge.measures if plain == "rouge" else [plain if plain in MEASURES else name]
        self.metrics = tuple(dict.fromkeys(names))
        self.measures = tuple(name for name in self.metrics if name in MEASURES)
        self.settings = settings
        self.needs = {"references"} if self.measures else set()
        self.signature = settings.rouge.signature
        for name, module in self.modules().items():
            self.needs.update(getattr(module, "NEEDS", ["references"]))
            self.signature += f"|metric:{_spec(name)}|{module.signature(settings)}"

    def modules(self) -> dict[str, ModuleType]:
        """Of the metrics besides ROUGE."""
        return {name: _module(_spec(name).name) for name in self.metrics if name not in MEASURES}

    def score(self, cases: Sequence[Case]) -> list[dict[str, Any]]:
        """Each case's value of each metric."""
        rows: list[dict[str, Any]] = [{} for _ in cases]
        if self.measures:
            summaries, references = [case.summary for case in cases], [case.references for case in cases]
            rows = rouge_batch(summaries, references, replace(self.settings.rouge, measures=self.measures))
        for name, module in self.modules().items():
            values = module.score(cases, self.settings, **_spec(name).keywords)
            for row, value in zip(rows, values, strict=True):
                row[name] = value
        return rows
