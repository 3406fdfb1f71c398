"""What the runs over many instances share: their input, and their rows as a list."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.instances import read_instances
from optsum.io.rows import Row
from optsum.settings import Settings


class Rows(list[Row]):
    """Result rows as dictionaries. `errors` holds one message for each input that gave none."""

    errors: list[str]

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self)

    def _repr_html_(self) -> str:
        bulky = ["signature", "sentences", "order", "details", "format_version"]
        return self.to_pandas().drop(columns=bulky, errors="ignore").dropna(axis=1, how="all")._repr_html_()


def collect(outcomes: Iterable[Row | Exception]) -> Rows:
    """Raises the first error if there is no row at all."""
    rows, errors = Rows(), {}
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            errors[str(outcome)] = outcome
        else:
            rows.append(outcome)
    for message, error in errors.items():
        if not rows:
            raise error
        logging.getLogger("optsum").warning(message)
    rows.errors = list(errors)
    return rows


def sources(given: Any, settings: Settings) -> tuple[list[Any], Iterator[Instance | InputError]]:
    """The paths among `given` (one or many paths or instances), and all its instances."""
    entries = [given] if isinstance(given, str | os.PathLike | Instance) else list(given)
    paths = [entry for entry in entries if not isinstance(entry, Instance)]

    def instances() -> Iterator[Instance | InputError]:
        yield from (entry for entry in entries if isinstance(entry, Instance))
        if paths:
            yield from read_instances(paths, settings.reading)

    return paths, instances()


@contextmanager
def located(instance: Instance) -> Iterator[None]:
    """Make an input error name the instance's file and line."""
    place = instance.origin or instance.id
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(place) else f"{place}: {error}") from None
