"""The exact method for divergences: branch on the number of tokens, and test each range separably.

Within a range, a set can beat the best so far only where one of the form's surpluses is positive.
A set that passes this test is scored. If it is no better, the range is split, which tightens the
test; for a single number of tokens it is exact.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from optsum.algorithms.heuristics.greedy import incumbent
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.lagrangian import lagrangian_search
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP
from optsum.forms.word_distribution import Divergence

Engine = Callable[[Problem], Answer]  # exact if the optimum is positive

_TOLERANCE = 1e-12  # in nats, or as a share of the value if that is larger
_WIDTH = 1.0  # a range is searched in full once it is no wider than this times the root of its end


def range_search(form: Divergence, problem: Problem, run: Run) -> Answer:
    def search(part: Problem, effort: float = math.inf) -> Answer:
        return lagrangian_search(part, run._replace(gap=0.0), floor=0.0).advance(effort).answer()

    return _Ranges(form, problem, run).close(search, partial(search, effort=0.0), "token ranges")


def range_programs(form: Divergence, backend: str, problem: Problem, run: Run) -> Answer:
    from optsum.algorithms.mip.solve import solve_program

    def solve(part: Problem) -> Answer:
        return solve_program(backend, part, run._replace(gap=0.0), Answer(None))

    return _Ranges(form, problem, run).close(solve, lambda _: Answer(None), backend)


class _Ranges:
    def __init__(self, form: Divergence, problem: Problem, run: Run) -> None:
        self.form, self.problem, self.run = form, problem, run
        self.best: Sequence[int] | None = None
        self.value = -math.inf
        self.offer(incumbent(problem, run).selected)

    def offer(self, selected: Sequence[int] | None) -> bool:
        if selected is None or (value := self.form.value(selected)) <= self.value + _TOLERANCE / 2:
            return False
        if feasible := self.problem.feasible(selected):
            self.best, self.value = selected, value
        return feasible

    @property
    def level(self) -> float:
        """What a set must exceed to be of interest."""
        return self.value + max(_TOLERANCE * max(abs(self.value), 1.0), self.run.gap * abs(self.value))

    def test(self, least: int, most: int, engine: Engine) -> tuple[float, bool]:
        """A bound on the range's sets above the level, -inf if there is none; and whether to try again."""
        form, level, bound = self.form, self.level, -math.inf
        shares = form.lengths / max(most, 1)
        part = self.problem.limiting(
            np.array([shares, -shares]), np.array([most, -least]) / max(most, 1) + 1e-12
        )
        if most:
            surpluses = form.surpluses(least, most, level, self.best or ())
        else:
            surpluses = [Separable(form.counts[:, :0], CAP, constant=form.empty_value - level)]
        for surplus in surpluses:
            answer = engine(part.with_form(surplus))
            found = -math.inf if answer.selected is None else surplus.value(answer.selected)
            if self.offer(answer.selected) and answer.proven and found > 0:
                return math.inf, True
            top = found if answer.proven else max(found, answer.bound)
            if top > 0 and not (answer.proven and least == most):  # there, only by rounding
                bound = max(bound, level + top)
        return bound, False

    def close(self, solve: Engine, probe: Engine, method: str) -> Answer:
        """Take the range of highest bound: probe it, then split it if it is wide and solve it if not."""
        form, problem = self.form, self.problem
        if self.best is None:
            anything = solve(problem.with_form(Separable(form.counts[:, :0], CAP, constant=1.0)))
            if not self.offer(anything.selected):
                return Answer(
                    None, form.ceiling, anything.proven and anything.selected is None, method=method
                )
        longest = form.most_tokens(problem.costs, problem.space.capacity)
        # Among equal bounds the longest come first, as they tend to hold the best sets.
        ranges = [
            (-form.ceiling, -most, least, False) for least, most in ((1, longest), (0, 0)) if least <= most
        ]
        unsettled = -math.inf
        while ranges and -ranges[0][0] > self.level and self.run.remaining > 0:
            known, end, least, probed = heapq.heappop(ranges)
            most = -end
            bound, again = self.test(least, most, solve if probed else probe)
            bound, middle = min(bound, -known), (least + most) // 2
            if bound <= self.level:
                continue
            if again or (not probed and most - least <= _WIDTH * math.sqrt(most)):
                heapq.heappush(ranges, (-bound, end, least, True))
            elif least < most:
                heapq.heappush(ranges, (-bound, end, middle + 1, False))
                heapq.heappush(ranges, (-bound, -middle, least, False))
            else:  # the solver gave up
                unsettled = max(unsettled, bound)
        bound = max(unsettled, -ranges[0][0] if ranges else -math.inf)
        proven = bound <= self.level and (not self.run.gap or form.ceiling <= self.value + _TOLERANCE)
        return Answer(self.earliest(), max(bound, self.level), proven, method=method)

    def earliest(self) -> list[int]:
        """The best set with the first of identical items, which `tidy` misses under a minimum length."""
        form, costs, chosen = self.form, self.problem.costs, sorted(self.best or ())
        marks = form.counts @ np.sqrt(np.arange(2.0, form.width + 2))
        for place, item in enumerate(chosen):
            for twin in np.flatnonzero((marks == marks[item]) & (costs == costs[item]))[:item].tolist():
                swapped = [*chosen[:place], twin, *chosen[place + 1 :]]
                if twin < item and self.problem.feasible(swapped) and form.value(swapped) >= self.value:
                    chosen[place] = twin
                    break
        return chosen
