"""From a good set: the linear relaxation, sets rounded from it, and then the tree on what is left."""

from contextlib import suppress

from optsum.algorithms.bounds.lagrangian.presolve import presolved
from optsum.algorithms.bounds.units import value_unit
from optsum.algorithms.coverage import without_dominated
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.long.attempt import Attempt, attempt_above
from optsum.algorithms.search.long.core import Certificate, Core
from optsum.algorithms.search.long.polish import Polisher
from optsum.algorithms.search.long.standing import Standing
from optsum.forms.base import Form
from optsum.forms.shapes import MAX
from optsum.jit.compiled import run_kernel

_USEFUL_WIDENING = 0.1  # the share of the gap that a wider core must close for another to be tried
_RETRIES = 3  # further samples, after one that brought too little
_FIRST_POLISH, _MOST_FIRST_POLISH = 5000, 1.5e9  # work for each of the core's entries, and in all
_LEAST_SLICE, _PASSES_IN_SLICE = 2e7, 20  # between two looks at a tree's incumbent
_WORK_BETWEEN_POLISHES = 4e8
_PATIENCE = 2e9  # work on the tree of all better sets, before those of the best few get their turn
_ASPIRATIONS = (0.25, 0.5)  # the top shares of the gap that those search
_RESTART = 0.5  # once only this share of the gap is left, a new reduction pays


def suits(form: Form) -> bool:
    """Whether the form is a sum of facility-location columns, and capped ones with no negative entry."""
    if form.facilities and form.facilities.pure:
        return True
    columns = form.separable
    return (
        columns is not None and form.submodular and bool(len(columns.shapes)) and columns.shapes.max() <= MAX
    )


def long_search(problem: Problem, run: Run, floor: Answer) -> Answer:
    """For a form that `suits`, given a feasible set and a bound."""
    standing, facilities = Standing(problem, run, floor), problem.form.facilities
    if not standing.settled and not (facilities and facilities.pure):
        problem = without_dominated(problem, run.deadline)
        problem = problem.with_form(presolved(problem))
    with suppress(TimeoutError):  # of a pass over all entries
        if not standing.settled:
            core = Core(problem, run, standing.selected)
            polisher = Polisher(core, standing)
            _branch(core, _relax(core, polisher, standing), polisher, standing)
    return standing.answer()


def _relax(core: Core, polisher: Polisher, standing: Standing) -> Certificate:
    """Solve the relaxation and round its shares, on ever wider cores while that lowers the bound."""
    facilities = core.problem.form.facilities
    chosen = facilities.above(core.floors, standing.selected) if facilities else core.problem.form.separable
    unit = run_kernel(value_unit, chosen.kernel)  # only a guess, since other items may have another
    certificates: list[Certificate] = []  # the best so far, and the latest
    retries = _RETRIES
    while True:
        relaxation, before = core.relaxation, certificates[0].top if certificates else float("inf")
        while not relaxation.settled:
            relaxation.improve(max(standing.threshold, standing.value + 0.99 * unit))
            if relaxation.settled or not core.sampled:
                latest = core.certificate()
                certificates = [min([*certificates[:1], latest], key=lambda found: found.top), latest]
                standing.limit(latest.top)
                if standing.settled or standing.bound < standing.value + unit:
                    return certificates[0]
            polisher.round(relaxation.duals.shares)
        left = certificates[0].top - standing.value
        stalled = before - certificates[0].top < _USEFUL_WIDENING * left
        outbid = core.sampled and certificates[1].top - relaxation.top > _USEFUL_WIDENING * left
        if stalled and outbid and retries:  # items outside the sample still hold the bound up
            stalled, retries = False, retries - 1
        if standing.settled or left < unit or stalled or not core.widen(certificates[1], standing.selected):
            if not standing.settled and left >= unit:
                polisher.explore(min(_FIRST_POLISH * core.relaxed.form.size, _MOST_FIRST_POLISH))
            return certificates[0]


def _branch(core: Core, certificate: Certificate, polisher: Polisher, standing: Standing) -> None:
    """Search all better sets. If that is slow, a search of the best few finds one or lowers the bound."""
    aspirations = list(_ASPIRATIONS)
    while not standing.settled:
        gap = certificate.top - standing.threshold
        whole = attempt_above(standing.threshold, core.problem, certificate, standing)
        if whole is None:  # too much is left for a tree, unless a better set turns up
            if not polisher.swaps:
                return
            polisher.explore(_WORK_BETWEEN_POLISHES)
            continue
        while not standing.settled and certificate.top - standing.threshold > _RESTART * gap:
            if whole.ended:
                return
            if whole.search.work < _PATIENCE or not aspirations:
                _advance(whole, polisher, standing)
                continue
            floor = certificate.top - aspirations.pop(0) * (certificate.top - standing.threshold)
            part = attempt_above(floor, core.problem, certificate, standing)
            while part and not (part.ended or standing.settled):
                _advance(part, polisher, standing)


def _advance(attempt: Attempt, polisher: Polisher, standing: Standing) -> None:
    polishes = attempt.search.work // _WORK_BETWEEN_POLISHES
    improved = attempt.advance(max(_LEAST_SLICE, _PASSES_IN_SLICE * attempt.problem.form.size))
    if improved and not standing.settled:
        polisher.descend(standing.selected)
    if attempt.search.work // _WORK_BETWEEN_POLISHES > polishes and not standing.settled:
        polisher.take_turn(_WORK_BETWEEN_POLISHES)
