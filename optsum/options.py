"""The keywords that the Python functions share. Each is the command-line option of the same name.

None always means the default, which `TextSettings`, `ReadOptions` or `Settings` states.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

File = str | PathLike[str]
Names = str | Sequence[str]
Unit = Literal["words", "sentences", "chars", "bytes"]
Split = Literal["auto", "lines"]
TreeName = Literal["given", "induced"]
Goal = Literal["representative", "diverse", "covering", "relevant"]
RowUnit = Literal["rows", "words", "chars", "bytes"]
DEFAULT_BUDGETS = {"words": 100, "sentences": 3, "chars": 665, "bytes": 665}


class TextOptions(TypedDict, total=False):
    """How text is split, tokenized and stemmed."""

    split: Split | None
    stem: bool | None
    stem_exceptions: File | None
    stopwords: File | Iterable[str] | None
    language: str | None
    characters: bool | None


class ReadingOptions(TypedDict, total=False):
    """How input files are read."""

    encoding: str | None
    format: str | None
    id_field: Names | None
    text_field: Names | None
    sentences_field: Names | None
    documents_field: Names | None
    references_field: Names | None
    background_field: Names | None
    query_field: Names | None
    records_field: str | None
    columns: Names | None
    delimiter: str | None
    sheet: str | None
    references: Any  # a path or several
    cluster: bool | None
    translation: File | None
    alignment: File | None
    alignment_base: int | None
    source_language: str | None


class PlainOptions(TextOptions, ReadingOptions, total=False):
    """Those, with the limits and constraints of a solve: what `Settings.of` takes."""

    unit: Unit | None
    query: str | None
    standalone: bool | None
    time_limit: float | None
    gap: float | None
    cover: float | None
    seed: int | None
    include: Iterable[int] | None
    exclude: Iterable[int] | None
    max_items: int | None
    min_length: float | None
    group_limit: int | None
    group_minimum: int | None
    limits: Mapping[str, float] | Iterable[tuple[str, float]] | None  # by unit, or by a record's field
    conflicts: Iterable[Iterable[int]] | None


class Options(PlainOptions, total=False):
    """Those, with what particular objectives draw on: what `load_settings` takes."""

    tree: TreeName | None
    weights: Any  # of salience: a path, or what `optsum.fit` gave
    embeddings: Any  # a name, a path, an array of rows or a mapping from word to vector
    background: Any  # paths, instances or a fitted background
    lexicon: Any  # a path or a mapping
    aspects: Any  # a path, a mapping or "movie"
    labelled_sentences: Any  # a path or labelled texts
    labelled_reviews: Any
