"""The exact method for compression.

Prices on the phrases turn the damped scores into a linear bound, which dynamic programming maximizes.
Few compressions can beat the best summary under that bound; they become the items of an ordinary problem.
"""

import math

import numpy as np
from scipy import sparse

from optsum.algorithms.compiled import run_kernel
from optsum.algorithms.exact import by_program, exact, search_form
from optsum.algorithms.growing import grow
from optsum.algorithms.problem import Answer, Constraints, Problem, Run
from optsum.algorithms.search.chains import Priced, best_summary, good_chains
from optsum.forms.compression import Compression
from optsum.forms.kernel import Floats, Ints
from optsum.forms.separable import Separable
from optsum.forms.shapes import TABLE

_METHOD = "phrase prices"
_MOST_CELLS = 3e7  # in a table of the dynamic program
_FEW_CHAINS, _MOST_CHAINS = 60, 20_000
_ROUNDS, _STEPS = 12, 10
_NOISE = 1e-12  # relative; far above the rounding of these sums


class _Search:
    def __init__(self, form: Compression, problem: Problem, priced: Priced) -> None:
        self.form, self.problem, self.priced = form, problem, priced
        self.live = np.flatnonzero(problem.space.allowed[: form.sentence_count])
        self.best: list[int] = []
        self.value, self.bound = 0.0, math.inf
        self.worth, self.shares = form.scores.weights, np.diff(form.scores.tables[0])
        self.prices = self.worth.copy()

    def offer(self, items: list[int]) -> None:
        if (value := self.form.value(items)) > self.value * (1 + _NOISE):
            self.best, self.value = items, value

    def settled(self, run: Run) -> bool:
        return self.bound <= self.value * (1 + max(_NOISE, run.gap)) or run.remaining <= 0

    def _relax(self, prices: Floats, rests: Floats) -> tuple[float, float, Ints]:
        """The bound at these prices, its constant part, and the summary that attains it."""
        surplus = np.maximum(self.worth[self.repeated, None] * self.shares - prices[self.repeated, None], 0)
        constant = float((surplus * self.possible).sum())
        self.wanted = ((surplus > 0) & self.possible).sum(axis=1)
        self.priced.values[:] = prices[self.form.keys] + self.form.scores.additive
        value, items = run_kernel(best_summary, self.priced, self.live, rests)
        return constant + value, constant, items

    def tighten(self, run: Run, pace: float) -> None:
        """Subgradient steps. A phrase that the live sentences hold once keeps its full worth as its price."""
        keys = self.form.keys
        totals = np.bincount(keys[np.isin(self.form.chains.owners, self.live)], minlength=len(self.worth))
        self.repeated = np.flatnonzero((totals > 1) & (self.worth > 0))
        self.possible = np.arange(len(self.shares)) < totals[self.repeated, None]
        self.prices[totals <= 1] = self.worth[totals <= 1]
        prices, direction, lowest = self.prices.copy(), np.zeros(len(self.repeated)), math.inf
        tops = self.worth[self.repeated]
        for _ in range(_STEPS):
            bound, _, items = self._relax(prices, np.zeros((0, 0)))
            self.offer(items.tolist())
            if bound < lowest:
                lowest, self.prices, self.bound = bound, prices.copy(), min(self.bound, bound)
            uses = np.bincount(keys[items], minlength=len(prices))[self.repeated]
            direction = 0.5 * direction + uses - self.wanted
            direction[(prices[self.repeated] >= tops) & (direction < 0)] = 0
            if self.settled(run) or not direction.any():
                return
            step = pace * (bound - self.value) / (direction @ direction)
            prices[self.repeated] = np.clip(prices[self.repeated] - step * direction, 0, tops)

    def drop_sentences(self) -> None:
        """Keep those that a better summary could use. `rests` bounds all but each one's own chain."""
        rests = np.empty((len(self.live), self.priced.best.shape[1]))
        rests = self._relax(self.prices, rests)[1] + rests
        hopeful = (rests + self.priced.best[self.live]).max(axis=1) > self.value * (1 + _NOISE)
        self.live, self.rests = self.live[hopeful], rests[hopeful]

    def chains_above(self, level: float, most: int) -> tuple[Ints, Floats, int]:
        return run_kernel(good_chains, self.priced, self.live, level - self.rests, most)

    def choose_among(self, items: Ints, junctions: Floats, run: Run) -> Answer:
        """The best summary of these compressions, at most one from each sentence."""
        scores, heads = self.form.scores, np.flatnonzero(items < self.form.sentence_count)
        holds = sparse.csr_array(
            (np.ones(len(items)), items, [*heads, len(items)]), (len(heads), self.form.n)
        )
        counts = holds @ scores.matrix
        used = np.unique(counts.indices)
        additive = holds @ scores.additive + junctions
        form = Separable(
            counts[:, used], TABLE, self.worth[used], 0.0, tables=scores.tables, additive=additive
        )
        rules = Constraints(groups=items[heads].tolist(), group_limit=1)
        answer = exact(Problem(form, self.problem.budget, holds @ self.problem.costs, rules), run)
        self.offer(holds[list(answer.selected or ())].indices.tolist())
        return answer


def _priced(form: Compression, problem: Problem) -> Priced | None:
    """None under side constraints, of which the dynamic program knows nothing, or if it is too large."""
    count, space, lengths = form.sentence_count, problem.space, form.chains.lengths
    rate, capacity = int(problem.costs[count:].any()), int(min(space.capacity, problem.costs.sum()))
    longest = int(np.bincount(form.chains.owners[count:], lengths[count:], 1).max())
    width = 1 + (min(longest, capacity) if rate else longest)
    barred = ~space.allowed[count:] & (problem.costs[count:] <= capacity)
    constrained = len(space.forced) or len(space.limits) > 2 * count or barred.any()
    if constrained or max(form.n * width, count * capacity) > _MOST_CELLS:
        return None
    openings = problem.costs[:count].astype(np.int64)
    return Priced(form.chains, openings, rate, capacity, np.zeros(form.n), np.empty((form.n, width)))


@search_form.register(Compression)
def compression_search(form: Compression, problem: Problem, run: Run) -> Answer:
    priced = _priced(form, problem)
    if priced is None:
        return by_program("highs", problem, run)
    search, share = _Search(form, problem, priced), 1 / 8
    for turn in range(_ROUNDS):
        search.tighten(run, 0.85**turn)
        if search.settled(run):
            break
        search.drop_sentences()
        if search.chains_above(search.value, _FEW_CHAINS)[2] <= _FEW_CHAINS:
            share = 2.0
            break
    # Summaries above a level use only the compressions above it. A high level has few, and may suffice.
    while not search.settled(run):
        level = max(search.bound - share * (search.bound - search.value), search.value * (1 + _NOISE))
        items, junctions, count = search.chains_above(level, _MOST_CHAINS)
        if count > _MOST_CHAINS:
            rest = problem.fixing(exclude=np.flatnonzero(~np.isin(form.chains.owners, search.live)).tolist())
            return by_program("highs", rest, run, Answer(search.best, search.bound))
        answer = search.choose_among(items, junctions, run) if count else Answer((), proven=True)
        search.bound = min(search.bound, max(level, search.value if answer.proven else answer.bound))
        if not answer.proven:
            break
        share *= 3
    proven = search.bound <= search.value * (1 + _NOISE)
    if not proven:
        search.offer(list(grow(form, problem, Run()).selected or ()))
    return Answer(search.best, search.bound, proven, method=_METHOD)
