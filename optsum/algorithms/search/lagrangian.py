"""Depth-first branch and bound for separable forms, under the marginal and Lagrangian bounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from optsum.algorithms.clock import now
from optsum.algorithms.compiled import run_kernel
from optsum.algorithms.partial import (
    Partial,
    Record,
    assign,
    begin,
    copy_into,
    cutoff,
    fits,
    items_of,
    new_record,
    offer,
    push,
)
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.search.dual import (
    LIVE,
    NEEDED,
    PACKED,
    Dual,
    fix,
    lay_lines,
    new_dual,
    price_rows,
    reset,
    step,
)
from optsum.algorithms.search.node import Columns, Rows, build, dominates, new_node, propagate, save_lines
from optsum.algorithms.search.presolve import CURVED, presolve, usable_capacity, value_unit
from optsum.forms.kernel import Flags, Floats, Ints, jitable, leaf
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, TABLE, rise

TUNE = np.array([60, 10, 0.5, 1.5, 1.5, 5, 3, 0.0, 1.1, 0, 1, 0.0, 0.5, 0.7, 0, 0], dtype=float)
STATS = np.zeros(4)
_STACK_NUMBERS = 2**27  # the search stops rather than hold more than this


class _Goal(NamedTuple):
    """What a set must beat to be of interest."""

    best: Record
    floor: float
    unit: float
    gap: float


@leaf
def _cutoff(goal: _Goal) -> float:
    return max(cutoff(goal.best.value[0], goal.unit, goal.gap), goal.floor)


@leaf
def _round(f: SparseKernel, space: Space, p: Partial, trial: Partial, r: Rows, d: Dual, best: Record) -> None:
    """Turn the last knapsack into a feasible set, and top it up greedily."""
    copy_into(trial, p)
    for row in d.packed[: d.tally[PACKED]]:
        item = r.items[row]
        if fits(space, trial, item, space.limits):
            gain = f.gain(trial.state, item)
            if gain > 0 or not space.packing:
                push(f, space, trial, item, gain)
    while True:
        offer(best, space, trial, -1, 0.0)
        chosen, most = -1, 0.0
        for row in d.live[: d.tally[LIVE]]:
            if r.gains[row] > most and fits(space, trial, r.items[row], space.limits):
                gain = f.gain(trial.state, r.items[row])
                if gain > most:
                    chosen, most = r.items[row], gain
        if chosen < 0:
            return
        push(f, space, trial, chosen, most)


@leaf
def _descend(
    f: SparseKernel,
    space: Space,
    p: Partial,
    trial: Partial,
    r: Rows,
    c: Columns,
    d: Dual,
    goal: _Goal,
    root: bool,
    penalties: Floats,
    tune: Floats,
) -> tuple[float, int]:
    """The node's bound and the steps taken. With `penalties` to fill, no item is ruled out."""
    width, least, stalled, steps = c.ends[CURVED], np.inf, 0, 0
    pace, weight = tune[3] if root else tune[4], 1.0
    while steps < (tune[0] if root else tune[1]):
        steps += 1
        paid = p.value[0] + lay_lines(f, p, c)
        price_rows(r, c, d)
        bound, price, share = fix(p, r, d, d.profits, paid, -np.inf if len(penalties) else _cutoff(goal))
        stalled += 1
        if bound < least:
            least, stalled = bound, 0
            assign(d.best_lifts, c.lifts[:width])
            for row in range(d.tally[LIVE] if len(penalties) else 0):
                penalties[r.items[row]] = max(price * r.costs[row] - d.profits[row], 0.0)
            if bound > _cutoff(goal) and (root or tune[9]):
                _round(f, space, p, trial, r, d, goal.best)
        if least <= _cutoff(goal) or d.tally[NEEDED]:
            break
        if stalled >= (tune[5] if root else tune[6]):
            pace, stalled = pace * tune[12], 0
        target = _cutoff(goal) if _cutoff(goal) > -np.inf else least - 0.1 * abs(least) - 1e-3 * c.scales[0]
        target -= tune[7] * goal.unit + tune[11] * abs(target)
        weight *= tune[8]
        if not step(r, c, d, share, pace * (bound - target), weight, tune[2]):
            break
    if least > _cutoff(goal):
        assign(c.lifts, d.best_lifts[:width])
        lay_lines(f, p, c)
        if tune[10]:
            _round(f, space, p, trial, r, d, goal.best)
    return least, steps


