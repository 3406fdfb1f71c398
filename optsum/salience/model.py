"""Two logistic regressions, for words and for bigrams, and the file that holds their weights."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from importlib.resources import files
from os import PathLike, fspath
from typing import Any

import numpy as np

from optsum.errors import InputError
from optsum.io.decoding import read_text
from optsum.io.output import write_file
from optsum.options import File
from optsum.salience.features import BIGRAM_FEATURES, TRAITS, WORD_FEATURES, Description

FORMAT, FORMAT_VERSION = "optsum salience weights", 1
_TABLES = {"words": WORD_FEATURES, "bigrams": BIGRAM_FEATURES}
_LARGEST = 1e6


@dataclass(frozen=True, eq=False)
class Weights:
    """The model of `salience`: for `words` and for `bigrams`, a table of features x traits of the text."""

    words: np.ndarray
    bigrams: np.ndarray

    @classmethod
    def of(cls, source: "Weights | File") -> "Weights":
        """The weights themselves, or those saved at a path."""
        if isinstance(source, Weights):
            return source
        if not isinstance(source, str | PathLike):
            raise InputError(f"weights must come from optsum.fit, or be a file's path, not {source!r:.40}")
        return cls.from_json(read_text(fspath(source)), fspath(source))

    @classmethod
    def from_json(cls, text: str, origin: str) -> "Weights":
        """From the `text` of a saved file; errors name its `origin`."""
        try:
            saved = json.loads(text)
        except json.JSONDecodeError as error:
            raise InputError(f"{origin}:{error.lineno}: not JSON: {error.msg}") from None
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise InputError(f"{origin}: this is no file of weights from `optsum fit`")
        if saved.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{origin}: this optsum reads only format version {FORMAT_VERSION} of weights")
        return cls(*(_table(saved, name, origin) for name in _TABLES))

    def to_json(self) -> str:
        """One line for each feature, with its weight under each trait."""
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "traits": TRAITS}
        parts = [f'  "{key}": {json.dumps(value)}' for key, value in head.items()]
        for name, features in _TABLES.items():
            rows = zip(features, getattr(self, name).tolist())
            lines = ",\n".join(f'    "{feature}": {json.dumps(row)}' for feature, row in rows)
            parts.append(f'  "{name}": {{\n{lines}\n  }}')
        return "{\n" + ",\n".join(parts) + "\n}\n"

    def save(self, path: File, overwrite: bool = False) -> None:
        """Write them to `path`, for `--weights` or `weights=`. An existing file needs `overwrite`."""
        write_file(fspath(path), self.to_json(), overwrite)

    @cached_property
    def signature(self) -> str:
        return sha256(self.to_json().encode()).hexdigest()[:8]

    def chances(self, text: Description) -> tuple[np.ndarray, np.ndarray]:
        """For each word and for each bigram of the text, the chance that a reference holds it."""
        odds = self.words @ text.traits @ text.words.features
        features = with_word_odds(text.bigrams.features, odds, text.parts)
        return chance_of(odds), chance_of(self.bigrams @ text.traits @ features)


def chance_of(log_odds: np.ndarray) -> np.ndarray:
    """The logistic function; importing SciPy's would slow the start of `summarize`."""
    return 1 / (1 + np.exp(-np.maximum(log_odds, -100)))


def with_word_odds(
    features: np.ndarray, odds: np.ndarray, parts: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """The bigrams' `features`, completed by the log `odds` of their two `parts`."""
    first, second = (odds[part] / 2 + 1 for part in parts)
    return np.vstack([features, np.minimum(first, second), np.maximum(first, second)])


def _table(saved: dict[str, Any], name: str, origin: str) -> np.ndarray:
    rows = saved.get(name)
    for feature in _TABLES[name]:
        row = rows.get(feature) if isinstance(rows, dict) else None
        numbers = isinstance(row, list) and all(isinstance(x, int | float) and abs(x) < _LARGEST for x in row)
        if not numbers or len(row or ()) != len(TRAITS):
            raise InputError(f"{origin}: '{name}' needs {len(TRAITS)} numbers for '{feature}'")
    return np.array([saved[name][feature] for feature in _TABLES[name]], dtype=np.float64)


@cache
def built_in_weights() -> Weights:
    """Those that `analysis/train_salience.py` learned."""
    return Weights.from_json((files("optsum.salience") / "weights.json").read_text("utf-8"), "weights.json")
