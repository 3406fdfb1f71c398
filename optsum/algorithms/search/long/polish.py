"""The heuristics that a long search runs beside its bound."""

from collections.abc import Sequence

import numpy as np

from optsum.algorithms.heuristics import swaps
from optsum.algorithms.heuristics.covering.population import coverage_search
from optsum.algorithms.heuristics.crossing import crossed
from optsum.algorithms.search.long.core import Core
from optsum.algorithms.search.long.diving import dive
from optsum.algorithms.search.long.standing import Standing
from optsum.jit.kernel import Floats

# What a heuristic gets for a unit of the search's work. A swap's visit to an entry takes five of those.
_KICK_WORK, _COVERING_WORK = 0.015, 0.4
_DIVE_WORK = 2000  # a dive is made for this much of the search's work on each of the core's entries
_MOST_DIVES = 4  # at a time
_MANY = 30  # with at least so many items chosen, good sets differ region by region


class Polisher:
    """Swaps on the core for facility location, and annealing for coverage; for other sums, rounding alone."""

    def __init__(self, core: Core, standing: Standing) -> None:
        self.core, self.standing = core, standing
        self._fruitless, self._resting = 0, 0  # turns
        self.swaps = swaps.applies(core.problem)
        self._random = np.random.default_rng(standing.run.seed)
        self._regional = self.swaps and len(standing.selected) >= _MANY and not np.ptp(core.problem.costs)
        self._covering = (
            None if self.swaps else coverage_search(standing.problem, standing.run, standing.selected)
        )

    def round(self, shares: Floats) -> None:
        """From the items with the largest shares, as far as the budget goes."""
        space = self.core.problem.space
        order = np.argsort(-shares, kind="stable")
        order = np.concatenate([space.forced, order[space.allowed[order] & (shares[order] > 0)]])
        self.descend(order[np.cumsum(space.costs[order]) <= space.capacity].tolist())

    def descend(self, selected: Sequence[int] | None, kick_work: float = 0.0) -> None:
        core, standing = self.core, self.standing
        if self.swaps and selected is not None:
            selected = swaps.swap_search(core.relaxed, standing.run, selected, kick_work).selected
        if self._regional and selected is not None:
            mixed = crossed(core.relaxed, standing.selected, selected)
            selected = swaps.swap_search(core.relaxed, standing.run, mixed).selected or selected
        # The core's value is never below the true one, and far quicker to work out.
        if selected is not None and (core.sampled or core.relaxed.value(selected) > standing.value):
            standing.offer(selected)

    def explore(self, search_work: float) -> None:
        """Look beyond the incumbent's neighbours, for a share of this much work of the search."""
        standing = self.standing
        if self._regional:
            core = self.core
            for _ in range(min(round(search_work / _DIVE_WORK / core.relaxed.form.size + 0.3), _MOST_DIVES)):
                if standing.settled:
                    return
                self.round(dive(core.relaxed, core.relaxation.duals, self._random, standing.run.deadline))
        if self.swaps:
            self.descend(standing.selected, _KICK_WORK * search_work)
        elif self._covering:
            standing.offer(self._covering.advance(_COVERING_WORK * search_work, top=standing.bound))

    def take_turn(self, search_work: float) -> None:
        """Explore beside a tree. The longer swaps have found nothing, the more turns they sit out."""
        if self._resting:
            self._resting -= 1
            return
        before = self.standing.value
        self.explore(search_work)
        self._fruitless = self._fruitless + 1 if self.swaps and self.standing.value == before else 0
        self._resting = self._fruitless // 3
