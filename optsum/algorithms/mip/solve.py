"""Solves a problem's integer program, trusting the back end with nothing that can be checked."""

import math
from collections.abc import Sequence

import numpy as np

from optsum.algorithms import isolation
from optsum.algorithms.mip import backends
from optsum.algorithms.mip.scaling import best_completion, profit_unit, scaled, whole
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.errors import NotApplicable, SolverError
from optsum.forms.model import MOST_ENTRIES, Program
from optsum.jit import clock

_PRECISION = 1e-9  # relative to the value; what a back end's proof is good for
_GRACE = 0.4  # seconds that a back end gets to stop by itself
_ENTRIES_A_SECOND = 5e5


def _resolves(problem: Problem, program: Program, size: float) -> bool:
    """Whether differences that matter here are large enough for a back end to see."""
    singles = np.abs([problem.form.gain((), item) for item in np.flatnonzero(problem.space.allowed)[:200]])
    steps = [np.median(part[part > 0]) for part in (singles, np.abs(program.profits)) if part.any()]
    return (profit_unit(program) or min(steps, default=size)) >= 10 * _PRECISION * size


def _still_in(problem: Problem, selected: Sequence[int] | None, cut: set[Sequence[int]]) -> bool:
    return selected is not None and tuple(sorted(selected)) not in cut and problem.feasible(selected)


def solve_program(
    backend: str, problem: Problem, run: Run, floor: Answer, timings: list[float] | None = None
) -> Answer:
    """Solve, rescore, cut and solve again until the bound meets the best set's true value.

    `floor` is a known set and bound. The set may lie outside `problem`, if that holds all better ones.
    """
    form, best = problem.form, floor.selected
    if form.size > MOST_ENTRIES:
        raise NotApplicable(f"the integer program would have over {MOST_ENTRIES:,.0f} entries")
    if form.size > _ENTRIES_A_SECOND * (run.remaining + _GRACE):
        return Answer(best, floor.bound, method=backend)  # building it would already take too long
    model = problem.model()
    value, bound = -math.inf if best is None else form.value(best), floor.bound
    seen: set[Sequence[int]] = set()
    with clock.paused():
        isolation.call(backends.load, (backend,), 120)
    while run.remaining > 0 and problem.n:
        program = model.program()
        gained = abs(value - form.empty_value) if best is not None else 0.0
        size = max(gained, float(np.abs(program.profits[program.upper > 0]).max(initial=0))) or 1.0
        arrays, factor = (whole if backend == "cp-sat" else scaled)(program, size)
        try:
            outcome = isolation.call(backends.solve, (backend, arrays, run.remaining), run.remaining + _GRACE)
        except TimeoutError:
            break
        if timings is not None:
            timings.append(outcome.seconds)
        claimed, selected = model.constant + outcome.bound / factor, None
        if outcome.values is not None:
            chosen = np.array(outcome.values[: problem.n]) > 0.5
            selected = np.flatnonzero(chosen).tolist()
            if math.isnan(claimed):
                claimed = model.constant + best_completion(program, chosen, np.array(outcome.values))
            if problem.feasible(selected) and (found := form.value(selected)) > value + 1e-13 * size:
                best, value = selected, found
        # Sets that were cut off have been scored, so the best of them enters the bound.
        slack = _PRECISION * size
        bound = min(bound, max(claimed, value) + (slack if outcome.closed else 1e3 * slack))
        if claimed < value - 1e3 * slack and _still_in(problem, best, seen):
            raise SolverError(f"{backend} gave the bound {claimed:g}, below a known value of {value:g}")
        if outcome.closed and claimed <= value + slack:
            return Answer(best, bound, best is None or _resolves(problem, program, size), method=backend)
        if selected is None or not outcome.closed or bound - value <= run.gap * abs(value) < math.inf:
            break
        seen.add(tuple(selected))
        model.forbid(selected)
        if problem.cost(selected) > problem.space.capacity:  # nor do as many of these or dearer items fit
            dear = chosen | (problem.costs >= problem.costs[selected].max())
            model.rows(len(selected) - 1, (0, np.flatnonzero(dear), 1.0))
        for refine in model.refiners:
            refine(selected)
    return Answer(best, bound, not problem.n, method=backend)
