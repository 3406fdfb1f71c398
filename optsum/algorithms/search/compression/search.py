"""The exact method for compression.

Prices on the phrases turn the damped scores into a linear bound, which dynamic programming maximizes.
Few compressions can beat the best summary under that bound; they become the items of an ordinary problem.
"""

import numpy as np
from scipy import sparse

from optsum.algorithms.heuristics.growing import grow
from optsum.algorithms.problem import Answer, Constraints, Problem, Run
from optsum.algorithms.search.compression.prices import Pricing, priced
from optsum.algorithms.search.general import by_program, prove
from optsum.forms.compression import Compression
from optsum.forms.separable import Separable
from optsum.forms.shapes import TABLE
from optsum.jit.kernel import Floats, Ints

_FEW_CHAINS, _MOST_CHAINS = 60, 20_000
_ROUNDS = 12


def _choose_among(search: Pricing, items: Ints, junctions: Floats, run: Run) -> Answer:
    """Offer the best summary of these compressions, at most one from each sentence."""
    scores, heads = search.form.scores, np.flatnonzero(items < search.form.sentence_count)
    holds = sparse.csr_array((np.ones(len(items)), items, [*heads, len(items)]), (len(heads), scores.n))
    counts, additive = holds @ scores.matrix, holds @ scores.additive + junctions
    used = np.unique(counts.indices)
    form = Separable(counts[:, used], TABLE, search.worth[used], 0.0, tables=scores.tables, additive=additive)
    rules = Constraints(groups=items[heads].tolist(), group_limit=1)
    problem = Problem(form, search.problem.budget, holds @ search.problem.costs, rules)
    if len(search.limits):
        problem = problem.limiting(search.rows @ holds.T, search.limits)
    answer = prove(problem, run)
    search.offer(holds[list(answer.selected or ())].indices.tolist())
    return answer


def _offer_grown(search: Pricing) -> None:
    search.offer(list(grow(search.form, search.problem, Run()).selected or ()))


def compression_search(form: Compression, problem: Problem, run: Run) -> Answer:
    if (program := priced(form, problem)) is None:
        return by_program("highs", problem, run)
    search, share = Pricing(form, problem, program), 1 / 8
    search.offer([])
    if len(search.limits):  # then the dynamic program's own summaries may all be infeasible
        _offer_grown(search)
    if search.best is None:
        return by_program("highs", problem, run)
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
        level = max(search.bound - share * (search.bound - search.value), search.cutoff)
        items, junctions, count = search.chains_above(level, _MOST_CHAINS)
        if count > _MOST_CHAINS:
            rest = problem.fixing(exclude=np.flatnonzero(~np.isin(form.chains.owners, search.live)).tolist())
            return by_program("highs", rest, run, Answer(search.best, search.bound))
        answer = _choose_among(search, items, junctions, run) if count else Answer((), proven=True)
        search.bound = min(search.bound, max(level, search.value if answer.proven else answer.bound))
        if not answer.proven:
            break
        share *= 3
    if not (proven := search.bound <= search.cutoff):
        _offer_grown(search)
    return Answer(search.best, search.bound, proven, method="phrase prices")
