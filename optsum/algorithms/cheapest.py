"""The cheapest set that reaches a value, by maximizing: once for set cover, else under several budgets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from optsum.algorithms.bounds.lagrangian.linear import applies
from optsum.algorithms.constraints import FIT_TOLERANCE, Infeasible
from optsum.algorithms.heuristics.greedy import greedy_floor
from optsum.algorithms.heuristics.greedy_cover import GreedyCover, greedy_cover
from optsum.algorithms.impossible import plainly_impossible
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.result import Result, ratio
from optsum.algorithms.search.lagrangian import lagrangian_search
from optsum.algorithms.solve import Solver
from optsum.algorithms.tolerance import LARGEST_WHOLE, NOISE
from optsum.errors import InputError, NotApplicable, SolverError
from optsum.forms.separable import Separable
from optsum.forms.shapes import CAP, MAX
from optsum.jit import clock

_SPARE = 1e-11  # a value this near the target, as a share of it, reaches it
_CHEAPER = 1e-12  # a cost lower by less than this share is the same cost
_GLANCE, _SLICES = 3e6, 200  # the work of a quick test of a budget, and how many of them make a full one
_FINEST = 1e-3  # the share of the cost below which quick tests stop halving

Finding = Literal["reached", "refuted", "open"]


@dataclass(repr=False)
class Cover(Result):
    """A set that reaches `target`. "optimal" means that no such set is cheaper.

    No such set costs less than `lower_bound`, and `cost` is at most `guarantee` times the least.
    `greedy` is greedy's cover, unless that fell short or is this one.
    """

    target: float = 0.0
    lower_bound: float = 0.0
    greedy: "Cover | None" = None
    _title = "Cover"

    @property
    def gap(self) -> float:
        """How much cheaper a set could be at most."""
        return self.cost - self.lower_bound

    @property
    def ratio_at_least(self) -> float | None:
        """The least cost is proven to be at least this share of `cost`."""
        return ratio(self.lower_bound, self.cost)

    @property
    def _shown(self) -> tuple[str, ...]:
        return ("selected", "cost", "status", "lower_bound", "value", "target", "guarantee", "seconds")


def _cost_unit(costs: np.ndarray) -> float:
    """The greatest common divisor of whole costs; else 0."""
    whole = not (costs % 1).any() and costs.sum() <= LARGEST_WHOLE
    return float(np.gcd.reduce(costs.astype(np.int64))) if whole else 0.0


def _elements(problem: Problem) -> sparse.csc_array | None:
    """Items by elements, if the largest value takes just one of certain items in each column."""
    space = problem.space
    form = problem.form.separable if applies(problem) or problem.form.merges else None
    if form is None or len(space.limits) or form.additive.any() or (form.shapes > MAX).any():
        return None
    usable = space.allowed.copy()
    usable[space.forced] = True
    entries = form.matrix.tocoo()
    tops = np.zeros(len(form.shapes))
    counted = usable[entries.row] & (entries.data > 0) & (form.weights[entries.col] > 0)
    counted &= (form.shapes[entries.col] == MAX) | (form.parameters[entries.col] > 0)
    rows, columns, amounts = entries.row[counted], entries.col[counted], entries.data[counted]
    np.maximum.at(tops, columns, amounts)
    fills = amounts >= np.where(form.shapes == CAP, form.parameters, tops)[columns]
    if (~fills & (form.shapes[columns] == CAP)).any():
        return None
    holders = sparse.csc_array((np.ones(fills.sum()), (rows[fills], columns[fills])), form.matrix.shape)
    return holders[:, np.flatnonzero(tops)]


class _Hunt:
    """The cheapest cover found so far, and a cost below which there is none."""

    def __init__(self, problem: Problem, run: Run, target: float) -> None:
        self.problem, self.run, self.target = problem, run, target
        size = max(abs(target), abs(problem.form.empty_value)) or 1.0
        self.spare = max(min(_SPARE * size, 0.25), 10 * NOISE * size)  # below 1 as far as rounding allows
        self.unit = _cost_unit(problem.costs)
        self.selected: list[int] | None = None
        self.cost, self.lower_bound = math.inf, 0.0

    def reaches(self, selected: Sequence[int] | None) -> bool:
        problem = self.problem
        if selected is None or not problem.feasible(selected):
            return False
        return problem.value(selected) >= self.target - self.spare

    def offer(self, selected: Sequence[int] | None) -> bool:
        """If the set reaches the target, drop the items that it can spare, and keep it if it is cheaper."""
        if selected is None or not self.reaches(selected):
            return False
        kept = list(selected)
        for item in sorted(kept, key=lambda item: (-self.problem.costs[item], -item)):
            if self.run.overdue or self.run.remaining < -1:
                break
            if self.reaches(rest := [other for other in kept if other != item]):
                kept = rest
        if (cost := self.problem.cost(kept)) < self.cost:
            self.selected, self.cost = kept, cost
        return True

    def raise_bound(self, least: float) -> None:
        if self.unit and least < math.inf:
            least = math.ceil(least / self.unit) * self.unit
        self.lower_bound = max(self.lower_bound, least)

    @property
    def next_cheaper(self) -> float:
        """The most that a cheaper cover can cost."""
        return self.cost - self.unit if self.unit else self.cost * (1 - _CHEAPER)

    @property
    def proven(self) -> bool:
        return self.lower_bound > self.next_cheaper or self.lower_bound >= self.cost

    @property
    def settled(self) -> bool:
        return self.proven or self.run.remaining <= 0 or self.cost <= self.lower_bound * (1 + self.run.gap)

    def set_cover(self, holders: sparse.csc_array, solver: Solver) -> None:
        """Maximize the penalties avoided less the cost, where no element is cheaper left uncovered."""
        problem, costs, starts = self.problem, self.problem.costs, holders.indptr[:-1]
        cheapest = np.minimum.reduceat(costs[holders.indices], starts)
        penalties = cheapest + (self.unit or 1e-3 * cheapest.max())
        total = math.fsum(penalties)
        posed = problem.with_form(Separable(holders.tocsr(), CAP, penalties, additive=-costs))
        gap = self.run.gap * self.lower_bound / (total or 1.0)
        answer = solver(posed, self.run._replace(subject=posed, given=self.selected, gap=gap))
        selected = list(answer.selected or ())
        for element in np.flatnonzero(holders[selected].sum(axis=0) == 0):
            own = holders.indices[holders.indptr[element] : holders.indptr[element + 1]]
            selected.append(int(own[costs[own].argmin()]))
        reached = self.offer(sorted({*selected}))
        if reached and answer.proven and (self.unit and total < 1e12 or total < 1e4 * self.cost):
            self.lower_bound = self.cost
        elif (bound := posed.value(answer.selected or ()) if answer.proven else answer.bound) < math.inf:
            self.raise_bound(min(total - bound - 10 * NOISE * total, self.cost))

    def test(self, budget: float, solver: Solver | None, slices: int) -> Finding:
        """Seek a cover within the budget: by `slices` of the search above a floor, then by any `solver`."""
        problem = self.problem
        if budget < math.inf:  # halfway to the next whole cost, and without the tolerance of a user's budget
            problem = problem.with_budget((budget + self.unit / 2) / (1 + FIT_TOLERANCE))
        if problem.cost(problem.space.forced) > problem.space.capacity or plainly_impossible(problem):
            return self._judge(Answer(None, proven=True), budget)
        run, finding = self.run._replace(gap=0.0), "open"
        if slices and applies(problem):
            search = lagrangian_search(problem, run, floor=self.target - self.spare / 2)
            while slices and finding == "open" and run.remaining > 0:
                finding, slices = self._judge(search.advance(_GLANCE).answer(), budget), slices - 1
        elif slices:
            finding = self._judge(greedy_floor(problem, run), budget)
        if finding == "open" and solver and run.remaining > 0:
            return self._judge(solver(problem, run), budget)
        return finding  # type: ignore[return-value]

    def _judge(self, answer: Answer, budget: float) -> Finding:
        most = budget * (1 + _CHEAPER / 2)
        fits = answer.selected is not None and self.problem.cost(answer.selected) <= most
        if fits and self.offer(answer.selected):
            return "reached"
        if answer.proven and (fits or answer.selected is None) or answer.bound < self.target - self.spare / 2:
            self.raise_bound(budget + self.unit if self.unit else math.nextafter(budget, math.inf))
            return "refuted"
        return "open"

    def over_budgets(self, solver: Solver, own_search: bool) -> None:
        """Halve the range by quick tests, then ask for ever cheaper covers until there is none."""
        ceiling = self.cost
        while not self.settled and ceiling - self.lower_bound > max(self.unit, _FINEST * ceiling):
            middle = (self.lower_bound + ceiling) / 2
            middle -= middle % self.unit if self.unit else 0.0
            finding = self.test(middle, None, 1) if own_search else self.test(middle, solver, 0)
            ceiling = min(middle if finding == "open" else ceiling, self.cost)
        while (
            not self.settled and self.test(self.next_cheaper, solver, _SLICES if own_search else 0) != "open"
        ):
            pass

    def result(self, selected: list[int], began: float, greedy: GreedyCover | None = None) -> Cover:
        """Of the hunt so far, or of greedy's order."""
        form, cost = self.problem.form, self.problem.cost(selected)
        proven = self.proven and not greedy
        timed_out = not proven and not greedy and self.run.remaining <= 0
        return Cover(
            selected=sorted(selected),
            value=form.value(selected),
            cost=cost,
            status="optimal" if proven else "feasible",
            upper_bound=None,
            guarantee=greedy.factor if greedy else None,
            seconds=clock.now() - began,
            order=selected,
            note="The time limit cut this short; a longer one may give a cheaper set."
            if timed_out
            else form.note,
            timed_out=timed_out,
            form=form,
            target=self.target,
            lower_bound=cost if proven else min(self.lower_bound, cost),
        )


