"""Each premise of the dominance rule, by an example that needs it."""

import numpy as np
import pytest

from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.bounds.lagrangian import bound as lagrangian
from optsum.algorithms.bounds.lagrangian import subgradient
from optsum.algorithms.bounds.lagrangian.workspace import lay_out
from optsum.algorithms.partial import new_incumbent
from optsum.algorithms.problem import Problem
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP, TABLE

# Item 0 holds all that item 1 does, and item 2 keeps the columns from being additive.
ENTRIES = np.array([[1, 1, 0], [1, 0, 0], [1, 1, 1], [0, 0, 1]])


def dominated_by_first(problem, monkeypatch):
    form, space = problem.form, problem.space
    f, goal = form.kernel, Goal(new_incumbent(form.n), -np.inf, 0.0, 0.0, 0.0, np.inf)
    node = lagrangian.root_node(f, space)
    bound = lagrangian.new_bound(f, space, node, goal, form.submodular, form.rising)
    lay_out(f, space, node, bound.survey, bound.lines, bound.scale, bound.relaxed)
    monkeypatch.setattr(subgradient, "branching_row", lambda _: 0)
    free = node.free.copy()
    bound.branch(node, free)
    return (np.flatnonzero(~free[1:]) + 1).tolist()


def test_an_item_with_no_more_in_any_column_is_dominated(monkeypatch):
    assert dominated_by_first(Problem(Separable(ENTRIES, CAP), 3), monkeypatch) == [1]


def test_columns_that_two_items_share_are_compared_one_by_one(monkeypatch):
    assert dominated_by_first(Problem(Separable([[1, 0], [0, 1], [1, 0], [0, 1]], CAP), 3), monkeypatch) == [
        2
    ]


@pytest.mark.parametrize(
    "problem",
    [
        Problem(Separable(ENTRIES, CAP), 3, [2, 1, 1, 1]),
        Problem(Separable(ENTRIES, CAP, additive=[0, 0.5, 0, 0]), 3),
        Problem(Separable(ENTRIES, CAP), 3).limiting([[1, 0, 1, 0]], 1),
        Problem(Separable(ENTRIES, TABLE, parameters=0.0, tables=[[0, 2, 1]]), 3),
        Problem(Separable([[1, 1, 0], [1, 0, 0], [1, 1, -1], [0, 1, 1]], CAP), 3),
    ],
    ids=["cheaper", "worth more by itself", "side constraint", "falling column", "signed column"],
)
def test_an_item_that_may_be_the_better_one_stays(problem, monkeypatch):
    assert dominated_by_first(problem, monkeypatch) == []
