"""The options that every command shares, checked and with their files read."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from optsum import __version__
from optsum.algorithms.limits import check_limits
from optsum.errors import InputError, unknown_name
from optsum.io.decoding import read_text
from optsum.io.options import ReadOptions
from optsum.spec import show
from optsum.text.settings import EXCEPTION_FILES, UNITS, TextSettings, parse_exceptions, parse_stopwords

if TYPE_CHECKING:
    from optsum.importance.background import Background
    from optsum.opinion.aspects import Aspects
    from optsum.opinion.classifier import Classifier
    from optsum.opinion.lexicon import Lexicon


@dataclass(frozen=True)
class Settings:
    """Refers to no file, so it can travel to a worker. Each field is an option of the same name."""

    text: TextSettings = field(default_factory=TextSettings)
    reading: ReadOptions = field(default_factory=ReadOptions)
    unit: str | None = None  # None: the instance's own, else words
    time_limit: float | None = None  # None: the default, which never stops greedy
    gap: float = 0.0
    seed: int = 0
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()
    max_items: int | None = None
    min_length: float | None = None
    group_limit: int | None = None
    tree: str | None = None  # "given" or "induced"
    embeddings: Any = None  # an `optsum.vectors.Embeddings`; None: the built-in vectors
    background: "Background | None" = None  # None: the instance's own, else uniform
    lexicon: "Lexicon | None" = None  # None: the built-in one
    aspects: "Aspects | None" = None  # None: found in the text
    labelled_sentences: "Classifier | None" = None  # of subjectivity
    labelled_reviews: "Classifier | None" = None  # of polarity

    def __post_init__(self) -> None:
        if self.unit not in (None, *UNITS):
            raise unknown_name("unit", str(self.unit), UNITS)
        if self.tree not in (None, "given", "induced"):
            raise unknown_name("tree", str(self.tree), ("given", "induced"))
        check_limits(self.time_limit, self.gap, self.seed)

    @classmethod
    def of(cls, **options: Any) -> "Settings":
        """From options as the command line and the Python functions take them; None is the default."""
        options = {name: value for name, value in options.items() if value is not None}
        for name, load in _LOADERS.items():
            if name in options:
                options[name] = load(options[name])
        groups = {kind: [f.name for f in fields(kind)] for kind in (TextSettings, ReadOptions, cls)}
        known = [name for names in groups.values() for name in names]
        for name in options.keys() - set(known):
            raise unknown_name("option", name, known)
        text, reading, own = ({k: v for k, v in options.items() if k in names} for names in groups.values())
        return cls(TextSettings(**text), ReadOptions(**reading), **own)

    @cached_property
    def signature(self) -> str:
        """Everything here that can change a number, and the versions of the libraries behind it."""
        parts: dict[str, Any] = {"split": self.text.split, "stem": self.text.stem, "seed": self.seed}
        parts["time-limit"] = self.time_limit or "default"
        for group in (self.text, self.reading, self):
            for option in fields(group):
                value = getattr(group, option.name)
                if option.name not in ("text", "reading", "unit") and value != option.default:
                    parts[option.name.replace("_", "-")] = value
        return "|".join([*(f"{name}:{_digest(value)}" for name, value in parts.items()), _versions()])


def _digest(value: Any) -> str:
    """A loaded resource speaks for itself through `signature`; a word list by its hash."""
    if isinstance(value, frozenset):
        return "#" + hashlib.sha256(repr(sorted(value)).encode()).hexdigest()[:8]
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return getattr(value, "signature", None) or show(value)


@cache
def _versions() -> str:
    libraries = ("numpy", "numba", "ortools", "pulp", "sentencex")
    return "|".join([f"optsum:{__version__}", *(f"{name}:{version(name)}" for name in libraries)])


def _stopwords(source: str | Path | Iterable[str]) -> frozenset[str]:
    return parse_stopwords(read_text(source)) if isinstance(source, str | Path) else frozenset(source)


def _stem_exceptions(folder: str | Path) -> tuple[tuple[str, str], ...]:
    paths = [Path(folder, name) for name in EXCEPTION_FILES if Path(folder, name).is_file()]
    if not paths:
        raise InputError(f"{folder} holds none of {', '.join(EXCEPTION_FILES)}")
    return tuple(pair for path in paths for pair in parse_exceptions(read_text(path), str(path)))


def _embeddings(source: Any) -> Any:
    from optsum.vectors import Embeddings

    return Embeddings.of(source)


def _background(source: Any) -> "Background":
    from optsum.importance.background import Background

    return Background.of(source)


def _opinion(module: str, loader: str) -> Any:
    return lambda source: getattr(import_module(f"optsum.opinion.{module}"), loader)(source)


# Options that name a file or are otherwise turned into what `Settings` holds.
_LOADERS: dict[str, Any] = {
    "stopwords": _stopwords,
    "stem_exceptions": _stem_exceptions,
    "embeddings": _embeddings,
    "background": _background,
    "lexicon": _opinion("lexicon", "load_lexicon"),
    "aspects": _opinion("aspects", "load_aspects"),
    "labelled_sentences": _opinion("classifier", "subjectivity_classifier"),
    "labelled_reviews": _opinion("classifier", "polarity_classifier"),
    "include": tuple,
    "exclude": tuple,
}