def _target(problem: Problem, share: float | None, target: float | None) -> tuple[float, float]:
    """The value to reach, and that of all items."""
    form, space = problem.form, problem.space
    if not form.monotone or form.splits_sentences or not math.isfinite(form.empty_value):
        raise NotApplicable("a cover needs a monotone objective; for an Oracle, pass monotone=True")
    most = form.value([*space.forced.tolist(), *np.flatnonzero(space.allowed).tolist()])
    if target is None:
        share = 1.0 if share is None else share
        if not isinstance(share, int | float | np.number) or not 0 <= share <= 1:
            raise InputError(f"the share must lie between 0 and 1, not {share!r}")
        return float(most - (1 - share) * (most - form.empty_value)), most
    if share is not None or not isinstance(target, int | float | np.number) or not math.isfinite(target):
        raise InputError("give either a share or a target, which must be a finite number")
    return float(target), most


def cheapest_cover(
    problem: Problem,
    run: Run,
    solver: Solver | None,
    *,
    own_search: bool,
    share: float | None = None,
    target: float | None = None,
) -> Cover:
    """For a problem with an infinite budget. With no exact `solver`, greedy's cover.

    With `own_search`, each budget goes to the compiled search before it goes to the solver.
    """
    began, (target, most) = clock.now(), _target(problem, share, target)
    hunt = _Hunt(problem, run, target)
    if target - hunt.spare > most:
        raise Infeasible(f"the target of {target:g} is above {most:g}, the value of all items together")
    walk = greedy_cover(problem, min(target, most), hunt.spare / 2, run.hard_deadline)
    hunt.raise_bound(walk.lower_bound)
    greedy = hunt.result(walk.order, began, walk) if hunt.reaches(walk.order) else None
    problem.form.check_claims(run.hard_deadline)
    if solver is None:
        if greedy is None:
            raise SolverError("greedy did not reach the target within the constraints and the time limit")
        return greedy
    if not hunt.offer(walk.order):
        hunt.offer(np.union1d(problem.space.forced, np.flatnonzero(problem.space.allowed)).tolist())
    if not hunt.settled and target >= most and (holders := _elements(problem)) is not None and holders.nnz:
        hunt.set_cover(holders, solver)
    if hunt.selected is None and hunt.test(math.inf, solver, 0) == "refuted":
        raise Infeasible(f"no selection that meets {', '.join(problem.named_rows)} reaches {target:g}")
    if hunt.selected is None:
        raise SolverError("found no set that reaches the target within the time limit")
    hunt.over_budgets(solver, own_search)
    result = hunt.result(sorted(hunt.selected), began)
    result.greedy = greedy
    return result
