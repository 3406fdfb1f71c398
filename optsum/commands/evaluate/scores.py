"""Each system's scores, gathered from rows, with intervals and paired tests."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from optsum.errors import InputError, unknown_name
from optsum.io.entries import UNNAMED
from optsum.io.row_fields import Row
from optsum.metrics.scoring import Scoring
from optsum.metrics.significance import bootstrap_interval, corpus_interval, corpus_test, paired_test

MEASURES = {"recall": "r", "precision": "p", "f": "f"}
SWAPS_PER_RESAMPLE = 10  # a small p-value needs more draws than an interval does


class Estimate(NamedTuple):
    system: str
    metric: str
    records: int
    score: float
    low: float | None
    high: float | None
    p: float | None  # against the reference system, on the records that both have


@dataclass
class Scores:
    scoring: Scoring
    measure: str = "f"
    against: str | None = None  # by default `lead`, else the first system
    confidence: float = 0.95
    resamples: int = 1000
    seed: int = 0
    ids: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    budgets: set[tuple[float, str]] = field(default_factory=set)
    three_part: set[str] = field(default_factory=set)  # metrics with recall, precision and F
    remarks: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # kind, system, reason

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise unknown_name("measure", self.measure, MEASURES)
        if not 0 < self.confidence < 1 or not 0 <= self.resamples <= 1e6:
            raise InputError("the confidence must lie between 0 and 1, and resamples between 0 and 1,000,000")
        modules = self.scoring.modules()
        self._corpus: dict[str, Any] = {name: m for name, m in modules.items() if hasattr(m, "total")}
        self._remarks = {name: m.remark for name, m in modules.items() if hasattr(m, "remark")}
        self._values: dict[tuple[str, str], array] = defaultdict(lambda: array("d"))

    def add(self, row: Row, keep: bool = True) -> None:
        """Without `keep`, only remarks are counted, in constant memory."""
        system = row.get("system") or UNNAMED
        if row.get("status"):
            self.budgets.add((row["budget"], row["unit"]))
            if row["sentences"] is None:
                self.remarks[row["status"], system, row["reason"]] += 1
                return
            if row["note"]:
                self.remarks["note", system, row["note"]] += 1
            if row["status"] != "optimal" and "|solver:exact|" in row["signature"]:
                self.remarks["unproven", system, "stopped before it had proved the optimum"] += 1
        for name, remark in self._remarks.items():
            if warning := remark(row[name]):
                self.remarks["warning", system, warning] += 1
        if keep:
            self._keep(system, row)

    def _keep(self, system: str, row: Row) -> None:
        self.ids[system].append(row["id"])
        for name in self.scoring.metrics:
            value = row[name]
            if name in self._corpus:
                self._values[system, name].extend(self._corpus[name].terms(value))
            elif isinstance(value, dict):
                self.three_part.add(name)
                self._values[system, name].append(value[MEASURES[self.measure]])
            else:
                self._values[system, name].append(value)

    def messages(self) -> list[str]:
        """Each remark once, with the systems that it concerns."""
        concerned = defaultdict(list)
        for (kind, system, reason), count in self.remarks.items():
            concerned[kind, reason].append(f"{count} x {system}")
        return [f"{kind} ({', '.join(own)}): {reason}" for (kind, reason), own in concerned.items()]

    @property
    def ceiling_metric(self) -> str:
        """What `apxopt` and `oracle` maximize."""
        shown = self.scoring.metrics
        return "rouge-2" if "rouge-2" in shown and "rouge-1" not in shown else "rouge-1"

    @property
    def reference_system(self) -> str | None:
        if self.against is not None and self.against not in self.ids:
            raise unknown_name("system to test against", self.against, self.ids)
        if len(self.ids) < 2 or not self.resamples:
            return None
        return self.against or ("lead" if "lead" in self.ids else next(iter(self.ids)))

    def _terms(self, system: str, metric: str) -> np.ndarray:
        return np.array(self._values[system, metric]).reshape(len(self.ids[system]), -1)

    def _places(self, system: str) -> dict[tuple[str, int], int]:
        """Ids may repeat; the k-th record of an id pairs with the k-th."""
        seen, places = Counter[str](), {}
        for place, name in enumerate(self.ids[system]):
            seen[name] += 1
            places[name, seen[name]] = place
        return places

    def estimates(self) -> list[Estimate]:
        found, base, seed = [], self.reference_system, self.seed
        theirs, swaps = self._places(base) if base else {}, SWAPS_PER_RESAMPLE * self.resamples
        for system in self.ids:
            ours = self._places(system) if base not in (None, system) else {}
            pairs = np.array([(place, theirs[key]) for key, place in ours.items() if key in theirs])
            for metric in self.scoring.metrics:
                terms, total = self._terms(system, metric), getattr(self._corpus.get(metric), "total", None)
                score = total(terms.sum(axis=0).tolist()) if total else float(terms.mean())
                low = high = p = None
                if self.resamples and len(terms) > 1:
                    how = (self.confidence, self.resamples, seed)
                    low, high = (
                        corpus_interval(terms, total, *how)
                        if total
                        else bootstrap_interval(terms[:, 0], *how)
                    )
                if base and len(pairs) > 1:
                    first, second = terms[pairs[:, 0]], self._terms(base, metric)[pairs[:, 1]]
                    if total:
                        p = corpus_test(first, second, total, swaps, seed)
                    else:
                        p = paired_test(first[:, 0], second[:, 0], swaps, seed)
                found.append(Estimate(system, metric, len(terms), score, low, high, p))
        return found
