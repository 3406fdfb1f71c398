"""Simulated annealing over small coverage instances, to push one solver's ratio down."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from optsum.algorithms.constraints import FIT_TOLERANCE
from optsum.algorithms.problem import Problem
from optsum.algorithms.solve import run_solver
from optsum.commands.generate.worst_cases import Record, coverage
from optsum.errors import InputError
from optsum.forms.functions import Coverage
from optsum.instance import Instance
from optsum.methods import Solver

MAX_ITEMS, MAX_ELEMENTS = 12, 200
_CHAIN = 2500  # steps before a fresh start
_HOT, _COLD = 0.01, 0.0005


class _Candidate(NamedTuple):
    covers: np.ndarray  # items by elements
    weights: np.ndarray
    costs: np.ndarray
    budget: float

    def record(self) -> Record:
        sets = [np.flatnonzero(row).tolist() for row in self.covers]
        return coverage(sets, self.weights.tolist(), self.costs.tolist(), self.budget)

    def optimum(self) -> float:
        """By enumeration, so that it depends on no solver, least of all the one under attack."""
        covered, costs = np.zeros((1, len(self.weights)), bool), np.zeros(1)
        for row, cost in zip(self.covers, self.costs):
            fits = costs + cost <= self.budget * (1 + FIT_TOLERANCE)
            covered, costs = np.vstack([covered, covered[fits] | row]), np.append(costs, costs[fits] + cost)
        return float((covered @ self.weights).max())


def _fresh(random: Generator, size: int) -> _Candidate:
    covers = np.eye(size, 2 * size, dtype=bool) | (random.random((size, 2 * size)) < 0.1)
    weights, costs = random.integers(1, 100, 2 * size), random.integers(5, 80, size)
    return _Candidate(covers, weights.astype(float), costs.astype(float), 100)


def _given(instance: Instance) -> _Candidate:
    numeric = instance.numeric or {}
    if "sets" not in numeric or not instance.budget:
        raise InputError(f"{instance.origin}: the search starts from a coverage instance with a budget")
    form = Coverage.from_sets(numeric["sets"], numeric.get("weights"))
    if form.n > MAX_ITEMS or not 0 < len(form.weights) <= MAX_ELEMENTS:
        raise InputError(
            f"{instance.origin}: the limits are {MAX_ITEMS} items and 1 to {MAX_ELEMENTS} elements"
        )
    costs = np.array(instance.costs or [1] * form.n, float)
    return _Candidate(form.matrix.toarray() > 0, np.array(form.weights), costs, instance.budget)


def _mutated(random: Generator, old: _Candidate) -> _Candidate:
    covers, weights, costs = old.covers.copy(), old.weights.copy(), old.costs.copy()
    for _ in range(random.geometric(0.6)):
        item, element, kind = random.integers(len(costs)), random.integers(len(weights)), random.random()
        factor = math.exp(random.normal(0, 10 ** random.uniform(-2, 0)))
        if kind < 0.2:
            covers[item, element] ^= True
            continue
        if kind < 0.7:  # with the cost below, this rescales an item and keeps its density
            chosen = covers[item] if kind < 0.45 else np.arange(len(weights)) == element
            weights[chosen] = [_short(weight * factor, weights.max()) for weight in weights[chosen]]
        if kind < 0.45 or kind >= 0.7:
            costs[item] = min(_short(costs[item] * factor, old.budget), old.budget)
    return _Candidate(covers, weights, costs, old.budget)


def _short(number: float, scale: float) -> float:
    """Four digits, and never so small beside `scale` that the search could feed on rounding noise."""
    return float(f"{min(max(number, scale * 1e-4), 1e100):.4g}")


def attack(
    solver: Solver,
    random: Generator,
    *,
    size: int,
    steps: int,
    time_limit: float | None,
    start: Instance | None = None,
) -> Record:
    """The worst instance met, with the solver's ratio and guarantee on it under `found`."""
    if not 2 <= size <= MAX_ITEMS or steps < 1:
        raise InputError(f"the adversarial search takes 2 to {MAX_ITEMS} items and at least one step")
    given, function = start and _given(start), solver.bind(None)
    chain = math.ceil(steps / math.ceil(steps / _CHAIN))
    worst, current, level = (math.inf, Record()), given or _fresh(random, size), math.inf
    for step in range(steps):
        age = step % chain
        # Most instances lie on the plateau of ratio 1, so a chain sets out from the worst of many.
        scouting = age <= (0 if given else chain // 10)
        candidate = (given or _fresh(random, size)) if scouting else _mutated(random, current)
        problem = Problem(Coverage(candidate.covers, candidate.weights), candidate.budget, candidate.costs)
        result, optimum = run_solver(problem, function, time_limit), candidate.optimum()
        ratio = min(result.value / optimum, 1.0) if optimum else 1.0
        slack = 0 if scouting else random.exponential(_HOT * (_COLD / _HOT) ** (age / chain))
        if not age or ratio <= level + slack:
            current, level = candidate, ratio
        if ratio < worst[0] - 1e-12:
            found = {"solver": solver.typed, "ratio": ratio, "guarantee": result.guarantee}
            worst = ratio, candidate.record() | {"found": found}
    return worst[1]
