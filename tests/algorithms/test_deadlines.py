"""Time limits and Ctrl-C in every solver and phase, on a clock that the tests drive."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import optsum
from optsum.algorithms.problem import Answer, Problem
from optsum.algorithms.solve import run_solver
from optsum.algorithms.tidy import tidy
from optsum.io.instances import read_instances
from optsum.jit import clock
from optsum.objectives import Coverage, Oracle
from optsum.registry import SOLVERS, find_objective, find_solver, general_solvers, solver_traits
from optsum.settings import Settings
from optsum.task import Task

RNG = np.random.default_rng(0)
FORM = Coverage(RNG.random((250, 400)) < 0.06, RNG.integers(100, 200, 400))
COSTS = RNG.integers(100, 200, 250)
GREEDY_FAMILY = ["greedy", "greedy-max", "stochastic"]
ABOVE_GREEDY = ["enumerate", "local-search", *general_solvers("exact")]
TEXT_SOLVERS = sorted(set(SOLVERS.built_in) - set(general_solvers()))
BILINGUAL = Path(__file__).parents[2] / "instances" / "earthquake-en-zh.jsonl"


class FakeClock:
    """Moves by `tick` at each reading, and by the work that `slow` functions do."""

    def __init__(self):
        self.seconds, self.tick, self.ctrl_c_at = 0.0, 0.0, np.inf

    def read(self):
        self.seconds += self.tick
        if self.seconds > self.ctrl_c_at:
            self.ctrl_c_at = np.inf
            raise KeyboardInterrupt
        return self.seconds

    def slow(self, form, n, seconds=0.02, **claims):
        def value(chosen):
            self.seconds += seconds
            return form.value(chosen)

        return Oracle(value, n, **claims)


@pytest.fixture
def fake(monkeypatch, set_clock):
    fake = FakeClock()
    set_clock(fake.read)
    monkeypatch.setattr(clock._pauses, "total", 0.0)
    return fake


def says_so(result):
    return result.timed_out and "time limit" in repr(result) and "time limit" in result._repr_html_()


@pytest.mark.parametrize("limit", [0.3, 3])
@pytest.mark.parametrize("solver", general_solvers())
def test_a_limit_holds_when_each_call_of_the_function_is_slow(fake, solver, limit):
    """One pass over the items takes 5 s, so the limit falls inside it."""
    oracle = fake.slow(FORM, FORM.n, monotone=True, submodular=True)
    result = optsum.solve(oracle, 2500, COSTS, solver, time_limit=limit)
    assert fake.seconds <= 1.1 * limit + 0.5
    assert result.selected and result.guarantee is None
    assert says_so(result) or solver_traits(solver).kind == "baseline"


@pytest.mark.parametrize("solver", ABOVE_GREEDY)
def test_greedy_comes_first_and_later_phases_stop_in_time(fake, solver):
    """Choosing 4 of 30 at 20 ms a call leaves time for greedy, and none for a proof."""
    oracle = fake.slow(FORM, 30, monotone=True, submodular=True)
    result = optsum.solve(oracle, 4, solver=solver, time_limit=3)
    assert fake.seconds <= 3.8 and says_so(result)
    assert result.value >= optsum.solve(oracle, 4, solver="greedy").value


@pytest.mark.parametrize("limit", [1, 2.5, 6, 15])
@pytest.mark.parametrize("solver", [*GREEDY_FAMILY, "enumerate", "local-search", "exact", "brute-force"])
def test_a_limit_holds_wherever_it_falls_without_lazy_gains(fake, solver, limit):
    """With no claims, every step is a whole pass."""
    result = optsum.solve(fake.slow(FORM, 60), 30, solver=solver, time_limit=limit)
    assert fake.seconds <= 1.1 * limit + 0.5 and (says_so(result) or fake.seconds < limit)


@pytest.mark.parametrize("solver", GREEDY_FAMILY)
def test_greedy_that_lost_anything_to_the_limit_says_so(fake, solver):
    """The limit falls in turn on the first pass, the steps and the bound."""
    whole = optsum.solve(FORM, 2500, COSTS, solver)
    fake.tick, kinds = 0.01, set()
    for limit in np.geomspace(0.1, 500, 40):
        result = optsum.solve(FORM, 2500, COSTS, solver, time_limit=limit)
        same = (result.order == whole.order, result.upper_bound == whole.upper_bound)
        assert all(same) or says_so(result)
        assert (result.upper_bound or np.inf) >= whole.upper_bound * (1 - 1e-9)
        assert same[0] or result.guarantee is None
        kinds.add(same)
    assert kinds >= {(False, False), (True, True)}


@pytest.mark.parametrize("solver", [*GREEDY_FAMILY, "lead", "random"])
def test_the_default_limit_never_cuts_a_single_pass_short(fake, solver):
    """Every reading of the clock is past the default limit."""
    whole = optsum.solve(FORM, 2500, COSTS, solver)
    fake.tick = 100.0
    result = optsum.solve(FORM, 2500, COSTS, solver)
    assert (result.order, result.upper_bound, result.timed_out) == (whole.order, whole.upper_bound, False)


@pytest.mark.parametrize("solver", ABOVE_GREEDY)
def test_the_default_limit_leaves_other_solvers_at_least_greedys_set(fake, solver):
    """They stop, since they could go on and on, but only after greedy."""
    floor = optsum.solve(FORM, 2500, COSTS, "greedy")
    fake.tick = 100.0
    result = optsum.solve(FORM, 2500, COSTS, solver)
    assert result.value >= floor.value and result.status == "feasible" and says_so(result)


@pytest.mark.parametrize("solver", ["lead", "random"])
def test_a_long_order_stops_at_the_limit(fake, solver):
    """These never call the function, so only the number of items can make them slow."""
    fake.tick = 1.0
    result = optsum.solve(Oracle(len, 5000), 5000, solver=solver, time_limit=2)
    assert 0 < len(result.selected) < 5000 and says_so(result)


@pytest.mark.parametrize("solver", TEXT_SOLVERS)
def test_a_solver_of_texts_heeds_only_the_users_limit_and_says_so(fake, solver):
    """Its answer is the whole one, unless a limit that the user set shows in the result."""
    [instance, *_] = read_instances([BILINGUAL])
    objective = find_objective(solver_traits(solver).objective or "concepts")

    def solved(time_limit):
        return Task(instance, Settings(time_limit=time_limit), 60).solve(objective, find_solver(solver))

    whole = solved(None)
    fake.tick = 100.0
    unlimited, limited = solved(None), solved(1.0)
    assert whole.selected and unlimited.selected == whole.selected
    assert limited.selected == whole.selected or says_so(limited)


@pytest.mark.parametrize("solver", [*GREEDY_FAMILY, "enumerate", "local-search", "exact", "brute-force"])
def test_compiled_loops_let_ctrl_c_through_with_no_limit_set(fake, solver):
    """Python handles a signal at a reading of the clock; this one is well past those outside the loops."""
    optsum.solve(FORM, 2500, COSTS, solver, time_limit=1, max_items=0)  # compiling reads the clock too
    fake.tick, fake.ctrl_c_at = 0.01, 2.0
    with pytest.raises(KeyboardInterrupt):
        optsum.solve(FORM, 2500, COSTS, solver)


def test_tidying_stops_at_the_limit_and_loses_no_value(fake):
    """An interrupted pass leaves idle items in."""
    problem = Problem(fake.slow(FORM, 120), 120)
    selected, finished = tidy(problem, range(120), deadline=4.0)
    assert fake.seconds <= 4.1 and not finished
    lean, finished = tidy(problem, range(120))
    assert finished and len(lean) < len(selected) < 120
    assert FORM.value(lean) == FORM.value(selected) == FORM.value(range(120))


def test_a_proof_that_comes_just_past_the_limit_is_not_cut_short(fake):
    """A back end may answer a little late."""

    def late(problem, run):
        fake.seconds = run.hard_deadline + 0.1
        return Answer([0, 1], proven=True)

    result = run_solver(Problem(Coverage([[1], [1]]), 2), late, time_limit=1)
    assert (result.status, result.selected, result.timed_out) == ("optimal", [0], False)


def test_tidying_takes_far_fewer_calls_than_pairs_of_items(fake):
    """Rebuilding the set for each item would take 65,000."""
    tidy(Problem(fake.slow(SimpleNamespace(value=len), 256, seconds=1), 256), range(256))
    assert fake.seconds <= 256 * 10


@pytest.mark.parametrize("k", [None, 500])
def test_one_limit_covers_a_whole_ranking(fake, k):
    """Here 495 sets are optimal."""
    oracle = fake.slow(SimpleNamespace(value=len), 12, monotone=True, submodular=True)
    ranking = optsum.best_sets(oracle, 4, k=k, time_limit=20)
    assert fake.seconds <= 22.5 and 1 <= len(ranking) < 495
    assert not ranking.complete and "time limit" in repr(ranking)
