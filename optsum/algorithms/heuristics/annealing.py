"""Simulated annealing of single items in and out, for a long selection under columns that add up.

A tight budget would forbid most such moves. So room has a price, and a penalty that grows with the square
of the distance from the budget; only sets that fit are kept.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np

from optsum.algorithms.best_set import BestSet
from optsum.algorithms.bounds.lagrangian.linear import applies
from optsum.algorithms.problem import Problem, Run, Space
from optsum.algorithms.queue import draw, new_seed
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, rise
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Flags, Floats, Ints, inlined, leaf
from optsum.jit.timer import expired, new_timer

_FEWEST_ITEMS = 40
_HEATS = (0.06, 0.25)  # first temperatures in turn, as shares of the price of an average member
_COOLING, _STIFFNESS, _PRICE_STEP = 0.1, 0.5, 0.05
_FIRST_SWEEPS, _IDLE_RUNS = 300, 3
_SWEEPS_BETWEEN_SCANS = 25
_REACH = 8.0  # a scan lists the items whose flip loses at most this many temperatures


@inlined
def _worth(f: SparseKernel, totals: Floats, item: int, chosen: bool) -> float:
    """What the item adds to the other chosen ones."""
    worth, own = f.additive[item], 1.0 if chosen else 0.0
    for entry in range(f.starts[item], f.starts[item + 1]):
        u, amount = f.columns[entry], f.amounts[entry]
        others = max(totals[u] - own * amount, 0.0)
        if f.shapes[u] == CAP:
            worth += f.weights[u] * rise(CAP, f.parameters[u], f.tables, others, amount)
        else:
            worth += f.weights[u] * rise(f.shapes[u], f.parameters[u], f.tables, others, amount)
    return worth


@leaf
def _flip(f: SparseKernel, totals: Floats, chosen: Flags, item: int) -> None:
    sign = -1.0 if chosen[item] else 1.0
    for entry in range(f.starts[item], f.starts[item + 1]):
        totals[f.columns[entry]] += sign * f.amounts[entry]
    chosen[item] = not chosen[item]


def _anneal(
    f: SparseKernel, space: Space, best: Flags, sweeps: int, heat: float, seed: Ints, deadline: float
) -> None:
    """`best` holds a feasible set, and gets each better one."""
    costs, timer = space.costs, new_timer(deadline)
    totals, chosen, pool = (
        np.zeros(len(f.shapes)),
        np.zeros(len(best), np.bool_),
        np.empty(len(best), np.int64),
    )
    excess, members, price = -space.capacity, 0, 0.0
    for item in range(len(best)):
        if best[item]:
            _flip(f, totals, chosen, item)
            excess, members = excess + costs[item], members + 1
    typical = (excess + space.capacity) / members
    for item in range(len(best)):
        if space.allowed[item] and not chosen[item] and costs[item] >= typical / 2:
            price = max(price, _worth(f, totals, item, False) / costs[item])
    temperature, gained, most, size = heat * price * typical, 0.0, 0.0, 0
    for sweep in range(sweeps if temperature > 0 else 0):
        if expired(timer):
            return
        stiffness, scan = _STIFFNESS * temperature / typical**2, sweep % _SWEEPS_BETWEEN_SCANS == 0
        turns, size = (len(best), 0) if scan else (size, size)
        for turn in range(turns):
            item = turn if scan else pool[draw(seed, size)]
            if not space.allowed[item]:
                continue
            sign = -1.0 if chosen[item] else 1.0
            gain, cost = sign * _worth(f, totals, item, chosen[item]), sign * costs[item]
            profit = gain - cost * price
            if scan and profit > -_REACH * temperature:
                pool[size] = item
                size += 1
            luck = -temperature * np.log((draw(seed, 2**20) + 1) / 2**20)
            if profit - stiffness * cost * (2 * excess + cost) + luck > 0:
                _flip(f, totals, chosen, item)
                gained, excess = gained + gain, excess + cost
                if excess <= 0 and gained > most:
                    most = gained
                    for other in range(len(best)):
                        best[other] = chosen[other]
        price = max(price + _PRICE_STEP * stiffness * excess, 0.0)
        temperature *= _COOLING ** (1 / sweeps)


def annealed(problem: Problem, run: Run, start: Sequence[int] | None) -> Sequence[int] | None:
    """The best set of ever longer runs, until a few in a row bring nothing. `start` where none applies."""
    if start is None or len(start) < _FEWEST_ITEMS or len(problem.space.limits) or not applies(problem):
        return start
    form = problem.form.separable
    assert form is not None
    if form.signed or not len(form.shapes) or (form.shapes == MAX).any() or not problem.cost(start):
        return start
    best, seed, idle = BestSet(problem), new_seed(run.seed), 0
    chosen = np.isin(np.arange(problem.n), start)
    best.offer(start)
    run.follow(problem, lambda: np.flatnonzero(chosen).tolist())
    for turn in count():
        if idle == _IDLE_RUNS or run.remaining <= 0:
            break
        sweeps, heat = int(_FIRST_SWEEPS * 1.6**turn), _HEATS[turn % len(_HEATS)]
        run_kernel(_anneal, form.kernel, problem.space, chosen, sweeps, heat, seed, run.deadline)
        idle = 0 if best.offer(np.flatnonzero(chosen).tolist()) else idle + 1
    return best.selected
