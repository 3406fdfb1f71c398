"""What the commands take as input: paths or instances, and one value or several."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.instances import read_instances
from optsum.settings import Settings

Sources = str | Path | Instance | Iterable[str | Path | Instance]


def listed(values: Any) -> list[Any]:
    """None, one value or several, as a list without repeats."""
    single = isinstance(values, str | os.PathLike) or not isinstance(values, Iterable)
    return [] if values is None else list(dict.fromkeys([values] if single else values))


def sources(given: Sources, settings: Settings) -> tuple[list[Any], Iterator[Instance | InputError]]:
    """The paths among `given`, and all its instances."""
    entries = [given] if isinstance(given, str | os.PathLike | Instance) else list(given)
    paths = [entry for entry in entries if not isinstance(entry, Instance)]

    def instances() -> Iterator[Instance | InputError]:
        yield from (entry for entry in entries if isinstance(entry, Instance))
        if paths:
            yield from read_instances(paths, settings.reading)

    return paths, instances()
