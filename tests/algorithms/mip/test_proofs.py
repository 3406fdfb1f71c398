"""A back end's word counts only where the program's numbers allow it."""

import tempfile
from pathlib import Path

import numpy as np
import pytest

import optsum
from analysis.crosscheck import BACKENDS, check
from analysis.random_problems import random_case
from optsum.algorithms import isolation
from optsum.algorithms.mip import backends
from optsum.algorithms.mip.solve import solve_program
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.jit import clock
from optsum.objectives import Additive, Coverage, FeatureBased, Oracle, SaturatedCoverage

SMALL = np.array([1.3, 1.7, 0.3, 1.7])


@pytest.mark.parametrize("backend", BACKENDS)
def test_large_penalties_hide_nothing(backend):
    """Most items are ruled out by a penalty, and the optimum of the rest is still proven."""
    knapsack = Additive([*SMALL, *[-1e12] * 5])
    roots = FeatureBased(np.pad(SMALL, (0, 5))[:, None]) - Additive([0] * 4 + [1e9] * 5)
    for form in (knapsack, roots):
        result = optsum.solve(form, 4, [2, 1, 2, 3, 1, 1, 1, 1, 1], backend)
        assert (result.status, result.selected) == ("optimal", [1, 3])


@pytest.mark.parametrize("backend", BACKENDS)
def test_near_ties_among_signed_entries(backend):
    """These numbers differ by about a back end's tolerances."""
    entries = np.array([[0, 0.999997, 0], [-0.999997, 0, -0.999998], [0, 0.999998, 0], [0, -0.999997, 1]])
    form, costs = SaturatedCoverage(np.vstack([entries, [0, 0, 0.999999]]), 0.01), [3, 4, 4, 2, 4]
    result, truth = (optsum.solve(form, 6, costs, solver) for solver in (backend, "brute-force"))
    assert (result.status, result.value) == ("optimal", pytest.approx(truth.value, rel=1e-12))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_column_that_rises_by_rounding_alone(backend):
    """The cap of the first is its lowest total but for the last digits, far below its entries."""
    form = SaturatedCoverage([[-0.13, 0.3], [-2e-5, 0.2], [-4e-5, 0.1]], 1 - 2e-16)
    result = optsum.solve(form, 1, solver=backend)
    assert (result.status, result.selected) == ("optimal", [0])


@pytest.mark.parametrize("backend", BACKENDS)
def test_whole_numbers_are_exact(backend):
    """1e14 + 1 is more than 1e14."""
    result = optsum.solve(Coverage(np.eye(3), [1e14, 1e14 + 1, 1e14]), 1, solver=backend)
    assert (result.status, result.selected) == ("optimal", [1])


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("kind", ["coverage", "saturated coverage", "facility location", "pairwise"])
def test_ordinary_instances_are_proven(backend, kind):
    """Caution about awkward numbers must not cost the usual proofs."""
    for seed in range(2):
        assert check(random_case(seed, kind, constrained=seed == 1), backend).word == "proven"


@pytest.mark.parametrize("backend", BACKENDS)
def test_cuts_give_an_oracle_an_integer_program(backend):
    """A submodular Python function, with a penalty that makes it fall."""
    form = Coverage(np.random.default_rng(0).random((7, 20)) < 0.3) - Additive(np.arange(7) / 2)
    result = optsum.solve(Oracle(form.value, 7, monotone=False, submodular=True), 3, solver=backend)
    assert (result.status, result.value) == ("optimal", optsum.solve(form, 3, solver="brute-force").value)


def answering(monkeypatch, *sets, finished=True):
    """The back end calls these sets optimal in turn, and then runs out of time."""
    answers = iter(sets)

    def call(function, arguments, seconds, meanwhile=None):
        if function is backends.load:
            return None
        if (values := next(answers, None)) is None:
            raise TimeoutError
        return backends.Outcome(np.array(values), arguments[1].profits @ values, finished)

    monkeypatch.setattr(isolation, "call", call)


@pytest.mark.parametrize("profits", [[1e12, 1.3, 1.7], [1e12, 1, 2]])
def test_a_difference_below_the_back_ends_resolution_is_not_its_to_decide(profits, monkeypatch):
    """It overlooks the best set, by a trillionth of the value."""
    answering(monkeypatch, [1.0, 1.0, 0.0])
    answer = solve_program("highs", Problem(Additive(profits), 2), Run(), Answer(None))
    assert not answer.proven and answer.bound >= profits[0] + profits[2]


def test_a_bound_below_a_known_set_is_not_believed(monkeypatch):
    """The answer falls back on the bound that came with the known set."""
    answering(monkeypatch, [0.0, 0.0, 0.0])
    answer = solve_program("scip", Problem(Additive([6, 5, 5]), 10, [6, 5, 5]), Run(), Answer([0], bound=11))
    assert (answer.selected, answer.proven, answer.bound) == ([0], False, 11)


def test_an_unfinished_back_end_proves_nothing(monkeypatch):
    """Not even where its bound equals its set's value."""
    answering(monkeypatch, [0.0, 1.0], finished=False)
    answer = solve_program("cbc", Problem(Additive([1, 2]), 1), Run(), Answer(None))
    assert (answer.selected, answer.proven, answer.timed_out) == ([1], False, True)


def test_a_set_just_over_the_budget_is_cut_off_alone():
    """The rounded budget lets the two best items in together; the next best pair must stay."""
    problem = Problem(Additive([5, 5, 4]), 1, [0.5 + 1e-8, 0.5 + 1e-8, 0.3])
    answer = solve_program("highs", problem, Run(), Answer(None))
    assert answer.proven and problem.value(answer.selected) == 9


def test_a_killed_pulp_leaves_no_files(monkeypatch, tmp_path):
    """Its files are in a folder that the parent removes."""

    def killed(function, arguments, seconds, meanwhile=None):
        if function is backends.solve:
            Path(arguments[-1], "program.mps").write_text("half")
            raise TimeoutError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(isolation, "call", killed)
    assert solve_program("pulp", Problem(Additive([1, 2]), 1), Run(), Answer([0])).timed_out
    assert not list(tmp_path.iterdir())


def test_building_a_program_stops_at_the_deadline(monkeypatch):
    """Each call of the function takes a second on a fake clock."""
    calls = []
    monkeypatch.setattr(clock, "now", lambda: len(calls))
    slow = Oracle(lambda items: calls.append(items) or len(items), 50, monotone=True, submodular=True)
    answer = solve_program("highs", Problem(slow, 3), Run(deadline=70), Answer([0]))
    assert answer.timed_out and answer.selected == [0] and len(calls) <= 71
