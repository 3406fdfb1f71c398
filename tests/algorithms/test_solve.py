"""What holds for every solver's answer: weights, and numbers at the ends of a double's range."""

import numpy as np
import pytest

import optsum
from optsum.algorithms.problem import Answer, Problem
from optsum.algorithms.solve import run_solver
from optsum.errors import InputError
from optsum.objectives import Additive, Coverage, Oracle

HEURISTICS = ["greedy", "greedy-max", "stochastic:epsilon=0.001", "enumerate", "local-search"]


@pytest.mark.parametrize("solver", [*HEURISTICS, "exact"])
@pytest.mark.parametrize("large", [2e12, 1e14, 2.0**53 - 1])
def test_whole_numbers_that_differ_by_one_never_tie(solver, large):
    """Neither greedy's rounded densities nor tidying may fall back to the lower index."""
    assert optsum.solve(Additive([large, large + 1]), 3, [3, 3], solver).selected == [1]


def test_only_the_larger_of_two_whole_numbers_is_an_optimal_set():
    """A relative tolerance would list both."""
    assert [result.selected for result in optsum.best_sets(Additive([1e14, 1e14 + 1]), 1)] == [[1]]


@pytest.mark.parametrize("unit", [1e-33, 1e-140, 1e40, 1e300])
@pytest.mark.parametrize("solver", ["greedy:r=10", "greedy:r=0.5", *HEURISTICS])
def test_the_unit_of_cost_changes_nothing(solver, unit):
    """cost^r leaves a double's range in these units."""
    result = optsum.solve(Additive([1e9, 1e9, 5e10, 5e10]), 2 * unit, [unit] * 4, solver)
    assert result.selected == [2, 3] and (result.upper_bound or np.inf) >= 1e11


def test_costs_beyond_what_can_be_computed_are_refused():
    """No unit keeps both powers within range; and gain / cost would overflow."""
    with pytest.raises(InputError, match="too small"):
        optsum.solve(Additive([1e9]), 1e-300, [1e-300], "greedy")
    with pytest.raises(InputError, match="r=10 is too large"):
        optsum.solve(Additive([1, 1]), 1, [1e-60, 1], "greedy:r=10")


@pytest.mark.parametrize("solver", ["greedy", "exact"])
def test_a_weight_scales_value_and_bound_and_keeps_the_rest(solver):
    """The solver sees the function itself, so that it takes the same method."""
    sets = Coverage(np.random.default_rng(1).random((9, 20)) < 0.3)
    form = Oracle(sets.value, 9, monotone=True, submodular=True)
    plain, weighted = (optsum.solve(function, 3, solver=solver) for function in (form, 2.5 * form))
    assert (weighted.order, weighted.method, weighted.guarantee) == (
        plain.order,
        plain.method,
        plain.guarantee,
    )
    assert (weighted.value, weighted.upper_bound) == pytest.approx(
        (2.5 * plain.value, 2.5 * plain.upper_bound)
    )


def test_a_weighted_function_reaches_its_solver_unwrapped():
    """That is how a form with a search of its own keeps it."""
    form, seen = Oracle(len, 3), []
    result = optsum.solve(2 * (3 * form), 1, solver=lambda problem, _: seen.append(problem.form) or [0])
    assert (seen, result.value) == ([form], 6)


@pytest.mark.parametrize("solver", ["greedy", "exact"])
def test_no_bound_is_given_on_a_claim_that_is_seen_to_be_false(solver):
    """Also under a weight."""
    with pytest.raises(InputError, match="not submodular"):
        optsum.solve(2 * Oracle(lambda chosen: len(chosen) ** 2, 5, submodular=True), 3, solver=solver)


def test_an_exact_answer_has_no_idle_item_and_the_first_of_equal_ones():
    """Whichever optimal set the solver gave."""
    problem = Problem(Coverage.from_sets([[0], [1], [0], [1], [2], [], [2, 3]]), 7)
    result = run_solver(problem, lambda *_: Answer([2, 3, 4, 5, 6], proven=True))
    assert result.selected == [0, 1, 6]