@leaf
def _branching_row(r: Rows, d: Dual, tune: Floats) -> int:
    chosen, most = d.live[0], -1.0
    for row in d.live[: d.tally[LIVE]]:
        score = d.usage[row] * (
            r.costs[row]
            if tune[14] == 0
            else r.gains[row]
            if tune[14] == 1
            else r.gains[row] * r.costs[row]
            if tune[14] == 2
            else d.profits[row]
        )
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
    started: bool,
    ordered: bool,
    floor: float,
    gap: float,
    effort: float,
    deadline: float,
    penalties: Floats,
    tune: Floats,
    stats: Floats,
) -> tuple[Record, float, Flags, Ints]:
    """Returns the best set, a bound on better ones (-inf if none), and the root's free and fixed items."""
    f, n = presolve(original, space), len(space.costs)
    width = len(f.shapes) + len(space.limits)
    origin = begin(f, space, np.zeros(len(f.shapes)))
    origin.room[0] -= space.capacity - usable_capacity(space)
    p, trial = begin(f, space, origin.state), begin(f, space, origin.state)
    goal = _Goal(new_record(n), floor, value_unit(f), gap)
    copy_into(trial, origin)
    for item in start:
        if trial.free[item]:
            push(f, space, trial, item, f.gain(trial.state, item))
    if started:
        offer(goal.best, space, trial, -1, 0.0)
    lines, scale = _first_lines(f, space, trial.state), abs(trial.value[0]) / max(len(start), 1) or 1.0
    r, c = new_node(f, space)
    d = new_dual(n, width)

    # The stack holds the branches that leave an item out; each shares a prefix of `p.items`.
    deepest = min(n + 1, max(_STACK_NUMBERS // (2 * width + n + 1), 2))
    stack_free, stack_lines = np.empty((deepest, n), np.bool_), np.empty((deepest, 2 * width))
    stack_sizes, stack_bounds = np.empty(deepest, np.int64), np.empty(deepest)
    copy_into(p, origin)
    root_free, root_fixed = p.free.copy(), p.items[: p.size[0]].copy()
    depth, bound, root, root_bound, work, next_look = 0, np.inf, True, np.inf, 0.0, 0.0
    while True:
        if bound <= _cutoff(goal):
            if depth == 0:
                bound = -np.inf
                break
            depth -= 1
            bound = stack_bounds[depth]
            if bound > _cutoff(goal):
                copy_into(p, origin)
                for item in p.items[origin.size[0] : stack_sizes[depth]]:
                    push(f, space, p, item, f.gain(p.state, item))
                assign(p.free, stack_free[depth])
                assign(lines, stack_lines[depth])
            continue
        if work > next_look:
            next_look = work + 2e5
            if work > effort or now() > deadline:
                break
        offer(goal.best, space, p, -1, 0.0)
        needed = propagate(space, p, d.gradient)
        if needed >= 0 and not len(penalties):
            push(f, space, p, needed, f.gain(p.state, needed))
            continue
        count = build(f, space, p, r, c, lines, scale) if needed != -2 else 0
        stats[0] += 1
        work += n + 4 * width
        if count == 0:
            bound = p.value[0] if len(penalties) else -np.inf
            if len(penalties):
                break
            continue
        reset(d, c, count)
        if not len(penalties):
            bound = min(bound, fix(p, r, d, r.gains, p.value[0], _cutoff(goal))[0])
        if bound > _cutoff(goal) and not d.tally[NEEDED]:
            least, steps = _descend(f, space, p, trial, r, c, d, goal, root, penalties, tune)
            bound = min(bound, least)
            work += (steps + 4) * (r.marks[3 * count] + 4 * count + 4 * c.ends[CURVED])
            stats[1] += steps
            if bound > _cutoff(goal):
                save_lines(f, p, c, lines)
        if root:
            root_bound = bound
        if len(penalties):
            break
        if bound <= _cutoff(goal):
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
        if d.tally[LIVE] < tune[13] * count:  # so many items fell that a new layout is tighter
            continue
        if root:
            root, root_free, root_fixed = False, p.free.copy(), p.items[: p.size[0]].copy()
            stats[2] = bound
        if depth == deepest:
            break
        row = _branching_row(r, d, tune)
        item = r.items[row]
        assign(stack_free[depth], p.free)
        assign(stack_lines[depth], lines)
        stack_free[depth, item], stack_sizes[depth], stack_bounds[depth] = False, p.size[0], bound
        if ordered:
            _drop_dominated(r, c, d, row, stack_free[depth])
        depth += 1
        push(f, space, p, item, f.gain(p.state, item))
    stats[3] = work
    if len(penalties):
        return goal.best, bound, root_free, root_fixed
    for level in range(depth):
        bound = max(bound, stack_bounds[level])
    # Branches cut for the sake of the gap may hold sets up to the cutoff.
    exact = max(cutoff(goal.best.value[0], goal.unit, 0.0), floor)
    if _cutoff(goal) > exact:
        bound = max(bound, _cutoff(goal))
    if bound <= exact:
        bound = -np.inf
    elif goal.unit:
        bound = min(bound, np.floor(bound / goal.unit * (1 + 1e-9 * np.sign(bound)) + 1e-6) * goal.unit)
    return goal.best, bound, root_free, root_fixed


def applies(problem: Problem) -> bool:
    """Past 20 million entries no proof is in reach, and the copies would take gigabytes."""
    return problem.form.submodular and problem.form.size <= 2e7 and problem.form.separable is not None


_NO_PENALTIES = np.zeros(0)


def _run(
    problem: Problem, run: Run, start: Sequence[int] | None, floor: float, effort: float, penalties: Floats
) -> tuple[Record, float, Flags, Ints]:
    form, space = problem.form.separable, problem.space
    assert form is not None
    ordered = not len(space.limits) and form.rising
    gap = 0.0 if form.empty_value else run.gap
    items = np.array(start or (), dtype=np.int64)
    settings = (floor - form.empty_value, gap, effort, run.deadline, penalties, TUNE, STATS)
    return run_kernel(_search, form.kernel, space, items, start is not None, ordered, *settings)


def lagrangian_search(
    problem: Problem, run: Run, start: Sequence[int] | None, floor: float = -np.inf, effort: float = np.inf
) -> tuple[Answer, Problem | None]:
    """Search for sets worth more than `floor`, for at most `effort` (about the entries visited).

    A proven answer is the optimum if that is above `floor`; else it may be any set, or none. With
    an unproven one comes the reduced problem that holds every better set.
    """
    best, bound, free, fixed = _run(problem, run, start, floor, effort, _NO_PENALTIES)
    answer = Answer(
        items_of(best), problem.form.empty_value + bound, bound == -np.inf, method="Lagrangian bound"
    )
    return answer, None if answer.proven else problem.fixing(fixed.tolist(), np.flatnonzero(~free).tolist())


def linear_bound(problem: Problem, run: Run, start: Sequence[int] | None) -> tuple[float, Floats]:
    """`top` and `penalties` such that no set gains more than top less its items' penalties."""
    penalties = np.zeros(problem.n)
    if not applies(problem) or not problem.n:
        return np.inf, penalties
    return _run(problem, run._replace(gap=0.0), start, -np.inf, np.inf, penalties)[1], penalties
