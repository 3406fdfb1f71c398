"""The optimum under each of many budgets, each solve drawing on the one before."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from optsum.algorithms.heuristics.greedy import greedy
from optsum.algorithms.problem import Problem
from optsum.algorithms.result import Result, ratio
from optsum.algorithms.solve import Solver, run_solver

_LONG = 30  # items; a shorter selection is proven no sooner for being given a start


class Frontier(list[Result]):
    """A result for each of `budgets`, and in `greedy` that solver's."""

    def __init__(
        self, problems: Sequence[Problem], results: Sequence[Result], time_limit: float | None
    ) -> None:
        super().__init__(results)
        self.budgets, self._problems, self._time_limit = [p.budget for p in problems], problems, time_limit

    @cached_property
    def greedy(self) -> list[Result]:
        return [run_solver(problem, greedy, self._time_limit) for problem in self._problems]

    def to_pandas(self) -> Any:
        """One row for each budget. `greedy_ratio` is greedy's value over the best found."""
        import pandas

        names = ("value", "cost", "status", "upper_bound", "seconds", "selected")
        return pandas.DataFrame(
            {"budget": budget}
            | {name: getattr(best, name) for name in names}
            | {
                "greedy": quick.value,
                "greedy_ratio": ratio(quick.value, best.value) if best.has_ratio else None,
            }
            for budget, best, quick in zip(self.budgets, self, self.greedy)
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw value against budget on the Matplotlib axes `ax`, or on new ones, and return those."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        rows = self.to_pandas().sort_values("budget")
        proven = (rows.status == "optimal").all()
        ax.plot(rows.budget, rows.value, "o-", label="optimum" if proven else "best found")
        ax.plot(rows.budget, rows.greedy, "x--", label="greedy")
        if not proven:
            ax.fill_between(rows.budget, rows.value, rows.upper_bound.astype(float), alpha=0.2, label="bound")
        ax.set(xlabel="budget", ylabel="value")
        ax.legend()
        return ax

    def _repr_html_(self) -> str:
        return self.to_pandas()._repr_html_()


def _trimmed(problem: Problem, selected: list[int]) -> list[int]:
    """The set without the items that are missed least for their cost, as far as the budget demands."""
    kept, costs, value = list(selected), problem.costs, problem.value(selected)
    losses = {
        item: (value - problem.value([other for other in kept if other != item])) / costs[item]
        for item in kept
        if costs[item] and item not in problem.space.forced
    }
    for item in sorted(losses, key=losses.__getitem__):
        if problem.cost(kept) > problem.space.capacity:
            kept.remove(item)
    return kept


def _bounded(result: Result, bound: float | None) -> Result:
    own = result.upper_bound
    if bound is None or (own is not None and own <= bound):
        return result
    return replace(result, upper_bound=max(bound, result.value), form=vars(result)["form"])


def sweep(
    problems: Sequence[Problem], solver: Solver, time_limit: float | None, gap: float, seed: int
) -> Frontier:
    """For problems that differ in their budgets alone. It goes from the largest down."""
    results: dict[int, Result] = {}
    above = None
    for place in sorted(range(len(problems)), key=lambda place: -problems[place].budget):
        problem = problems[place]
        if above is None or problem.count is not None:  # under an exact count, budgets share no set
            result = run_solver(problem, solver, time_limit, gap, seed)
        elif above.status == "optimal" and problem.feasible(above.selected):
            result = replace(above, seconds=0.0, form=problem.form)
        else:
            start = None
            if above.status != "optimal" or len(above.selected) >= _LONG:
                start = trimmed if problem.feasible(trimmed := _trimmed(problem, above.selected)) else None
            result = _bounded(
                run_solver(problem, solver, time_limit, gap, seed, start=start), above.upper_bound
            )
        results[place] = above = result
    below = None
    for place, result in reversed(results.items()):  # a set found under a smaller budget may be better
        if (
            below
            and below.value > result.value
            and result.status != "optimal"
            and problems[place].count is None
        ):
            found = {name: getattr(below, name) for name in ("selected", "value", "cost", "order")}
            results[place] = replace(result, **found, form=problems[place].form)
        below = results[place]
    return Frontier(problems, [results[place] for place in sorted(results)], time_limit)
