"""The exact method for compression.

Prices on the phrases turn the damped scores into a linear bound, which dynamic programming maximizes.
Few compressions can beat the best summary under that bound; they become the items of an ordinary problem.
"""

import math

import numpy as np
from scipy import sparse

from optsum.algorithms.constraints import Constraints
from optsum.algorithms.heuristics.growing import grow
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.compression.prices import Candidates, Pricing, dynamic_program
from optsum.algorithms.search.general import by_program, floored, prove
from optsum.forms.compression import Compression
from optsum.forms.separable import Separable
from optsum.forms.shapes import TABLE

_FEW_CHAINS, _MOST_CHAINS = 60, 20_000
_ROUNDS = 12
_MANY_PHRASES = 5000  # from here on, the growing algorithm does not fit into what follows a time limit


def compression_search(form: Compression, problem: Problem, run: Run) -> Answer:
    if (program := dynamic_program(form, problem)) is None:
        return by_program("highs", problem, run)
    pricing, grown = Pricing(form, problem, program, run), None
    pricing.best.offer([])
    if len(pricing.limits):  # then the dynamic program's own summaries may all be infeasible
        grown = grow(form, problem, run)
        pricing.best.offer(grown.selected)
    elif form.n > _MANY_PHRASES and run.hard_deadline < math.inf:
        grown = grow(form, problem, run)
    if pricing.best.selected is None:
        return by_program("highs", problem, run)
    try:
        answer = _close_gap(pricing)
    except TimeoutError:
        answer = _answer(pricing)._replace(timed_out=True)
    return answer if answer.proven else floored(problem, answer, grown or grow(form, problem, run))


def _answer(pricing: Pricing) -> Answer:
    proven = pricing.best.proven_by(pricing.bound)
    return Answer(pricing.best.selected, pricing.bound, proven, method="phrase prices")


def _close_gap(pricing: Pricing) -> Answer:
    best, problem = pricing.best, pricing.problem
    depth = 1 / 8  # of the level below the bound, as a share of the gap
    for turn in range(_ROUNDS):
        pricing.tighten(step_share=0.85**turn)
        if pricing.settled:
            break
        pricing.drop_sentences()
        if pricing.candidates(best.value, _FEW_CHAINS):
            depth = math.inf
            break
    # Summaries above a level use only the compressions above it. A high level has few, and may suffice.
    while not pricing.settled:
        level = max(pricing.bound - depth * (pricing.bound - best.value), best.cutoff)
        if (candidates := pricing.candidates(level, _MOST_CHAINS)) is None:
            dropped = np.flatnonzero(~np.isin(pricing.form.chains.owners, pricing.live))
            return by_program(
                "highs", problem.fixing(exclude=dropped.tolist()), pricing.run, _answer(pricing)
            )
        answer = _choose_among(candidates, pricing)
        pricing.bound = min(pricing.bound, max(level, best.value if answer.proven else answer.bound))
        if not answer.proven and pricing.run.remaining <= 0:
            raise TimeoutError
        if not answer.proven and level <= best.cutoff:  # it stopped at the gap
            break
        depth *= 3
    return _answer(pricing)


def _choose_among(candidates: Candidates, pricing: Pricing) -> Answer:
    """Offer the best summary of these compressions, at most one from each sentence."""
    items, scores = candidates.items, pricing.form.scores
    if not len(items):
        return Answer((), proven=True)
    heads = np.flatnonzero(items < pricing.form.sentence_count)
    holds = sparse.csr_array((np.ones(len(items)), items, [*heads, len(items)]), (len(heads), scores.n))
    counts, additive = holds @ scores.matrix, holds @ scores.additive + candidates.junctions
    used = np.unique(counts.indices)
    form = Separable(
        counts[:, used], TABLE, pricing.worth[used], 0.0, tables=scores.tables, additive=additive
    )
    rules = Constraints(groups=items[heads].tolist(), group_limit=1)
    problem = Problem(form, pricing.problem.budget, holds @ pricing.problem.costs, rules)
    if len(pricing.limits):
        problem = problem.limiting(pricing.rows @ holds.T, pricing.limits)
    answer = prove(problem, pricing.run)
    pricing.best.offer(holds[list(answer.selected or ())].indices.tolist())
    return answer
