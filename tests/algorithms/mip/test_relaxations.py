"""Presolve keeps an optimum, and every rounding of a program can only let more in."""

import numpy as np
import pytest

from analysis.random_problems import random_case
from optsum.algorithms.constraints import Infeasible
from optsum.algorithms.mip import presolve, scaling
from optsum.algorithms.problem import Problem
from optsum.forms.model import BINARY, REAL
from optsum.objectives import Additive, Oracle


def cases(kind):
    for seed in range(60):
        case = random_case(seed, kind, constrained=seed % 2 == 0, most=6)
        try:
            if len(case.sets):
                yield case.pose(), case.sets, case.function.values(case.sets)
        except Infeasible:
            continue


@pytest.mark.parametrize("kind", ["knapsack", "large penalties", "oracle"])
def test_presolve_keeps_an_optimum(kind):
    """Even when the value that it is given is the optimum itself."""
    for problem, sets, values in cases(kind):
        if kind == "oracle" and not problem.form.submodular:
            assert presolve.without_losing_items(problem, np.inf) is problem
            continue
        model = presolve.without_losing_items(problem, np.inf).model()
        presolve.drop_idle_items(model)
        presolve.drop_ruinous_variables(model, values.max())
        assert values[(sets <= model.upper[: problem.n]).all(axis=1)].max() == pytest.approx(values.max())


def test_presolve_takes_out_the_penalties():
    """So that they no longer set the scale, whether they stand in the objective or hide in cuts."""
    form = Additive([1.5, -1e12, 2.5])
    idle, ruinous = (Problem(form, 2, constraints=rules).model() for rules in (None, {"min_cost": 1}))
    presolve.drop_idle_items(idle)
    presolve.drop_ruinous_variables(ruinous, known=1.5)
    assert idle.profits.tolist() == ruinous.profits.tolist() == [1.5, 0, 2.5]
    hidden = Problem(Oracle(form.value, 3, monotone=False, submodular=True), 2)
    assert presolve.without_losing_items(hidden, np.inf).space.allowed.tolist() == [True, False, True]
    needed = Problem(hidden.form, 3, constraints={"min_cost": 3})
    assert presolve.without_losing_items(needed, np.inf).space.allowed.all()


@pytest.mark.parametrize("kind", ["signed, near ties", "signed, scales far apart"])
def test_rounded_programs_admit_every_set_and_underrate_none(kind):
    """On the grid for floating-point back ends, and in integers for CP-SAT."""
    for problem, sets, values in cases(kind):
        model = problem.model()
        program = model.program()
        if (program.kinds[problem.n :] != REAL).any():
            continue
        rounded = scaling.round_binary_rows(program)
        on_grid = scaling.round_real_rows(rounded, scaling.Rounding.ALL)
        noise = 1e-14 * (np.abs(program.profits) @ program.upper + abs(model.constant))
        for relaxed, factor in [(on_grid, 1.0), scaling.all_integer(rounded, size=1.0)]:
            plain = abs(relaxed.matrix) @ (relaxed.kinds != BINARY) == 0
            for chosen, value in zip(np.pad(sets, ((0, 0), (0, len(program.kinds) - problem.n))), values):
                assert (relaxed.matrix @ chosen <= relaxed.limits)[plain].all()
                assert model.constant + scaling.best_completion(relaxed, chosen) / factor >= value - noise
