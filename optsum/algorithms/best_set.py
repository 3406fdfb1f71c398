"""The incumbent of a search that runs in Python."""

import math
from collections.abc import Sequence

from optsum.algorithms.problem import Problem
from optsum.algorithms.tolerance import cutoff, noise


class BestSet:
    """The best feasible set offered so far, rescored from the definition; None until there is one."""

    def __init__(self, problem: Problem, gap: float = 0.0) -> None:
        self.problem, self.gap = problem, gap
        self.selected: Sequence[int] | None = None
        self.value = -math.inf

    def offer(self, selected: Sequence[int] | None) -> bool:
        """Keep the set if it is feasible and better."""
        if selected is None:
            return False
        value = self.problem.value(selected)
        better = value - noise(value) > self.value and self.problem.feasible(selected)
        if better:
            self.selected, self.value = selected, value
        return better

    @property
    def cutoff(self) -> float:
        """A part of the search whose bound is at most this can be dropped."""
        return cutoff(self.value, 0.0, self.gap)

    def proven_by(self, bound: float) -> bool:
        """Whether a bound on all other sets shows this one to be optimal, whatever the gap."""
        return bound <= cutoff(self.value, 0.0, 0.0)
