"""Aspects: from the user's file, from the movie ontology, or found in the text."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from optsum.errors import InputError
from optsum.io.decoding import read_text
from optsum.io.tables import read_table
from optsum.opinion.lexicon import Lexicon
from optsum.opinion.phrases import column_named, digest, number
from optsum.text.tokens import words

if TYPE_CHECKING:
    from optsum.text.document import Document

GENERAL = "general"  # the aspect of sentences that have no cue
FOUND = 8
_COLUMNS = (
    ("aspect", "name", "aspects"),
    ("cues", "cue", "cuewords", "words", "word", "keywords", "terms"),
    ("weight", "weights"),
)
_DETERMINERS = frozenset(["the", "this", "these", "its", "my", "our", "their", "a", "an"])
_VAGUE = frozenset(
    words(
        "one two three first last next thing things way lot bit little time times day end fact new back rest"
    )
)
Aspect = tuple[str, str, Any, Any]  # its place for messages, name, cues and weight


class Aspects:
    """Each aspect's cues and weight, in the order given. Entries of one name add up their cues."""

    def __init__(self, entries: Iterable[Aspect]) -> None:
        self.cues: dict[str, list[str]] = {}
        self.weights: dict[str, float] = {}
        for place, name, cues, given in entries:
            if isinstance(cues, str):
                cues = re.split("[,;|、]", cues) if re.search("[,;|、]", cues) else cues.split()
            if not name or not isinstance(cues, list | tuple) or not all(isinstance(c, str) for c in cues):
                raise InputError(f"{place}: expected an aspect's name and its cue words")
            cues = [cue.strip() for cue in cues if words(cue)]
            if name != GENERAL and all(number(cue) is not None for cue in cues):
                raise InputError(f"{place}: the aspect {name!r:.40} has no cue words")
            weight = self.weights.get(name, 1.0) if given in (None, "") else number(str(given))
            if weight is None or not 0 <= weight <= 1e9:
                raise InputError(f"{place}: a weight is a number that is not negative, not {given!r:.40}")
            if self.weights.setdefault(name, weight) != weight:
                raise InputError(f"{place}: the aspect {name!r:.40} already has another weight")
            self.cues.setdefault(name, []).extend(cues)
        self.weights.setdefault(GENERAL, min(self.weights.values(), default=1.0))
        self.signature = digest((self.cues, self.weights))


def _from_mapping(aspects: Any, origin: str) -> Iterator[Aspect]:
    if not isinstance(aspects, Mapping):
        raise InputError(
            f'{origin}: expected {{"name": ["cue", ...]}} or {{"name": {{"cues": ..., "weight": ...}}}}'
        )
    for name, own in aspects.items():
        cues, weight = (own.get("cues"), own.get("weight")) if isinstance(own, Mapping) else (own, None)
        yield f"{origin}:{name}", name, cues, weight


def _header(cells: list[str]) -> list[int] | None:
    name, cues, weight = (column_named(cells, *known) for known in _COLUMNS)
    if name is None or cues is None:
        return None
    return [name, cues] if weight is None else [name, cues, weight]


def _from_table(path: str | Path) -> Iterator[Aspect]:
    rows = list(read_table(path, comment="#"))
    start, named = next(((k + 1, c) for k, (_, cells) in enumerate(rows) if (c := _header(cells))), (0, None))
    width = len(rows[start - 1][1]) if named else 3
    for line, cells in rows[start:]:
        place = f"{os.fspath(path)}:{line}"
        if named and cells == rows[start - 1][1]:
            continue
        if not named and ":" in cells[0]:  # room: bed, bath
            name, _, first = cells[0].partition(":")
            cells = [name.strip(), ",".join(filter(None, [first, *cells[1:]]))]
        if any(cells[width:]):
            raise InputError(
                f"{place}: expected name, cues and weight; put all the cues in one (quoted) cell"
            )
        cells = [*cells, *[""] * width]
        columns = named or ([0, 2, 1] if number(cells[1]) is not None else [0, 1, 2])
        name, cues, *weight = (cells[column] for column in columns)
        yield place, name, cues, "".join(weight)


def load_aspects(source: str | Path | Mapping[str, Any] | Aspects) -> Aspects:
    """From a table, a JSON file or a dictionary; "movie" is the built-in ontology."""
    if isinstance(source, Aspects):
        return source
    if source == "movie":
        with as_file(files("optsum.opinion") / "movie.tsv") as path:
            return load_aspects(path)
    origin = "aspects" if isinstance(source, Mapping) else os.fspath(source)
    if isinstance(source, Mapping):
        entries = _from_mapping(source, origin)
    elif origin.lower().endswith(".json"):
        try:
            entries = _from_mapping(json.loads(read_text(source)), origin)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{origin}:{getattr(error, 'lineno', 1)}: broken JSON: {error}") from None
    else:
        entries = _from_table(source)
    aspects = Aspects(entries)
    if not aspects.cues:
        raise InputError(f"{origin}: holds no aspects")
    return aspects


def find_aspects(document: "Document", lexicon: Lexicon) -> Aspects:
    """The nouns that most sentences mention. In English, a noun is a word that often follows a determiner."""
    mentions, nouns, heads = Counter[str](), Counter[str](), Counter[str]()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    content = {word for own in document.tokens(stem=False, drop_stopwords=True) for word in own} - _VAGUE
    for own, stems in zip(document.tokens(stem=False), document.tokens()):
        determined, seen = False, {}
        for word, stem, following in zip(own, stems, [*own[1:], ""]):
            if word in lexicon.values or stem in lexicon.values:
                continue  # as in "the noisy room"
            if word in content and not word.isdigit():
                seen[stem] = 1
                nouns[stem] += determined
                heads[stem] += following not in content  # unlike "old" in "the old town"
                spellings[stem][word] += 1
            determined = word in _DETERMINERS
        mentions.update(seen)
    likely = [
        stem for stem, count in mentions.most_common() if min(5 * nouns[stem], 10 * heads[stem]) >= count
    ]
    stems = (likely or [stem for stem, _ in mentions.most_common()])[:FOUND]
    # The rarest come first and so win ties: "battery" says more of a sentence than "phone" does.
    names = [spellings[stem].most_common(1)[0][0] for stem in sorted(stems, key=mentions.__getitem__)]
    return Aspects((name, name, [name], 1.0) for name in names if number(name) is None)
