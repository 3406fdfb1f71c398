"""Depth-first branch and bound for separable forms, under the marginal and Lagrangian bounds."""

from collections.abc import Sequence

import numpy as np

from optsum.algorithms.heuristics.queue import complete, new_queue
from optsum.algorithms.partial import Record, assign, begin, copy_into, items_of, new_record, offer, push
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.search.descent import Goal, descend, threshold
from optsum.algorithms.search.dual import (
    LIVE,
    NEEDED,
    PACKED,
    Dual,
    fix,
    new_dual,
    reset,
)
from optsum.algorithms.search.node import Columns, Rows, build, dominates, new_node, propagate, save_lines
from optsum.algorithms.search.presolve import CURVED, presolve, usable_capacity, value_unit
from optsum.algorithms.tolerance import cutoff
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, TABLE, rise
from optsum.jit.clock import now
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Flags, Floats, Ints, jitable, leaf

_STACK_NUMBERS = 2**27  # the search stops rather than hold more than this
_RELAYOUT = 0.7  # once only this share of the rows is left, a new layout gives a tighter bound


@leaf
def _branching_row(r: Rows, d: Dual) -> int:
    """A row that the knapsacks use much, though not always, and that the bound prices far below its gain."""
    fullest = 1e-9
    for row in d.live[: d.tally[LIVE]]:
        fullest = max(fullest, d.usage[row])
    chosen, most = d.live[0], -np.inf
    for row in d.live[: d.tally[LIVE]]:
        use = d.usage[row] / fullest
        score = use * (1 - use / 2) * (abs(r.gains[row] - d.profits[row]) + 0.1 * abs(r.gains[row]))
        if score > most:
            chosen, most = row, score
    return chosen


@leaf
def _drop_dominated(r: Rows, c: Columns, d: Dual, row: int, free: Flags) -> None:
    """Without `row`, a row that it dominates is not needed: swapping the two loses nothing."""
    spread = d.gradient
    for u in range(c.ends[CURVED]):
        spread[u] = 0.0
    for entry in range(r.marks[3 * row], r.marks[3 * row + 3]):
        spread[r.columns[entry]] = r.amounts[entry]
    for other in d.live[: d.tally[LIVE]]:
        if dominates(r, row, other, spread):
            free[r.items[other]] = False


@jitable
def _first_lines(f: SparseKernel, space: Space, totals: Floats) -> Floats:
    """Lines that touch each column where the starting set leaves it."""
    lines = np.zeros(2 * (len(f.shapes) + len(space.limits)))
    for u in range(len(f.shapes)):
        shape, stride = f.shapes[u], 1.0 if f.shapes[u] == TABLE else 1e-3 * totals[u]
        lines[2 * u] = totals[u]
        if shape == CAP:
            lines[2 * u + 1] = 0.5 if totals[u] >= 1 else 1.0
        elif shape != MAX and stride > 0:
            lines[2 * u + 1] = rise(shape, f.parameters[u], f.tables, totals[u], stride) / stride
    return lines


