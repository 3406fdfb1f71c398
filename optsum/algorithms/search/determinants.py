"""The exact method for determinants: a good set, a race between the bounds, then the winner's tree."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from optsum.algorithms.bounds.concave.ascent import Effort
from optsum.algorithms.bounds.concave.determinants import minors
from optsum.algorithms.bounds.concave.determinants.design import design_part
from optsum.algorithms.bounds.whole_gains import whole_gains_bound
from optsum.algorithms.heuristics import exchange
from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.concave import concave_search
from optsum.algorithms.search.general import floored, quick_search, settled
from optsum.algorithms.search.ladder import descend
from optsum.algorithms.search.session import Search, search_under
from optsum.algorithms.tolerance import cutoff
from optsum.errors import Singular
from optsum.forms.d_optimal import DOptimal
from optsum.forms.log_det import Determinant, LogDet

Searcher = Callable[..., Search]  # of the keywords `start` and `floor`

_FEW_SETS = 10**5  # then a quick search may spare the compiling of a bound
_EFFORTS = {
    minors.FACTORIZATION: Effort(root_steps=100, node_steps=30, branch_at=0.65, settled=0.3),
    minors.COMPLEMENT: Effort(root_steps=100, node_steps=30, branch_at=0.2, settled=0.3),
    minors.LINX: Effort(root_steps=150, node_steps=12, branch_at=0.5, settled=0.3),
}
_DESIGN_EFFORT = Effort(root_steps=500, node_steps=40, branch_at=0.7, settled=0.1)
_TURN = 1e8  # of work, about a tenth of a second
_DIRECT_TURNS = 8  # that the winner gets before it goes down the ladder
# Gaps are compared after multiplying by these, since a bound with cheap nodes can close a wider one.
_LINX_HANDICAP, _GAINS_HANDICAP = 1.4, 0.6
_FIRST_PATIENCE, _LATER_PATIENCE = 2, 20  # swaps, for each one that two sets can be apart


def _searchers(form: Determinant | DOptimal, problem: Problem, run: Run) -> Iterator[tuple[Searcher, float]]:
    """A search under each bound that is worth trying, with its handicap."""
    if isinstance(form, DOptimal):
        yield partial(concave_search, problem, run, design_part(form, problem, run), effort=_DESIGN_EFFORT), 1
        return
    if isinstance(form, LogDet) and form.stored:
        bound = whole_gains_bound(form, problem)
        yield partial(search_under, bound, problem, run, method="marginal bound"), _GAINS_HANDICAP
    for relaxation in minors.relaxations_for(problem):
        part = minors.minor_part(form, problem, run, relaxation)
        handicap = _LINX_HANDICAP if relaxation == minors.LINX else 1.0
        yield partial(concave_search, problem, run, part, effort=_EFFORTS[relaxation]), handicap


def _exchanged(problem: Problem, run: Run, answer: Answer, patience: int) -> Answer:
    if answer.selected is None or not exchange.applies(problem):
        return answer
    patience *= exchange.diameter(problem, answer.selected)
    return answer._replace(selected=exchange.exchange(problem, run, answer.selected, patience))


def _value(problem: Problem, answer: Answer) -> float:
    return -math.inf if answer.selected is None else problem.value(answer.selected)


def determinant_search(form: Determinant | DOptimal, problem: Problem, run: Run) -> Answer:
    """The optimum, or the best set and the least bound that the time allows."""
    answer = _branch_and_bound(form, problem, run)
    value = _value(problem, answer)
    met_bound = -math.inf < value and answer.bound <= cutoff(value, 0.0, 0.0)  # such as greedy's
    return answer._replace(proven=True, timed_out=False) if met_bound else answer


def _branch_and_bound(form: Determinant | DOptimal, problem: Problem, run: Run) -> Answer:
    """Each bound gets a turn of equal work, and the one with the least gap goes on."""
    answer = greedy_floor(problem, run)
    # Greedy reaches the highest rank there is.
    if _value(problem, answer) == -math.inf and exchange.applies(problem) and not answer.timed_out:
        raise Singular(f"every set within a budget of {problem.budget:g} has a determinant of 0")
    if math.comb(problem.n, min(minors.most_that_fit(problem), problem.n // 2, 20)) <= _FEW_SETS:
        answer = quick_search(problem, run, answer)
        if settled(problem, run, answer):
            return answer
    if not settled(problem, run, answer):
        answer = _exchanged(problem, run, answer, _FIRST_PATIENCE)
    if settled(problem, run, answer):
        return answer._replace(method="marginal bound", timed_out=run.remaining <= 0)

    trials = []
    for searcher, handicap in _searchers(form, problem, run):
        search = searcher(start=answer.selected).advance(_TURN)
        answer = floored(problem, search.answer(), answer)
        if settled(problem, run, answer):
            return answer
        trials.append((searcher, search, handicap))
    answer = _exchanged(problem, run, answer, _LATER_PATIENCE)
    value = _value(problem, answer)
    searcher, search, _ = min(trials, key=lambda trial: (trial[1].bound - value) * trial[2])
    search.offer(answer.selected)
    has_gap = math.isfinite(answer.bound - value)
    answer = floored(problem, search.advance(_DIRECT_TURNS * _TURN if has_gap else math.inf).answer(), answer)
    if not has_gap or settled(problem, run, answer):
        return answer

    def attempt(floor: float, start: Sequence[int]) -> tuple[Answer, float]:
        rung = searcher(start=start, floor=floor).advance()
        return rung.answer(), rung.work

    return descend(problem, run, attempt, answer)
