"""One input to choose from, as read: raw text or numbers, nothing derived."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from optsum.errors import InputError, SolverError


@dataclass(frozen=True)
class Instance:
    """Exactly one of `sentences`, `documents` and `numeric` holds the items.

    An instance refers to no file, so it can travel to a worker on another machine.
    """

    id: str
    origin: str = ""  # "file" or "file:line", for messages
    sentences: tuple[str, ...] = ()  # already split; indices refer to this list as given
    documents: tuple[str, ...] = ()  # still to be split
    numeric: Mapping[str, Any] | None = None  # "objective" and its data, as in numeric JSON
    references: tuple[str, ...] = ()  # a line break separates a reference's sentences
    background: tuple[str, ...] = ()
    costs: tuple[float, ...] | None = None
    budget: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)  # the record's other fields
    query: str = ""  # what the summary should be about


@contextmanager
def located(subject: object) -> Iterator[None]:
    """Make an error name the file and line of an instance, or of a job with an `origin` or an `id`."""
    try:
        yield
    except (InputError, SolverError) as error:
        place = str(getattr(subject, "origin", "") or getattr(subject, "id", ""))
        if str(error).startswith(place):
            raise
        kind = InputError if isinstance(error, InputError) else SolverError
        raise kind(f"{place}: {error}") from None
