"""Every registered solver, on every separable shape, against plain enumeration."""

from functools import cache

import pytest

from analysis.random_problems import FORMS, all_values, random_problem
from optsum.algorithms.constraints import Infeasible
from optsum.algorithms.solve import run_solver
from optsum.registry import find_solver, general_solvers

VARIANTS = ["greedy:r=0.3", "greedy:r=2", "enumerate:depth=1", "enumerate:depth=3", "search:bound=marginal"]
SLOW = ("cbc", "scip", "highs", "cp-sat", "pulp")


@cache
def case(seed, kind, constrained):
    try:
        problem = random_problem(seed, kind, constrained, most=8)
    except Infeasible:
        return None, {}
    return problem, all_values(problem)


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("name", [*general_solvers(), *VARIANTS])
def test_every_claim_is_true(name, constrained):
    """Answers are feasible, exact ones optimal, and no bound or guarantee is broken."""
    solver = find_solver(name)
    for kind in FORMS:
        for seed in range(4 if name in SLOW else 25):
            problem, values = case(seed, kind, constrained)
            if problem is None:
                continue
            if not values:
                with pytest.raises(Infeasible):
                    run_solver(problem, solver.bind(None))
                continue
            result, optimum = run_solver(problem, solver.bind(None)), max(values.values())
            slack = (1e-8 if name in SLOW else 1e-12) * max(map(abs, values.values()))
            where = (kind, seed)
            assert result.value == values[tuple(result.selected)], where
            assert result.upper_bound is None or result.upper_bound >= optimum - slack, where
            assert result.guarantee is None or result.value >= result.guarantee * optimum - slack, where
            assert (result.status == "optimal") == solver.exact, where
            assert not solver.exact or result.value >= optimum - slack, where
