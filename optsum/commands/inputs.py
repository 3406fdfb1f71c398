"""What the commands take as input: paths or instances, and one value or several."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from os import PathLike
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.frames import corpus, is_table
from optsum.io.instances import Sources, read_instances
from optsum.io.marks import unmarked
from optsum.io.options import ReadOptions, one_or_many, paths_among
from optsum.settings import Settings


def listed(values: Any) -> list[Any]:
    """None, one value or several, as a list without repeats."""
    return list(dict.fromkeys(one_or_many(values)))


def sources(given: Sources, settings: Settings) -> tuple[list[Any], Iterator[Instance | InputError]]:
    """The paths among `given` with those of its references, and all its instances."""
    entries = corpus(given, settings.reading)
    return paths_among([*entries, *settings.reading.references]), read_instances(entries, settings.reading)


def single_instance(text: Any, references: Any, options: ReadOptions) -> Instance:
    """From a string, a list of sentences, or a path, record or table that holds just one instance.

    Strings among `references` are texts, unless `text` is a path.
    """
    given = one_or_many(references)
    paths = given if isinstance(text, PathLike) else [own for own in given if isinstance(own, PathLike)]
    texts = tuple(own for own in given if own not in paths)
    if isinstance(text, str):
        source, marked = unmarked(text)
        text = Instance("text", documents=(source,), references=marked)
    elif not isinstance(text, Instance | PathLike | Mapping | Iterable) and not is_table(text):
        raise InputError(f"expected a text, a list of sentences or a record, not {text!r:.40}")
    elif not isinstance(text, Instance | PathLike | Mapping) and not _has_columns(text):
        items = text.to_pylist() if hasattr(text, "to_pylist") else list(text)
        if all(isinstance(item, str) for item in items):
            kind = "documents" if options.cluster else "sentences"
            text = Instance("text", **{kind: tuple(items)})  # type: ignore[arg-type]
        elif any(isinstance(item, str) for item in items):
            odd = next(number for number, item in enumerate(items) if not isinstance(item, str))
            raise InputError(f"sentence {odd} must be a string, not {items[odd]!r:.40}")
        else:
            text = items
    if not isinstance(text, Instance) or paths:
        found = list(islice(read_instances(text, replace(options, references=tuple(map(str, paths)))), 2))
        if error := next((one for one in found if isinstance(one, InputError)), None):
            raise error
        if len(found) != 1:
            several = "holds several texts; pass them one at a time, or cluster=True for one summary of all"
            raise InputError(f"the input {several if found else 'holds no text'}")
        text = found[0]
    return replace(text, references=texts) if texts else text


def _has_columns(given: Any) -> bool:
    return hasattr(given, "column_names") or hasattr(given, "collect_schema") or hasattr(given, "columns")
