"""The chosen metrics, applied to a batch of summaries."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from optsum import scorers
from optsum.errors import unknown_name
from optsum.instance import Instance
from optsum.metrics.settings import MEASURES, RougeSettings
from optsum.settings import Settings
from optsum.spec import Spec, keywords, parse

if TYPE_CHECKING:
    from optsum.text.document import Document


class Case(NamedTuple):
    """A summary, one sentence a line, and the instance that it summarizes."""

    summary: str
    instance: Instance

    @property
    def references(self) -> tuple[str, ...]:
        return self.instance.references

    @property
    def source(self) -> str:
        return "\n".join(self.instance.sentences or self.instance.documents)

    def document(self, settings: Settings) -> "Document":
        from optsum.text.document import Document

        return Document(self.instance, settings.text)


@cache
def scorer_names() -> list[str]:
    found = pkgutil.iter_modules(scorers.__path__)
    return sorted(module.name.replace("_", "-") for module in found if not module.name.startswith("_"))


def _find(name: str) -> Callable[..., Any]:
    if name not in scorer_names():
        raise unknown_name("metric", name, ["rouge", *MEASURES, *scorer_names()])
    return import_module(f"optsum.scorers.{name.replace('-', '_')}").score


@cache
def _spec(metric: str) -> Spec:
    return parse(metric, _find)


def scorer(metric: str) -> ModuleType | None:
    """The module of a metric; ROUGE has none."""
    return None if metric in MEASURES else import_module(_spec(metric).function.__module__)


@dataclass(frozen=True)
class Scoring:
    """Refers to no file, so it can travel to a worker."""

    metrics: tuple[str, ...]
    settings: Settings
    rouge: RougeSettings

    @classmethod
    def of(cls, metrics: Sequence[str], settings: Settings, **rouge_options: Any) -> "Scoring":
        """`rouge`, the default, stands for the five usual measures."""
        rouge, names = RougeSettings(text=settings.text, **rouge_options), list[str]()
        for name in metrics or ["rouge"]:
            plain = name.lower().replace("_", "-")
            names += rouge.measures if plain == "rouge" else [plain if plain in MEASURES else name]
        measures = tuple(name for name in names if scorer(name) is None)
        return cls(tuple(dict.fromkeys(names)), settings, replace(rouge, measures=measures or rouge.measures))

    @cached_property
    def needs(self) -> set[str]:
        return {need for name in self.metrics for need in getattr(scorer(name), "NEEDS", ["references"])}

    @cached_property
    def signature(self) -> str:
        parts = [self.rouge.signature]
        for name in self.metrics:
            if module := scorer(name):
                own = module.signature(self) if hasattr(module, "signature") else self.settings.signature
                parts.append(f"metric:{_spec(name)}|{own}")
        return "|".join(parts)

    def score(self, cases: Sequence[Case]) -> list[dict[str, Any]]:
        """Each case's value of each metric."""
        from optsum.metrics.rouge import rouge_batch

        rows: list[dict[str, Any]] = [{} for _ in cases]
        if self.rouge.measures[0] in self.metrics:
            summaries, references = [case.summary for case in cases], [case.references for case in cases]
            rows = rouge_batch(summaries, references, self.rouge)
        for name in self.metrics:
            if name not in MEASURES and cases:
                spec = _spec(name)
                for row, value in zip(rows, spec.function(cases, self, **keywords(spec)), strict=True):
                    row[name] = value
        return rows
