"""Runs a solver, then checks and rescores its answer."""

import html
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from optsum.algorithms.problem import Answer, Infeasible, Problem, Run
from optsum.algorithms.search.lagrangian import lagrangian_search
from optsum.algorithms.tidy import tidy
from optsum.algorithms.tolerance import NOISE
from optsum.errors import SolverError
from optsum.forms.functions import Additive
from optsum.jit import clock

Solver = Callable[[Problem, Run], Answer]


@dataclass
class Result:
    """A checked answer. `status` is "optimal" only if a solver proved it, else "feasible"."""

    selected: list[int]  # ascending
    value: float
    cost: float
    status: str
    upper_bound: float | None
    guarantee: float | None
    seconds: float
    order: list[int] = field(default_factory=list, repr=False)  # as a greedy solver chose them
    method: str = field(default="", repr=False)
    note: str = field(default="", repr=False)
    has_ratio: bool = field(default=True, repr=False)
    timed_out: bool = False  # a time limit cut the solver short, as `note` then says

    def __repr__(self) -> str:
        names = ["selected", "value", "cost", "status", "upper_bound", "guarantee", "seconds"]
        if self.note:
            names.append("note")
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    @property
    def gap(self) -> float | None:
        """How much better a set could be at most."""
        return None if self.upper_bound is None else self.upper_bound - self.value

    @property
    def ratio_at_least(self) -> float | None:
        """The share of the optimum that this set is proven to reach."""
        return ratio(self.value, self.upper_bound) if self.has_ratio else None

    def _repr_html_(self) -> str:
        names = (
            "selected",
            "value",
            "cost",
            "status",
            "upper_bound",
            "ratio_at_least",
            "guarantee",
            "seconds",
            "note",
        )
        values = ((name, getattr(self, name)) for name in names)
        shown = (
            (name, f"{v:.6g}" if isinstance(v, float) else str(v))
            for name, v in values
            if v not in (None, "")
        )
        cells = "".join(f"<tr><th>{name}</th><td>{html.escape(text)}</td></tr>" for name, text in shown)
        return f"<table>{cells}</table>"


def ratio(value: float, best: float | None) -> float | None:
    """value / best, which is 1 if both are 0 and means nothing if either is negative."""
    if best is None or best < 0 or value < 0:
        return None
    return min(value / best, 1.0) if best else 1.0


def _repaired(problem: Problem, run: Run, answer: Answer) -> Answer:
    """A heuristic can paint itself into a corner under a minimum; keep as much of its set as can be."""
    liked = np.zeros(problem.n)
    liked[list(answer.selected or ())] = 1.0
    repair = lagrangian_search(problem.with_form(Additive(liked)), run._replace(gap=0.2)).advance().answer()
    return Answer(repair.selected, answer.bound, repair.proven and repair.selected is None, method="repaired")


def _note(problem: Problem, answer: Answer) -> str:
    if answer.timed_out and not answer.proven:
        return "The time limit cut this short; a longer one may give a better set or bound."
    return "" if answer.selected else _empty_note(problem)


def _empty_note(problem: Problem) -> str:
    if not problem.n:
        return "There are no items."
    if not (problem.costs[problem.costs > 0] <= problem.space.capacity).any() and problem.costs.any():
        cheapest = problem.costs[problem.costs > 0].min()
        return f"Nothing fits the budget of {problem.budget:g}: the cheapest item costs {cheapest:g}."
    return "No item that fits adds any value."


def run_solver(
    problem: Problem, solver: Solver, time_limit: float | None = None, gap: float = 0.0, seed: int = 0
) -> Result:
    return checked_result(problem, solver, Run.start(time_limit, gap, seed))


def checked_result(problem: Problem, solver: Solver, run: Run) -> Result:
    start = clock.now()
    answer = solver(problem, run)
    stuck = answer.selected is None or (len(problem.space.limits) and not problem.feasible(answer.selected))
    if stuck and not answer.proven and answer.repairable:
        answer = _repaired(problem, run, answer)
    if answer.selected is None:
        raise Infeasible() if answer.proven else SolverError("found no feasible set within the time limit")
    order = tidy(problem, answer.selected) if answer.proven else list(answer.selected)
    answer = answer._replace(selected=order)
    seconds = clock.now() - start

    selected = sorted(order)
    if not problem.feasible(selected):
        raise SolverError(f"returned {selected}, which is over the budget or breaks a constraint")
    form = problem.form
    value = form.value(selected)
    if answer.proven:
        bound = value
    elif answer.bound < value - 1e-6 * max(abs(value), abs(form.empty_value)) - 1e-12:
        raise SolverError(f"gave the bound {answer.bound:g}, below its own value of {value:g}")
    else:
        noise = NOISE * abs(answer.bound)  # its sums were rounded
        bound = value if answer.bound - value <= noise < math.inf else answer.bound + noise
    return Result(
        selected,
        value,
        problem.cost(selected),
        "optimal" if answer.proven else "feasible",
        bound if bound < math.inf else None,
        answer.guarantee,
        seconds,
        order,
        answer.method,
        f"{_note(problem, answer)} {form.note}".strip(),
        form.has_ratio,
        answer.timed_out and not answer.proven,
    )
