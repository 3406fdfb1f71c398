"""Separable problems on which the search must branch, with every feasible set scored by NumPy alone."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from optsum.algorithms.problem import Problem
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP, EXP, LOG, MAX, SQRT, TABLE

_RISING, _FALLING = [0, 3, 5, 6, 6.5], [0, 3, 4, 2, -2]
_DEFINITIONS = {
    CAP: np.minimum,
    MAX: lambda total, _: total,
    SQRT: lambda total, start: np.sqrt(start + total) - np.sqrt(start),
    LOG: lambda total, scale: np.log(1 + total / scale),
    EXP: lambda total, _: 1 - np.exp(-total),
}
SHAPES = {
    "coverage": [CAP],
    "saturation": [CAP],
    "signed saturation": [CAP],
    "facility location": [MAX],
    "smooth": [SQRT, LOG, EXP],
    "rising table": [TABLE],
    "falling table": [TABLE],
    "facilities and caps": [CAP, MAX],
    "mixture": [CAP, MAX, SQRT],
}
RULES = ("none", "groups", "minimum", "forced")


class Case(NamedTuple):
    problem: Problem
    sets: np.ndarray  # every feasible one, as a row of flags
    values: np.ndarray


def _fitting_sets(costs, budget):
    sets = np.zeros((1, len(costs)), bool)
    for item, cost in enumerate(costs):
        longer = sets[sets @ costs + cost <= budget * (1 + 1e-9)]
        longer[:, item] = True
        sets = np.vstack([sets, longer])
    return sets


def _entries(rng, family, n, width):
    """Items hold about equally much, and some are copies, or near copies, of others."""
    whole = family == "coverage" or "table" in family or rng.random() < 0.5
    amounts = (
        rng.integers(1, 3 if "table" in family else 5, (n, width)) if whole else 4 * rng.random((n, width))
    )
    held = rng.random((n, width)).argsort(axis=1) < width // (2 if family == "facility location" else 4)
    entries = (held if family == "coverage" else amounts * held).astype(float)
    if family == "signed saturation":
        entries *= rng.choice([-1, 1, 1, 1], entries.shape)
    for copy in range(1, n, 4):
        entries[copy] = entries[copy - 1] * (rng.random(width) < 0.85)
    entries[:, 1] = entries[:, 0]
    entries[1:, 2] = 0
    return entries


def _values(sets, entries, shapes, weights, parameters, table, additive):
    values = sets @ additive
    line = np.append(table, table[-1] + (table[-1] - table[-2]) * np.arange(1, 100))
    for column, shape, weight, parameter in zip(entries.T, shapes, weights, parameters):
        totals = (sets * column).max(axis=1) if shape == MAX else sets @ column
        values += weight * (
            line[totals.astype(int)] if shape == TABLE else _DEFINITIONS[shape](totals, parameter)
        )
    return values


@cache
def branching_case(seed, family, n, chosen, rule="none"):
    """A budget for about `chosen` of the `n` items, and a side constraint from `RULES`."""
    rng = np.random.default_rng([seed, n, *family.encode()])
    width = n + 8
    entries, shapes = _entries(rng, family, n, width), rng.choice(SHAPES[family], width)
    weights = rng.integers(2, 5, width) if seed % 2 else 1 + rng.random(width)
    parameters = np.where(shapes == TABLE, 0, 1 if family == "coverage" else rng.integers(1, 6, width))
    additive = rng.integers(-4, 3, n) * (1.0 if seed % 3 == 0 else 0.0)
    table = _FALLING if family == "falling table" else _RISING
    costs = [np.ones(n), 2.0 * rng.integers(3, 6, n), 1 + rng.random(n)][rng.integers(3)]
    budget = chosen * costs.mean() + costs.min() * rng.choice([0, 0.3])
    form = Separable(
        sparse.csr_array(entries), shapes, weights, parameters, tables=[table], additive=additive
    )
    problem, sets = Problem(form, budget, costs), _fitting_sets(costs, budget)
    if rule == "groups":
        members = np.arange(n) % 3 == np.arange(3)[:, None]
        limits = np.array([1, chosen // 2, chosen // 2])
        problem, sets = (
            problem.limiting(members * 1.0, limits),
            sets[(sets @ members.T.astype(int) <= limits).all(axis=1)],
        )
    elif rule == "minimum":
        amounts = rng.integers(1, 4, n) * (rng.random(n) < 0.5)
        least = (sets @ amounts).max() - 2
        problem, sets = problem.limiting(-amounts[None], -least), sets[sets @ amounts >= least]
    elif rule == "forced":
        problem, sets = problem.fixing([0], [3]), sets[sets[:, 0] & ~sets[:, 3]]
    return Case(problem, sets, _values(sets, entries, shapes, weights, parameters, table, additive))
