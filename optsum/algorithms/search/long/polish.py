"""The heuristics that a long search runs beside its bound."""

from collections.abc import Sequence

import numpy as np

from optsum.algorithms.heuristics import swaps
from optsum.algorithms.heuristics.covering.population import coverage_search
from optsum.algorithms.search.long.core import Core
from optsum.algorithms.search.long.standing import Standing
from optsum.jit.kernel import Floats

# What a heuristic gets for a unit of the search's work. A swap's visit to an entry takes five of those.
_KICK_WORK, _COVERING_WORK = 0.03, 0.4


class Polisher:
    """Swaps on the core for facility location, and annealing for coverage; for other sums, rounding alone."""

    def __init__(self, core: Core, standing: Standing) -> None:
        self.core, self.standing = core, standing
        self.swaps = swaps.applies(core.problem)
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
        # The core's value is never below the true one, and far quicker to work out.
        if selected is not None and (core.sampled or core.relaxed.value(selected) > standing.value):
            standing.offer(selected)

    def explore(self, search_work: float) -> None:
        """Look beyond the incumbent's neighbours, for a share of this much work of the search."""
        standing = self.standing
        if self.swaps:
            self.descend(standing.selected, _KICK_WORK * search_work)
        elif self._covering:
            standing.offer(self._covering.advance(_COVERING_WORK * search_work, top=standing.bound))
