"""Solves a problem's integer program, trusting the back end with nothing that can be checked."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from tempfile import TemporaryDirectory

import numpy as np

from optsum.algorithms import isolation
from optsum.algorithms.best_set import BestSet
from optsum.algorithms.mip import backends, presolve, scaling
from optsum.algorithms.mip.scaling import Rounding
from optsum.algorithms.mip.trust import DOUBT_UNFINISHED, Trust, judge
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.tolerance import noise
from optsum.forms.model import REAL, Model, Program, check_deadline, check_size
from optsum.jit import clock

_GRACE = 0.3  # seconds that a back end gets to stop by itself
_LOAD_SECONDS = 120
_ENTRIES_A_SECOND = 5e5  # of a form, from building its program to the back end's start
_MOST_TIES = 2  # sets as good as the best that are cut off one by one, before less is rounded


def solve_program(backend: str, problem: Problem, run: Run, floor: Answer) -> Answer:
    """Solve, rescore, cut and solve again until the bound meets the best set's true value.

    `floor` is a known set and bound. The set may lie outside `problem`, if that holds all better ones.
    """
    return CutLoop(backend, problem, run, floor).solve()


class CutLoop:
    """Every set that is cut off has been scored, so the best of them and the rest's bound bound all."""

    def __init__(
        self, backend: str, problem: Problem, run: Run, floor: Answer, rounding: Rounding = Rounding.ALL
    ) -> None:
        self.backend, self.problem, self.run, self.floor = backend, problem, run, floor
        self.in_integers = backend == "cp-sat"
        self.rounding = Rounding.NONE if self.in_integers else rounding
        self.best = BestSet(problem, run.gap)
        if floor.selected is not None:
            self.best.selected, self.best.value = floor.selected, problem.value(floor.selected)
        self.bound, self.proven = floor.bound, not problem.n
        self.cut_off: set[tuple[int, ...]] = set()
        self.ties = 0
        self.seconds = 0.0  # inside the back end

    def solve(self) -> Answer:
        size = self.problem.form.size
        check_size(size)
        timed_out = size > _ENTRIES_A_SECOND * (self.run.remaining + _GRACE)
        if self.problem.n and not timed_out:
            try:
                model = self._build()
                while self._round(model):
                    pass
            except TimeoutError:
                timed_out = True
        return Answer(self.best.selected, self.bound, self.proven, method=self.backend, timed_out=timed_out)

    def _build(self) -> Model:
        deadline = self.run.deadline
        model = presolve.without_losing_items(self.problem, deadline).model(deadline)
        presolve.drop_idle_items(model)
        if self.rounding is Rounding.ALL and self.best.selected is not None and (model.kinds == REAL).any():
            self._cut(model, self.best.selected)  # rounded up, it would only be found again
        with clock.paused():
            isolation.call(backends.load, (self.backend,), _LOAD_SECONDS)
        return model

    def _round(self, model: Model) -> bool:
        """One solve; returns whether another can help."""
        best, problem = self.best, self.problem
        check_deadline(self.run.deadline)
        presolve.drop_ruinous_variables(model, best.value)
        program = model.program()
        trust = self._judge(program)
        selected, claimed, finished = self._ask(program, trust.size)
        claimed += model.constant
        if not best.offer(selected) and selected is not None and problem.feasible(selected):
            self.ties += problem.value(selected) >= best.value - noise(best.value)
        if (judged := self._judge(program)).size >= trust.size / 10:  # else the scale was too coarse
            trust = judged
        if claimed < best.value - DOUBT_UNFINISHED * trust.size and self._still_in(model, best.selected):
            self.bound = self.floor.bound  # the back end is wrong, so none of its bounds counts
            return False
        rest = trust.bound(claimed, finished)
        self.bound = min(self.bound, max(rest, best.value))
        self.proven = finished and rest <= best.value + trust.tolerance
        within_gap = self.run.gap > 0 and self.bound <= best.cutoff
        if not (finished or within_gap):
            raise TimeoutError
        if self.proven or within_gap or selected is None or trust.doubt == math.inf:
            return False
        if self.ties >= _MOST_TIES and self.rounding is Rounding.ALL:
            self.rounding = Rounding.NEAR_TIES
        self._cut(model, selected)
        return True

    def _judge(self, program: Program) -> Trust:
        empty = self.problem.form.empty_value
        if self.best.selected is None:
            return judge(program, gained=0.0, value=0.0, in_integers=self.in_integers)
        return judge(program, abs(self.best.value - empty), self.best.value, self.in_integers)

    def _ask(self, program: Program, size: float) -> tuple[list[int] | None, float, bool]:
        """The back end's set, its bound on the program, and whether it finished."""
        program = scaling.round_real_rows(scaling.round_binary_rows(program), self.rounding)
        program, factor = (scaling.all_integer if self.in_integers else scaling.scaled)(program, size)
        check_deadline(self.run.deadline)
        # PuLP talks to CBC through files, which a process that is killed cannot remove.
        needs_files = self.backend == "pulp"
        with TemporaryDirectory(ignore_cleanup_errors=True) if needs_files else nullcontext() as folder:
            seconds = self.run.remaining
            wary = self.rounding is not Rounding.NONE  # benchmarks time a back end as it comes
            arguments = (self.backend, scaling.as_arrays(program), seconds, wary, folder)
            outcome = isolation.call(backends.solve, arguments, seconds + _GRACE, meanwhile=clock.now)
        self.seconds += outcome.seconds
        selected, bound = None, outcome.bound
        if outcome.values is not None:
            selected = np.flatnonzero(outcome.values[: self.problem.n] > 0.5).tolist()
        if bound is None:
            bound = scaling.best_completion(program, outcome.values)
        return selected, bound / factor, outcome.finished

    def _still_in(self, model: Model, selected: Sequence[int] | None) -> bool:
        if selected is None or tuple(sorted(selected)) in self.cut_off:
            return False
        return self.problem.feasible(selected) and bool(model.upper[list(selected)].all())

    def _cut(self, model: Model, selected: Sequence[int]) -> None:
        problem, items = self.problem, sorted(selected)
        self.cut_off.add(tuple(items))
        model.forbid(items)
        if problem.cost(items) > problem.space.capacity:  # nor do as many of these or dearer items fit
            dear = problem.costs >= problem.costs[items].max()
            dear[items] = True
            model.rows(len(items) - 1, (0, np.flatnonzero(dear), 1.0))
        for refine in model.refiners:
            refine(items)
