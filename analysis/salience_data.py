"""The data sets of `salience`, each in a half to train and tune on and a half to report."""

from dataclasses import replace
from typing import Literal

from analysis.common import data
from optsum.instance import Instance
from optsum.io.instances import read_instances


def half(name: str, which: Literal["even", "odd"]) -> list[Instance]:
    """Counted from 0. All queries of a meeting go together; `meetings` has its first, without the query."""
    first = ("even", "odd").index(which)
    if name not in ("qmsum", "meetings"):
        return list(read_instances([data(name)]))[first::2]
    meetings: dict[tuple[str, ...], list[Instance]] = {}
    for instance in read_instances([data("qmsum")]):
        meetings.setdefault(instance.documents, []).append(instance)
    chosen = list(meetings.values())[first::2]
    if name == "meetings":
        return [replace(queries[0], query="") for queries in chosen]
    return [instance for queries in chosen for instance in queries]