def _search(
    original: SparseKernel,
    space: Space,
    start: Ints,
    ordered: bool,
    floor: float,
    gap: float,
    effort: float,
    deadline: float,
    penalties: Floats,
) -> tuple[Record, float, Flags, Ints]:
    """Returns the best set, a bound on better ones (-inf if none), and the root's free and fixed items."""
    f, n = presolve(original, space), len(space.costs)
    width = len(f.shapes) + len(space.limits)
    origin = begin(f, space, np.zeros(len(f.shapes)))
    origin.room[0] -= space.capacity - usable_capacity(space)
    p, trial = begin(f, space, origin.state), begin(f, space, origin.state)
    goal = Goal(new_record(n), floor, value_unit(f), gap, deadline)
    copy_into(trial, origin)
    for item in start:
        if trial.free[item]:
            push(f, space, trial, item, f.gain(trial.state, item))
    offer(goal.best, space, trial, -1, 0.0)
    complete(f, space, trial, new_queue(np.zeros(n), np.empty(n, np.int64), space.costs), space.packing)
    offer(goal.best, space, trial, -1, 0.0)
    lines, scale = _first_lines(f, space, trial.state), abs(trial.value[0]) / max(trial.size[0], 1) or 1.0
    r, c = new_node(f, space)
    d = new_dual(n, width)

    # The stack holds the branches that leave an item out; each shares a prefix of `p.items`.
    deepest = min(n + 1, max(_STACK_NUMBERS // (2 * width + n + 1), 2))
    stack_free, stack_lines = np.empty((deepest, n), np.bool_), np.empty((deepest, 2 * width))
    stack_sizes, stack_bounds = np.empty(deepest, np.int64), np.empty(deepest)
    copy_into(p, origin)
    root_free, root_fixed = p.free.copy(), p.items[: p.size[0]].copy()
    depth, bound, root, work, next_look = 0, np.inf, True, 0.0, 0.0
    while True:
        if bound <= threshold(goal):
            if depth == 0:
                bound = -np.inf
                break
            depth -= 1
            bound = stack_bounds[depth]
            if bound > threshold(goal):
                copy_into(p, origin)
                for item in p.items[origin.size[0] : stack_sizes[depth]]:
                    push(f, space, p, item, f.gain(p.state, item))
                assign(p.free, stack_free[depth])
                assign(lines, stack_lines[depth])
            continue
        if work > next_look:
            next_look = work + 2e5
            # A deep search grows faster than a MIP solver's, so it gets less.
            if work > effort * max(30 / max(goal.best.size[0], 6), 1.0) ** 3 or now() > deadline:
                break
        offer(goal.best, space, p, -1, 0.0)
        needed = propagate(space, p, d.gradient, d.direction)
        if needed >= 0 and not len(penalties):
            push(f, space, p, needed, f.gain(p.state, needed))
            continue
        count = build(f, space, p, r, c, lines, scale) if needed != -2 else 0
        work += n + 4 * width
        if count == 0:
            bound = p.value[0] if len(penalties) else -np.inf
            if len(penalties):
                break
            continue
        reset(d, c, count)
        marginal = fix(p, r, d, r.gains, p.value[0], -np.inf if len(penalties) else threshold(goal))[0]
        bound = bound if len(penalties) else min(bound, marginal)
        steps = 0
        if bound > threshold(goal) and not d.tally[NEEDED]:
            least, steps = descend(f, space, p, trial, r, c, d, goal, root, penalties)
            bound = min(bound, least)
            if bound > threshold(goal):
                save_lines(f, p, c, lines)
        work += (steps + 4) * (r.marks[3 * count] + 8 * count + 4 * c.ends[CURVED] + 40 * d.tally[PACKED])
        if len(penalties):
            break
        if bound <= threshold(goal):
            continue
        if d.tally[NEEDED]:
            for row in d.needed[: d.tally[NEEDED]]:
                item = r.items[row]
                if space.costs[item] > p.room[0]:
                    bound = -np.inf
                    break
                push(f, space, p, item, f.gain(p.state, item))
            continue
        if d.tally[LIVE] == 0:
            bound = -np.inf
            continue
        if d.tally[LIVE] < _RELAYOUT * count:
            continue
        if root:
            root, root_free, root_fixed = False, p.free.copy(), p.items[: p.size[0]].copy()
        if depth == deepest:
            break
        row = _branching_row(r, d)
        item = r.items[row]
        assign(stack_free[depth], p.free)
        assign(stack_lines[depth], lines)
        stack_free[depth, item], stack_sizes[depth], stack_bounds[depth] = False, p.size[0], bound
        if ordered:
            _drop_dominated(r, c, d, row, stack_free[depth])
        depth += 1
        push(f, space, p, item, f.gain(p.state, item))
    if len(penalties):
        return goal.best, bound, root_free, root_fixed
    for level in range(depth):
        bound = max(bound, stack_bounds[level])
    # Branches cut for the sake of the gap may hold sets up to the cutoff.
    exact = max(cutoff(goal.best.value[0], goal.unit, 0.0), floor)
    if threshold(goal) > exact:
        bound = max(bound, threshold(goal))
    if bound <= exact:
        bound = -np.inf
    elif goal.unit:
        bound = min(bound, np.floor(bound / goal.unit * (1 + 1e-9 * np.sign(bound)) + 1e-6) * goal.unit)
    return goal.best, bound, root_free, root_fixed


def applies(problem: Problem) -> bool:
    """Past ten million entries a proof is rarely in reach, and the copies alone take seconds."""
    return problem.form.submodular and problem.form.size <= 1e7 and problem.form.separable is not None


_NO_PENALTIES = np.zeros(0)


def _run(
    problem: Problem, run: Run, start: Sequence[int] | None, floor: float, effort: float, penalties: Floats
) -> tuple[Record, float, Flags, Ints]:
    form, space = problem.form.separable, problem.space
    assert form is not None
    ordered = not len(space.limits) and form.rising
    gap = 0.0 if form.empty_value else run.gap
    items = np.array(start or (), dtype=np.int64)
    settings = (floor - form.empty_value, gap, effort, run.deadline, penalties)
    return run_kernel(_search, form.kernel, space, items, ordered, *settings)


def lagrangian_search(
    problem: Problem, run: Run, start: Sequence[int] | None, floor: float = -np.inf, effort: float = np.inf
) -> tuple[Answer, Problem | None]:
    """Search for sets worth more than `floor`, for about `effort` entries visited; more if sets are small.

    A proven answer is the optimum if that is above `floor`; else it may be any set, or none. With
    an unproven one comes the reduced problem that holds every better set.
    """
    best, bound, free, fixed = _run(problem, run, start, floor, effort, _NO_PENALTIES)
    answer = Answer(
        items_of(best), problem.form.empty_value + bound, bound == -np.inf, method="Lagrangian bound"
    )
    if answer.proven:
        return answer, None
    # Items fixed under a gap may belong to a slightly better set.
    return answer, problem if run.gap else problem.fixing(fixed.tolist(), np.flatnonzero(~free).tolist())


def linear_bound(problem: Problem, run: Run, start: Sequence[int] | None) -> tuple[float, Floats]:
    """`top` and `penalties` such that no set gains more than top less its items' penalties."""
    penalties = np.zeros(problem.n)
    if not applies(problem) or not problem.n:
        return np.inf, penalties
    return _run(problem, run._replace(gap=0.0), start, -np.inf, np.inf, penalties)[1], penalties
