"""Families of instances by name, as the records that every command reads."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from optsum.commands.generate import random_families, worst_cases
from optsum.commands.generate.worst_cases import Record
from optsum.errors import InputError, unknown_name
from optsum.instance import Instance
from optsum.io.fields import to_instance
from optsum.io.instances import read_instances
from optsum.io.options import DEFAULTS
from optsum.io.row_formats import to_json
from optsum.signature import show
from optsum.spec import Spec, bind, split_name


def adversarial(random: Generator, search: dict[str, Any], *, size: int = 6, steps: int = 5000) -> Record:
    """Mutates a small coverage instance to push the ratio of --solver down."""
    from optsum.algorithms.limits import check_limits
    from optsum.commands.generate.adversary import attack
    from optsum.registry import find_solver

    time_limit, start = search.get("time_limit"), search.get("start")
    check_limits(time_limit)
    if start is not None and not isinstance(start, Instance):
        start = next(read_instances([start]))
        if isinstance(start, InputError):
            raise start
    return attack(find_solver(search.get("solver", "greedy")), random, size, steps, time_limit, start)


FAMILIES: dict[str, Callable[..., Record]] = {
    "coverage": random_families.coverage,
    "facility-location": random_families.facility_location,
    "feature-based": random_families.feature_based,
    "text": random_families.text,
    "tight": worst_cases.tight,
    "exponent": worst_cases.exponent,
    "no-singleton": worst_cases.no_singleton,
    "greedy-max": worst_cases.greedy_max,
    "cardinality": worst_cases.cardinality,
    "adversarial": adversarial,
}


def _find(text: str) -> Spec:
    name, pairs = split_name(text)
    if name not in FAMILIES:
        raise unknown_name("family", name, FAMILIES)
    return bind(name, FAMILIES[name], pairs)


def generate_records(
    family: str,
    size: int | None = None,
    count: int = 1,
    seed: int = 0,
    budget: float | None = None,
    **search: Any,
) -> Iterator[Record]:
    """Instance i of a random family has the seed `seed` + i, and its `id` says so."""
    spec = _find(family if size is None else f"{family}:size={size}")
    takes = inspect.signature(spec.function).parameters
    search = {name: value for name, value in search.items() if value is not None}
    if search and "search" not in takes:
        raise InputError(f"only the adversarial family takes --{next(iter(search)).replace('_', '-')}")
    if count != 1 and "random" not in takes:
        raise InputError(f"{spec.name} has one instance of each size; leave out --count")
    if budget is not None and (spec.function.__module__ != random_families.__name__):
        raise InputError(f"the budget is part of the construction of {spec.name}; leave out --budget")
    if seed < 0 or not 0 <= (budget or 0) < math.inf:
        raise InputError("the seed and the budget must be finite and not negative")
    arguments, defaults = dict(spec.keywords), _find(spec.name).keywords
    telling = [key for key in arguments if key == "r" or (key != "size" and arguments[key] != defaults[key])]
    parts = [spec.name, str(arguments["size"]), *(f"{key}-{show(arguments[key])}" for key in telling)]
    for own_seed in range(seed, seed + count):
        supplied = {"random": np.random.default_rng(own_seed), "search": search}
        record = spec.function(**{key: supplied[key] for key in supplied if key in takes}, **arguments)
        if "found" in record:
            parts = [spec.name, re.sub(r"[^\w.]+", "-", record["found"]["solver"]).strip(".-")]
        name = "-".join(parts + [f"seed-{own_seed}"] * ("random" in takes))
        yield {"id": name, **record, **({} if budget is None else {"budget": budget})}


def generate(
    family: str,
    size: int | None = None,
    count: int = 1,
    *,
    seed: int = 0,
    budget: float | None = None,
    solver: Any = None,
    start: Any = None,
    time_limit: float | None = None,
) -> list[Instance]:
    """Instances of `family`, written `NAME[:key=value]...`, for `optsum.compare`.

    `solver` (a name, a .py file or a function), `start` and `time_limit` steer the adversarial family.
    """
    records = generate_records(
        family, size, count, seed, budget, solver=solver, start=start, time_limit=time_limit
    )
    return [to_instance(record, record["id"], record["id"], DEFAULTS) for record in records]


def file_text(record: Record) -> str:
    """JSON with one field a line."""
    return "{\n" + ",\n".join(f" {to_json(key)}: {to_json(value)}" for key, value in record.items()) + "\n}\n"
