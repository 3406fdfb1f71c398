"""What the reader knows already: a corpus, or weights fitted to reference summaries."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from optsum.errors import InputError
from optsum.importance.units import Units
from optsum.io.frames import corpus
from optsum.io.instances import Sources, read_instances
from optsum.io.options import paths_among
from optsum.io.records import Record, read_records

FIT_VERSION = 1  # of a saved fit; those that state none have this layout too
_WEIGHTS = "background_weights"


@dataclass(frozen=True, eq=False)
class Background:
    """Either `texts`, whose counts are smoothed, or `weights` of `units`, which are 1 for other words."""

    texts: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict, repr=False)
    units: str = ""
    _counted: dict[Units, tuple[Mapping[str, float], float]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, source: "Background | Sources") -> "Background":
        """From instances, from paths of anything that holds text, or from the path of a saved fit."""
        if isinstance(source, Background):
            return source
        given = corpus(source)
        paths = paths_among(given)
        if len(given) == len(paths) == 1 and str(paths[0]).lower().endswith(".json"):
            record = next(read_records(paths))
            if isinstance(record, Record) and _WEIGHTS in record.fields:
                return cls._saved(record)
        texts: list[str] = []
        for instance in read_instances(given):
            if isinstance(instance, InputError):
                raise InputError(f"background: {instance}")
            texts += instance.sentences or instance.documents
        if not any(map(str.strip, texts)):
            raise InputError(f"the background holds no text: {', '.join(map(str, paths))}")
        return cls(tuple(texts))

    @classmethod
    def _saved(cls, record: Record) -> "Background":
        weights, version = record.fields[_WEIGHTS], record.fields.get("format_version", FIT_VERSION)
        if version != FIT_VERSION:
            raise InputError(f"{record.origin}: format version {version!r:.20} needs a newer optsum")
        if not isinstance(weights, dict) or not all(
            isinstance(weight, int | float) and 1e-100 < weight < 1e100 for weight in weights.values()
        ):
            raise InputError(f"{record.origin}: '{_WEIGHTS}' must give each word a positive number")
        return cls(weights=weights, units=str(record.fields.get("units", "stems")))

    def to_json(self) -> str:
        """Fitted weights, as `--background` reads them."""
        saved = {"format_version": FIT_VERSION, "units": self.units, _WEIGHTS: self.weights}
        return json.dumps(saved, ensure_ascii=False, indent=0) + "\n"

    @cached_property
    def signature(self) -> str:
        content = json.dumps([self.texts, self.units, self.weights], sort_keys=True)
        return "#" + hashlib.sha256(content.encode()).hexdigest()[:8]

    def counts(self, units: Units) -> tuple[Mapping[str, float], float]:
        """Each known unit's count or weight, and their sum."""
        if self.units not in ("", units.name):
            raise InputError(
                f"the background was fitted on {self.units}, but the units here are {units.name}"
            )
        if units not in self._counted:
            known = self.weights or Counter(chain.from_iterable(map(units.split_text, self.texts)))
            self._counted[units] = known, math.fsum(known.values())
        return self._counted[units]

    def shares(
        self, units: Units, words: Iterable[str], source: Iterable[str], smoothing: float
    ) -> list[float]:
        """Of `words`, in a distribution over the background's vocabulary and the `source`'s."""
        known, total = self.counts(units)
        added, unknown = (0.0, 1.0) if self.weights else (smoothing, smoothing)
        total += added * len(known) + unknown * sum(word not in known for word in source)
        return [(known[word] + added if word in known else unknown) / total for word in words]
