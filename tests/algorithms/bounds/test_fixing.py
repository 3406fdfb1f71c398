"""The knapsack, reduced-cost fixing and units, against enumeration."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import optsum
from optsum.algorithms.bounds.fixing import REQUIRED, bound_and_fix, new_candidates, reset_candidates
from optsum.algorithms.bounds.units import usable_capacity, value_unit
from optsum.algorithms.problem import Problem
from optsum.algorithms.tolerance import cutoff
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP, MAX, SQRT
from optsum.objectives import Additive

SETS = np.array(list(product([False, True], repeat=8)))


def test_fixing_keeps_every_set_above_the_threshold():
    rng, excluded, required = np.random.default_rng(0), 0, 0
    for _ in range(1500):
        profits, costs = rng.integers(-2, 12, 8) * 1.0, rng.integers(0, 7, 8) * 1.0
        node = SimpleNamespace(room=[rng.integers(6, 14)], free=np.ones(8, bool))
        sets = SETS[SETS @ costs <= node.room[0]]
        values = 5 + sets @ profits
        threshold = values.max() - rng.choice([0.01, 1.01])
        candidates = new_candidates(8)
        candidates.items[:], candidates.costs[:] = np.arange(8), costs
        reset_candidates(candidates, 8)
        assert bound_and_fix(node, candidates, profits, 5.0, threshold).bound >= values.max() - 1e-9
        needed, good = candidates.required[: candidates.sizes[REQUIRED]], sets[values > threshold]
        assert good[:, needed].all() and not good[:, ~node.free].any()
        excluded, required = excluded + (~node.free).sum(), required + len(needed)
    assert excluded > 1500 and required > 1500


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        (Separable([[1], [1]], CAP, [6], additive=[4, 0]), 2),
        (Separable([[1], [1]], CAP, [6], [1.5]), 3),
        (Separable([[0.5], [2]], CAP, [6], [2]), 3),
        (Separable([[0.3], [0.7]], MAX), 0.1),
        (Separable([[1], [np.pi]], MAX), 0),
        (Separable([[1], [1]], SQRT), 0),
        (Additive([1e14, 1e14 + 1]), 0),
    ],
)
def test_the_unit_divides_every_term(form, unit):
    assert value_unit(form.kernel) == pytest.approx(unit)


@pytest.mark.parametrize(("costs", "usable"), [([4, 6], 10), ([4, 7], 11), ([4, 6.5], 11.5)])
def test_capacity_is_rounded_down_only_to_what_costs_can_add_up_to(costs, usable):
    assert usable_capacity(Problem(Additive([1, 1]), 11.5, costs).space) == pytest.approx(usable)


@pytest.mark.parametrize(
    ("best", "unit", "better"), [(7.0, 1.0, 8.0), (7.0, 0.0, 7 + 1e-11), (1e14, 0.0, 1e14 + 1)]
)
def test_the_cutoff_is_below_the_next_better_value(best, unit, better):
    assert cutoff(best, unit, 0.0) < better


def test_whole_numbers_are_exact_as_far_as_a_double_holds_them():
    result = optsum.solve(Additive([2e14, 1e14, 1e14 + 1]), 4, [3, 2, 2])
    assert (result.selected, result.status) == ([1, 2], "optimal")
