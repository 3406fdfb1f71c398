"""What the commands take as input: paths or instances, and one value or several."""

from collections.abc import Iterator
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.instances import Sources, read_instances
from optsum.io.options import one_or_many, paths_among
from optsum.settings import Settings


def listed(values: Any) -> list[Any]:
    """None, one value or several, as a list without repeats."""
    return list(dict.fromkeys(one_or_many(values)))


def sources(given: Sources, settings: Settings) -> tuple[list[Any], Iterator[Instance | InputError]]:
    """The paths among `given`, and all its instances."""
    entries = one_or_many(given)
    return paths_among(entries), read_instances(entries, settings.reading)
