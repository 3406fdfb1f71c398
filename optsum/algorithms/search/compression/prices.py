"""The Lagrangian bound for compression: prices on repeated phrases, and tolls on side constraints."""

import math

import numpy as np
from scipy import sparse

from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.search.compression.chains import Priced, best_summary, good_chains
from optsum.forms.compression import Compression
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints

_MOST_CELLS = 3e7  # in a table of the dynamic program
_STEPS = 10
_NOISE = 1e-12  # relative; far above the rounding of these sums


def priced(form: Compression, problem: Problem) -> Priced | None:
    """The dynamic program's arrays, or None if they would be too large."""
    count, lengths = form.sentence_count, form.chains.lengths
    rate, capacity = int(problem.costs[count:].any()), int(min(problem.space.capacity, problem.costs.sum()))
    longest = int(np.bincount(form.chains.owners[count:], lengths[count:], 1).max())
    width = 1 + (min(longest, capacity) if rate else longest)
    if max(form.n * width, count * capacity) > _MOST_CELLS:
        return None
    openings = problem.costs[:count].astype(np.int64)
    return Priced(form.chains, openings, rate, capacity, np.zeros(form.n), np.empty((form.n, width)))


class Pricing:
    """The best summary so far, the `live` sentences that a better one could use, and a bound on it."""

    def __init__(self, form: Compression, problem: Problem, program: Priced) -> None:
        self.form, self.problem, self.program = form, problem, program
        space, ties = problem.space, 2 * form.sentence_count  # the first rows, which the program keeps itself
        usable = space.allowed.copy()
        usable[space.forced] = True
        self.live = np.flatnonzero(usable[: form.sentence_count])
        self.additive = np.where(usable, form.scores.additive, -np.inf)
        forced = -sparse.eye_array(form.n, format="csr")[space.forced]
        self.rows = sparse.vstack([problem.side_matrix()[ties:], forced], format="csr")
        self.limits = np.append(space.limits[ties:], -np.ones(len(space.forced)))
        # Rows of like size suit one step length.
        self.scales = np.sqrt(np.diff(self.rows.indptr) / np.maximum(self.rows.power(2).sum(axis=1), 1e-300))
        self.worth, self.shares = form.scores.weights, np.diff(form.scores.tables[0])
        self.prices, self.tolls = self.worth.copy(), np.zeros(len(self.limits))
        self.best: list[int] | None = None
        self.value, self.cutoff, self.bound = -math.inf, -math.inf, math.inf

    def offer(self, items: list[int]) -> None:
        value = self.form.value(items)
        if value > self.cutoff and (not len(self.limits) or self.problem.feasible(items)):
            self.best, self.value, self.cutoff = items, value, value + _NOISE * abs(value)

    def settled(self, run: Run) -> bool:
        return self.bound <= self.cutoff + run.gap * abs(self.value) or run.remaining <= 0

    def _relax(self, prices: Floats, tolls: Floats, rests: Floats) -> tuple[float, float, Ints]:
        """The bound at these prices, its constant part, and the summary that attains it."""
        surplus = np.maximum(self.worth[self.repeated, None] * self.shares - prices[self.repeated, None], 0)
        constant = float((surplus * self.possible).sum() + tolls @ self.limits)
        self.wanted = ((surplus > 0) & self.possible).sum(axis=1)
        self.program.values[:] = (
            prices[self.form.keys] + self.additive - (tolls @ self.rows if len(tolls) else 0)
        )
        value, items = run_kernel(best_summary, self.program, self.live, rests)
        return constant + value, constant, items

    def tighten(self, run: Run, pace: float) -> None:
        """Subgradient steps. A phrase that the live sentences hold once keeps its full worth as its price."""
        keys = self.form.keys
        totals = np.bincount(keys[np.isin(self.form.chains.owners, self.live)], minlength=len(self.worth))
        self.repeated = repeated = np.flatnonzero((totals > 1) & (self.worth > 0))
        self.possible = np.arange(len(self.shares)) < totals[repeated, None]
        self.prices[totals <= 1] = self.worth[totals <= 1]
        prices, tolls, tops, lowest = self.prices.copy(), self.tolls, self.worth[repeated], math.inf
        overuse, overload = np.zeros(len(repeated)), np.zeros(len(tolls))
        for _ in range(_STEPS):
            bound, _, items = self._relax(prices, tolls, np.zeros((0, 0)))
            self.offer(items.tolist())
            if bound < lowest:
                lowest, self.prices, self.tolls = bound, prices.copy(), tolls
                self.bound = min(self.bound, bound)
            overuse = 0.5 * overuse + np.bincount(keys[items], minlength=len(prices))[repeated] - self.wanted
            overuse[(prices[repeated] >= tops) & (overuse < 0)] = 0
            if len(tolls):
                loads = self.rows @ np.bincount(items, minlength=len(keys))
                overload = 0.5 * overload + self.scales * (loads - self.limits)
                overload[(tolls <= 0) & (overload < 0)] = 0
            if self.settled(run) or not (norm := overuse @ overuse + overload @ overload):
                return
            step = pace * (bound - self.value) / norm
            prices[repeated] = np.clip(prices[repeated] - step * overuse, 0, tops)
            tolls = np.maximum(tolls + step * self.scales * overload, 0)

    def drop_sentences(self) -> None:
        """Keep those that a better summary could use. `rests` bounds all but each one's own part."""
        rests = np.empty((len(self.live), self.program.best.shape[1]))
        rests = self._relax(self.prices, self.tolls, rests)[1] + rests
        hopeful = (rests + self.program.best[self.live]).max(axis=1) > self.cutoff
        self.live, self.rests = self.live[hopeful], rests[hopeful]

    def chains_above(self, level: float, most: int) -> tuple[Ints, Floats, int]:
        """The compressions that a summary worth over `level` could hold, as from `good_chains`."""
        return run_kernel(good_chains, self.program, self.live, level - self.rests, most)
