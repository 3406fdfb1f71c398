"""Small awkward problems of every separable shape, and their optimum by plain enumeration."""

from itertools import combinations

import numpy as np
from scipy import sparse

from optsum.algorithms.constraints import Constraints
from optsum.algorithms.problem import Problem
from optsum.forms.functions import (
    Additive,
    Coverage,
    FacilityLocation,
    FeatureBased,
    ProbabilisticCoverage,
    SaturatedCoverage,
)
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP, TABLE


def numbers(rng, *shape):
    """Few distinct values, so that ties abound, or all distinct."""
    return rng.integers(1, 4, shape) / rng.choice([1, 10]) if rng.random() < 0.6 else rng.random(shape)


def matrix(rng, n, whole=False):
    """With zeros, and now and then equal rows and columns."""
    m = rng.integers(1, 14)
    values = rng.integers(1, 4, (n, m)) if whole else numbers(rng, n, m)
    values = values * (rng.random((n, m)) < rng.choice([0.2, 0.4, 0.9]))
    if rng.random() < 0.4:
        values[rng.integers(n)] = values[rng.integers(n)]
        values[:, rng.integers(m)] = values[:, rng.integers(m)]
    return sparse.csr_array(values.astype(float))


def weights(rng, values):
    result = numbers(rng, values.shape[1]) * (rng.random(values.shape[1]) < 0.9)
    result[0] *= rng.choice([1, 1, 1, 1e6])
    return result


def tables(rng, n, falling):
    values = matrix(rng, n, whole=True)
    slopes = -np.sort(-numbers(rng, 3, rng.integers(1, 6))) - falling * rng.random()
    levels = np.cumsum(np.c_[np.zeros(3), slopes], axis=1)
    return Separable(values, TABLE, weights(rng, values), rng.integers(0, 3, values.shape[1]), tables=levels)


def mixture(rng, n):
    first, second = rng.choice(list(MONOTONE), 2)
    return FORMS[first](rng, n) + rng.choice([0.5, 2.0]) * FORMS[second](rng, n)


MONOTONE = {
    "coverage": lambda rng, n: Coverage((m := matrix(rng, n)).sign(), weights(rng, m)),
    "clipped counts": lambda rng, n: Separable(
        m := matrix(rng, n, whole=True), CAP, weights(rng, m), rng.integers(0, 5, m.shape[1])
    ),
    "saturated coverage": lambda rng, n: SaturatedCoverage(matrix(rng, n), rng.choice([0.1, 0.3, 0.6, 1])),
    "facility location": lambda rng, n: FacilityLocation(m := matrix(rng, n), weights(rng, m)),
    "square roots": lambda rng, n: FeatureBased(m := matrix(rng, n), "sqrt", weights(rng, m)),
    "logarithms": lambda rng, n: FeatureBased(m := matrix(rng, n), "log", weights(rng, m)),
    "probabilistic coverage": lambda rng, n: ProbabilisticCoverage(matrix(rng, n).minimum(1)),
    "square roots after others": lambda rng, n: FeatureBased(m := matrix(rng, n)).given(m[[0]]),
    "rising tables": lambda rng, n: tables(rng, n, False),
}
FORMS = MONOTONE | {
    "falling tables": lambda rng, n: tables(rng, n, True),
    "mixture": mixture,
    "mixture with penalties": lambda rng, n: mixture(rng, n) + Additive(numbers(rng, n) - numbers(rng, n)),
    "signed saturation": lambda rng, n: SaturatedCoverage(
        matrix(rng, n).multiply(rng.choice([-1, 1, 1], (n, 1))), 0.4
    ),
}


def constraints(rng, n, budget):
    order = rng.permutation(n).tolist()
    choices = {
        "include": order[:1],
        "exclude": order[1:3],
        "max_items": int(rng.integers(0, 4)),
        "min_cost": budget * rng.choice([0.5, 0.9]),
        "group_limit": int(rng.integers(1, 3)),
        "parents": [int(rng.integers(-1, item)) for item in range(n)],
    }
    chosen = {name: value for name, value in choices.items() if rng.random() < 0.3}
    return Constraints(groups=rng.integers(0, 3, n).tolist(), **chosen)


def random_problem(seed, kind, constrained=False, most=10):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, most + 1) if rng.random() < 0.2 else rng.integers(most - 3, most + 1))
    form = (FORMS[kind] if isinstance(kind, str) else kind)(rng, n)
    if isinstance(kind, str):
        form = form * rng.choice([1, 1, 1e-9, 1e12])
    costs = [np.ones(n), rng.integers(0, 8, n), rng.integers(1, 30, n) / 10, rng.random(n)][rng.integers(4)]
    costs = costs * rng.choice([1, 1, 1e-6, 1e7])
    # A budget that some set meets exactly is the hard case for rounding.
    budget = costs[rng.random(n) < 0.4].sum() if rng.random() < 0.5 else costs.sum() * rng.random() * 0.7
    return Problem(form, float(budget), costs, constraints(rng, n, budget) if constrained else None)


def all_values(problem):
    """The value of every feasible set, with no solver involved."""
    sets = (list(s) for size in range(problem.n + 1) for s in combinations(range(problem.n), size))
    fitting = (s for s in sets if problem.cost(s) <= problem.budget * (1 + 1e-9))
    return {tuple(s): problem.value(s) for s in fitting if problem.feasible(s)}
