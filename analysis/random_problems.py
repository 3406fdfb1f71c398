"""Small awkward problems, with every feasible set and its value worked out apart from optsum."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.branching_problems import RULES, SHAPES, branching_case
from analysis.random_functions import FAMILIES, SEPARABLE, Function, numbers, pick
from optsum.algorithms.constraints import Constraints
from optsum.algorithms.problem import Problem
from optsum.forms.compression import Chains, Compression, arc_ends
from optsum.forms.separable import Separable
from optsum.forms.shapes import TABLE

KINDS = [*FAMILIES, "compression", "branching"]
# Their definitions are cheap to evaluate on thousands of sets of up to 40 items.
LARGE_KINDS = [kind for kind in FAMILIES if kind not in ("overlap", "oracle")]
_MOST_SETS = 12_000
FORMS = {name: lambda rng, n, family=family: family(rng, n).form for name, family in SEPARABLE.items()}


class Case(NamedTuple):
    pose: Callable[[], Problem]  # may raise Infeasible
    function: Function
    sets: np.ndarray  # the feasible ones, as rows of 0 and 1


def _sets_within(budget, costs):
    masks, spent = np.zeros(1, np.int64), np.zeros(1)
    for item, cost in enumerate(costs.tolist()):
        fits = spent + cost <= budget * (1 + 1e-9)
        masks, spent = np.append(masks, masks[fits] | 1 << item), np.append(spent, spent[fits] + cost)
    return (masks[:, None] >> np.arange(len(costs)) & 1).astype(float)


def _largest_size(n):
    return max(size for size in range(n // 2) if math.comb(n, size) <= _MOST_SETS)


def _budget(rng, n):
    if n >= 15:  # like costs keep the sets few enough to list, and the bounds loose enough to need branching
        costs = pick(rng, np.ones(n), rng.integers(5, 10, n).astype(float), 1 + rng.random(n))
        return float(costs.mean() * _largest_size(n)), costs
    costs = pick(rng, np.ones(n), rng.integers(0, 8, n), rng.integers(1, 30, n) / 10, rng.random(n))
    costs = costs * pick(rng, 1, 1, 1e-6, 1e7)
    # A budget that some set meets exactly is the hard case for rounding.
    budget = costs[rng.random(n) < 0.4].sum() if rng.random() < 0.5 else costs.sum() * rng.random() * 0.7
    return float(budget), costs


def _rules(rng, n, budget):
    order = rng.permutation(n).tolist()
    choices = {
        "include": order[:1],
        "exclude": order[1:3],
        "max_items": int(rng.integers(0, 4)),
        "min_cost": budget * pick(rng, 0.5, 0.9),
        "group_limit": int(rng.integers(1, 3)),
        "parents": [int(rng.integers(-1, item)) for item in range(n)],
    }
    rules = {name: value for name, value in choices.items() if rng.random() < 0.3}
    groups = rng.integers(0, 3, n).tolist()
    prices = pick(rng, rng.integers(0, 5, n), rng.integers(1, 30, n) / 10, 1e7 * rng.random(n))
    choices = {
        "group_minimum": pick(rng, 1, {groups[0]: 2}),
        "limits": [(prices, prices[rng.random(n) < 0.3].sum())],
        "conflicts": [pair for pair in combinations(range(n), 2) if rng.random() < 0.3],
    }
    rules |= {name: value for name, value in choices.items() if rng.random() < 0.25}
    if "group_limit" in rules or "group_minimum" in rules:
        rules["groups"] = groups
    return rules


def feasible_sets(budget, costs, rules):
    sets = _sets_within(budget, costs)
    fits = sets @ costs >= rules.get("min_cost", 0) * (1 - 1e-9)
    fits &= sets[:, rules.get("include", [])].all(axis=1) & ~sets[:, rules.get("exclude", [])].any(axis=1)
    fits &= sets.sum(axis=1) <= rules.get("max_items", np.inf)
    for group in set(rules.get("groups", ())):
        members, least = sets @ np.equal(rules["groups"], group), rules.get("group_minimum", 0)
        fits &= members <= rules.get("group_limit", np.inf)
        fits &= members >= (least.get(group, 0) if isinstance(least, dict) else least)
    for prices, most in rules.get("limits", ()):
        fits &= sets @ prices <= most * (1 + 1e-9)
    for first, second in rules.get("conflicts", ()):
        fits &= sets[:, first] * sets[:, second] == 0
    for item, parent in enumerate(rules.get("parents", ())):
        if parent >= 0:
            fits &= sets[:, item] <= sets[:, parent]
    return sets[fits]


def _posed(rng, form, budget, costs, rules):
    """The problem, with each list in one of the containers that users pass."""
    boxes = [list, tuple, np.array, pd.Series, iter]
    item_boxes = [*boxes, set, lambda items: np.isin(np.arange(form.n), items)]
    boxed = dict(rules)
    for name in ("include", "exclude", "groups", "parents"):
        if rules.get(name):
            boxed[name] = pick(rng, *(item_boxes if name in ("include", "exclude") else boxes))(rules[name])
    return Problem(form, budget, pick(rng, *boxes)(costs.tolist()), Constraints(**boxed) if rules else None)


def _draw(rng, kind, constrained, most):
    n = int(rng.integers(1, most + 1) if rng.random() < 0.2 else rng.integers(most - 3, most + 1))
    if most >= 15:
        n = int(rng.integers(15, most + 1))
    function = FAMILIES[kind](rng, n) if isinstance(kind, str) else Function(kind(rng, n), None)
    if kind in SEPARABLE and rng.random() < 0.5:
        function = function.times(pick(rng, 1e-9, 1e12))
    budget, costs = _budget(rng, n)
    return function, budget, costs, _rules(rng, n, budget) if constrained else {}


def random_problem(seed, kind, constrained=False, most=10):
    """`kind` names a family, or is a function of (rng, n) that returns a form."""
    function, budget, costs, rules = _draw(np.random.default_rng(seed), kind, constrained, most)
    return Problem(function.form, budget, costs, Constraints(**rules) if rules else None)


def random_case(seed, kind, constrained=False, most=9):
    """With `most` of 15 or more, the case has at least 15 items."""
    rng = np.random.default_rng([seed, *kind.encode()])
    if kind == "branching":
        return _branching(rng, seed, constrained)
    if kind == "compression":
        return _compression(rng, constrained, most)
    function, budget, costs, rules = _draw(rng, kind, constrained, most)
    if function.form.exact_count and rng.random() < 0.7:
        return _counted(rng, function, rules)
    sets = feasible_sets(budget, costs, rules)
    return Case(
        lambda: _posed(np.random.default_rng(seed), function.form, budget, costs, rules), function, sets
    )


def _counted(rng, function, rules):
    """With no costs, so that every set has just as many items as the budget says."""
    n = function.form.n
    count = _largest_size(n) if n >= 15 else int(rng.integers(0, n + 1))
    rules = {name: rule for name, rule in rules.items() if name != "min_cost"}
    sets = feasible_sets(count, np.ones(n), rules)
    pose = partial(Problem, function.form, count, None, Constraints(**rules))
    return Case(pose, function, sets[sets.sum(axis=1) == count])


def _branching(rng, seed, constrained):
    """One of the problems that are built to make the search branch."""
    n, rule = int(rng.integers(15, 41)), pick(rng, *RULES[1:]) if constrained else "none"
    problem, sets, values = branching_case.__wrapped__(seed, pick(rng, *SHAPES), n, _largest_size(n), rule)
    powers = 2.0 ** np.arange(n)
    known = {0.0: 0.0} | dict(zip((sets @ powers).tolist(), values.tolist()))
    function = Function(
        problem.form, lambda rows: np.array([known[mask] for mask in (rows @ powers).tolist()])
    )
    return Case(lambda: problem, function._replace(size=100), sets)


def _compression(rng, constrained, most):
    """Sentences of phrases. A repeat is worth a share of the last use, and neighbours earn arcs."""
    sizes = rng.integers(1, 4, max(most // 3, 1))
    count, n = len(sizes), len(sizes) + sizes.sum()
    bounds, owners = (
        count + np.cumsum([0, *sizes]),
        np.append(np.arange(count), np.arange(count).repeat(sizes)),
    )
    phrases = (np.arange(n) >= count).astype(int)
    lengths, holds = rng.integers(1, 3, n) * phrases, np.eye(count)[owners] * phrases[:, None]
    least = np.maximum(np.ceil(pick(rng, 0, 0.5) * (lengths @ holds)), 1)
    keys = np.eye(4)[rng.integers(1, 4, n)] * phrases[:, None]
    worth, own = np.append(0, numbers(rng, 3)), numbers(rng, n) * phrases * pick(rng, 0, 1)
    table = np.cumsum([0, *pick(rng, 0, 0.5, 1) ** np.arange(n)])
    junctions, (before, after, offsets) = numbers(rng, n, n) - numbers(rng, n, n), arc_ends(bounds)
    scores = Separable(sparse.csr_array(keys), TABLE, worth, 0.0, tables=[table], additive=own)
    chains = Chains(bounds, owners, offsets, junctions[before, after], np.append(least, lengths[count:]))
    form = Compression(scores, chains)
    costs, budget = (
        (lengths, rng.integers(0, n + 2)) if rng.random() < 0.7 else (1 - phrases, pick(rng, 1, 2))
    )
    rules = {}
    if constrained:
        rules = pick(rng, {"include": [0]}, {"exclude": [0]}, {"min_cost": budget / 2}, {"max_items": 4})

    def values(sets):
        kept = [np.flatnonzero(row * phrases).tolist() for row in sets]
        joined = [sum(junctions[a, b] for a, b in pairwise(row) if owners[a] == owners[b]) for row in kept]
        return table[(sets @ keys).astype(int)] @ worth + sets @ own + joined

    def pose():
        # The search expects the rows that tie phrases to sentences to come first.
        ties = sparse.csr_array(form.ties(), shape=(2 * count, n))
        problem = Problem(form, budget, costs).limiting(ties, np.zeros(2 * count))
        if "max_items" in rules:
            problem = problem.limiting(np.ones((1, n)), rules["max_items"])
        if "min_cost" in rules:
            problem = problem.limiting(-costs[None], -rules["min_cost"])
        return problem.fixing(rules.get("include", ()), rules.get("exclude", ()))

    sets = feasible_sets(budget, costs, rules)
    kept_lengths = (sets * lengths) @ holds
    tied = np.where(sets[:, :count], kept_lengths >= least, kept_lengths == 0).all(axis=1)
    return Case(pose, Function(form, values, size=30), sets[tied])


def all_values(problem):
    """The value of every feasible set of any problem, by its own definition and with no solver involved."""
    sets = (list(s) for size in range(problem.n + 1) for s in combinations(range(problem.n), size))
    fitting = (s for s in sets if problem.cost(s) <= problem.budget * (1 + 1e-9))
    return {tuple(s): problem.value(s) for s in fitting if problem.feasible(s)}
