"""Modified greedy, Greedy+Max and sampled greedy, with a data-dependent bound on the optimum."""

import math
from functools import singledispatch
from typing import Any

import numpy as np

from optsum.algorithms.heuristics.guarantees import HALF, guarantee
from optsum.algorithms.heuristics.queue import (
    Queue,
    choose,
    density,
    draw,
    leader,
    load,
    new_queue,
    new_seed,
    refresh,
    rekey,
)
from optsum.algorithms.knapsack import pack
from optsum.algorithms.partial import Partial, beats, begin, fits, new_record, offer, push
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.errors import InputError
from optsum.forms.base import Form
from optsum.jit.clock import now
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, leaf

# Up to this many items the bound is taken at every prefix; beyond, at the first and the last.
_FEW_ITEMS = 256
_NO_SEED = np.ones(1, dtype=np.int64)


@leaf
def _knapsack_bound(f: Any, space: Space, p: Partial, q: Queue, room: float, pool: Ints, lazy: bool) -> float:
    """f(S) plus a fractional knapsack of the gains at S, over all the room that there was at first."""
    if not lazy:
        for item in range(len(pool)):
            if p.free[item] and space.costs[item] <= room:
                refresh(f, q, p, item)
            else:
                q.gains[item] = 0.0
        return p.value[0] + pack(q.gains, space.costs, pool, room, q.winners, q.keys)[0]
    load(q, p, space, room)
    bound = p.value[0]
    while True:
        item = leader(f, space, p, q, False)
        if item < 0 or q.gains[item] <= 0:
            return bound
        if space.costs[item] > room:
            return bound + q.gains[item] * room / space.costs[item]
        bound += q.gains[item]
        room -= space.costs[item]
        rekey(q, item, -np.inf)


@leaf
def _sample(f: Any, space: Space, p: Partial, q: Queue, pool: Ints, size: int, seed: Ints) -> int:
    """The best of `size` random items that fit and gain."""
    best, best_key = -1, 0.0
    for place in range(len(pool)):
        other = place + draw(seed, len(pool) - place)
        item = pool[other]
        pool[other], pool[place] = pool[place], item
        if fits(space, p, item, space.limits):
            refresh(f, q, p, item)
            key = density(q.gains[item], q.divisors[item])
            if key > best_key or (key == best_key and item < best):
                best, best_key = item, key
            size -= 1
            if size <= 0 and best >= 0:
                break
    return best


def _greedy(
    f: Any,
    space: Space,
    state: Floats,
    divisors: Floats,
    submodular: bool,
    monotone: bool,
    lazy: bool,
    augment: bool,
    fill: bool,
    sample: int,
    seed: Ints,
    deadline: float,
    stride: int,
) -> tuple[Ints, int, float, bool]:
    """Returns the items in order, their number (-1 for none), the bound, and whether it ended."""
    n = len(space.costs)
    p = begin(f, space, state)
    first, room = p.size[0], p.room[0]
    gains, stamps, pool = np.zeros(n), np.full(n, -1, np.int64), np.arange(n)
    ranked, by_cost = new_queue(gains, stamps, divisors), new_queue(gains, stamps, space.costs)
    by_gain = new_queue(gains, stamps, np.ones(n if augment else 0))
    result, augmented = new_record(n), new_record(n)
    for item in range(n):
        if p.free[item]:
            refresh(f, ranked, p, item)
            if gains[item] > 0 and beats(p.value[0] + gains[item], augmented):  # noqa: SIM102
                if fits(space, p, item, space.limits):
                    offer(augmented, space, p, item, gains[item])
    bound = _knapsack_bound(f, space, p, by_cost, room, pool, False) if submodular else np.inf
    if lazy:
        load(ranked, p, space, room)
        load(by_gain, p, space, room)
    ended = True
    while True:
        if augment:
            item = choose(f, space, p, by_gain, lazy, False)
            if item >= 0:
                offer(augmented, space, p, item, gains[item])
        item = _sample(f, space, p, ranked, pool, sample, seed) if sample else -1
        if item < 0:
            item = choose(f, space, p, ranked, lazy, fill)
        if submodular and monotone and p.size[0] > first and (item < 0 or n <= _FEW_ITEMS):
            bound = min(bound, _knapsack_bound(f, space, p, by_cost, room, pool, lazy))
        if item < 0:
            break
        push(f, space, p, item, gains[item])
        if p.size[0] % stride == 0 and now() > deadline:
            ended = False
            break
    offer(result, space, p, -1, 0.0)
    if beats(augmented.value[0], result):
        result = augmented
    if submodular and monotone and n <= _FEW_ITEMS:  # nothing beats taking everything
        for item in range(n):
            if p.free[item]:
                push(f, space, p, item, f.gain(p.state, item))
        bound = min(bound, p.value[0])
    return result.items, result.size[0], bound, ended


@singledispatch
def greedy_form(form: Form, problem: Problem, run: Run, r: float) -> Answer | None:
    """A form whose items cannot be added one at a time registers its own greedy method here."""
    return None


def _run(
    problem: Problem,
    run: Run,
    ratio: float | None,
    r: float = 1.0,
    augment: bool = False,
    fill: bool = False,
    sample: int = 0,
) -> Answer:
    if not 0 <= r <= 10:
        raise InputError(f"r must lie between 0 and 10, not {r}")
    form, eager = problem.form, problem.form.eager
    if own := greedy_form(form, problem, run, r):
        return own
    if eager and problem.budget * problem.n > eager.most_items * problem.costs.sum():
        eager = None
    items, size, bound, ended = run_kernel(
        _greedy,
        eager.kernel if eager else form.kernel,
        problem.space,
        eager.state if eager else form.start(),
        problem.costs if r == 1 else problem.costs**r,
        form.submodular,
        form.monotone,
        form.submodular and problem.space.packing and not eager,
        augment,
        fill,
        sample,
        new_seed(run.seed) if sample else _NO_SEED,
        run.hard_deadline,
        64 if eager else 1,  # its steps take little longer than reading the clock
    )
    selected = items[:size].tolist() if size >= 0 else None
    return Answer(selected, form.empty_value + bound, guarantee=ratio if ended else None, timed_out=not ended)


def greedy(problem: Problem, run: Run, *, r: float = 1.0, fill: bool = False) -> Answer:
    """Modified greedy on gain / cost^r, or the best single item. (1-1/e)/2 at r=1, less at other r."""
    return _run(problem, run, guarantee(problem, HALF, r), r, fill=fill)


def greedy_max(problem: Problem, run: Run) -> Answer:
    """Greedy+Max: each greedy prefix is also tried with the item that gains most. 1/2."""
    return _run(problem, run, guarantee(problem, 0.5), augment=True)


def stochastic(problem: Problem, run: Run, *, epsilon: float = 0.1) -> Answer:
    """Greedy on a random sample at each step; a smaller epsilon samples more. No guarantee."""
    if not 0 < epsilon < 1:
        raise InputError(f"epsilon must lie strictly between 0 and 1, not {epsilon}")
    # n / k, where k items of average cost fill the budget.
    share = problem.costs.sum() / problem.budget if problem.budget else problem.n
    return _run(problem, run, None, sample=math.ceil(min(share * -math.log(epsilon), problem.n)) or 1)


def incumbent(problem: Problem, run: Run) -> Answer:
    """Greedy's answer with no guarantee attached: the floor of the other solvers."""
    return _run(problem, run, None)
