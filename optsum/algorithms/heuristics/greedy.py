"""Modified greedy, Greedy+Max and sampled greedy, with a data-dependent bound on the optimum."""

import math
from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.heuristics.growing import grow
from optsum.algorithms.heuristics.guarantees import HALF, guarantee
from optsum.algorithms.knapsack import pack
from optsum.algorithms.partial import Partial, Record, beats, begin, fits, new_record, offer, push
from optsum.algorithms.problem import Answer, Problem, Run, Space
from optsum.algorithms.queue import (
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
from optsum.errors import InputError
from optsum.forms.compression import Compression
from optsum.jit.clock import now
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, jitable, leaf
from optsum.jit.timer import expired, interrupted, new_timer

# Up to this many items the bound is taken at every prefix; beyond, at the first and the last.
_FEW_ITEMS = 256
_NO_SEED = np.ones(1, dtype=np.int64)
_MOST_DECADES = 500  # that cost^r may span, so that gain / cost^r stays within a double's range
_RANKING_ERROR = 1 + 2.0**-39  # a knapsack filled by rounded densities can fall short by this factor


class _Variant(NamedTuple):
    """Which member of the greedy family runs."""

    r: float = 1.0  # items are ranked by gain / cost^r
    augment: bool = False  # try each prefix with the item that gains most
    fill: bool = False  # take items that gain nothing, too
    sample_size: int = 0  # rank only this many random items at each step; 0 ranks all


class _Properties(NamedTuple):
    """What the function allows."""

    submodular: bool
    monotone: bool
    lazy: bool  # old gains bound new ones, and that saves work


@jitable
def _divisors(space: Space, r: float) -> Floats:
    """cost^r, in a unit of cost amid the costs, so that tiny and huge ones stay within range."""
    least, most = np.inf, 0.0
    for item in range(len(space.costs)):
        if space.allowed[item] and space.costs[item] > 0:
            least, most = min(least, space.costs[item]), max(most, space.costs[item])
    unit = 2.0 ** np.floor((np.log2(least) + np.log2(most)) / 2) if most else 1.0  # divides exactly
    divisors = np.empty(len(space.costs))
    for item in range(len(divisors)):
        divisors[item] = space.costs[item] / unit
    if r != 1:
        for item in range(len(divisors)):
            divisors[item] **= r
    return divisors


@leaf
def _knapsack_bound(f: Any, space: Space, p: Partial, q: Queue, room: float, pool: Ints, lazy: bool) -> float:
    """f(S) plus a fractional knapsack of the gains at S, over all the room that there was at first."""
    if not lazy:
        for item in range(len(pool)):
            if not p.free[item] or space.costs[item] > room:
                q.gains[item] = 0.0
            elif q.stamps[item] != p.size[0]:
                if expired(q.timer):
                    return np.inf
                refresh(f, q, p, item)
        return p.value[0] + pack(q.gains, space.costs, pool, room, q.winners, q.keys)[0]
    load(q, p, space, room)
    packed = 0.0
    while True:
        item = leader(f, space, p, q, False)
        if item < 0 or q.gains[item] <= 0:
            break
        if space.costs[item] > room:
            packed += q.gains[item] * (room / space.costs[item])
            break
        packed += q.gains[item]
        room -= space.costs[item]
        rekey(q, item, -np.inf)
    return np.inf if interrupted(q.timer) else p.value[0] + packed * _RANKING_ERROR


@leaf
def _value_of_all(f: Any, space: Space, p: Partial, q: Queue) -> float:
    """No set beats all items together under a monotone function. This uses `p` up."""
    for item in range(len(p.free)):
        if p.free[item]:
            if expired(q.timer):
                return np.inf
            push(f, space, p, item, f.gain(p.state, item))
    return p.value[0]


@leaf
def _first_pass(f: Any, space: Space, p: Partial, q: Queue, best: Record) -> None:
    """Compute every gain, and offer the best single item."""
    for item in range(len(p.free)):
        if p.free[item]:
            if expired(q.timer):
                return
            refresh(f, q, p, item)
            gain = q.gains[item]
            if gain > 0 and beats(p.value[0] + gain, best) and fits(space, p, item, space.limits):
                offer(best, space, p, item, gain)


@leaf
def _sample(f: Any, space: Space, p: Partial, q: Queue, pool: Ints, size: int, seed: Ints) -> int:
    """The best of `size` random items that fit and gain."""
    best, best_key = -1, 0.0
    for place in range(len(pool)):
        other = place + draw(seed, len(pool) - place)
        item = pool[other]
        pool[other], pool[place] = pool[place], item
        if fits(space, p, item, space.limits):
            if expired(q.timer):
                return -1
            refresh(f, q, p, item)
            key = density(q.gains[item], q.divisors[item])
            if key > best_key or (key == best_key and item < best):
                best, best_key = item, key
            size -= 1
            if size <= 0 and best >= 0:
                break
    return best


def _greedy(
    f: Any, space: Space, state: Floats, variant: _Variant, holds: _Properties, seed: Ints, deadline: float
) -> tuple[Ints, int, float, bool]:
    """Returns the items in order, their number (-1 for no set), the bound, and whether time ran out."""
    n, lazy = len(space.costs), holds.lazy
    p = begin(f, space, state)
    forced_size, room = p.size[0], p.room[0]
    gains, stamps, pool = np.zeros(n), np.full(n, -1, np.int64), np.arange(n)
    costs = _divisors(space, 1.0)
    ranked = new_queue(gains, stamps, costs if variant.r == 1 else _divisors(space, variant.r), deadline)
    by_gain = new_queue(gains, stamps, np.ones(n if variant.augment else 0), deadline)
    by_cost = new_queue(gains, stamps, costs, (now() + deadline) / 2)  # the set comes before its bound
    steps = new_timer(deadline)
    best, augmented = new_record(n), new_record(n)

    _first_pass(f, space, p, ranked, augmented)
    bound = np.inf
    if holds.submodular:
        bound = _knapsack_bound(f, space, p, by_cost, room, pool, False)
    prefixes_bound = holds.submodular and holds.monotone
    if lazy:
        load(ranked, p, space, room)
        load(by_gain, p, space, room)
    while not expired(steps):
        if variant.augment:
            item = choose(f, space, p, by_gain, lazy, False)
            if item >= 0:
                offer(augmented, space, p, item, gains[item])
        item = _sample(f, space, p, ranked, pool, variant.sample_size, seed) if variant.sample_size else -1
        if item < 0:
            item = choose(f, space, p, ranked, lazy, variant.fill)
        if item < 0:
            break
        if prefixes_bound and p.size[0] > forced_size and n <= _FEW_ITEMS:
            bound = min(bound, _knapsack_bound(f, space, p, by_cost, room, pool, lazy))
        push(f, space, p, item, gains[item])
    timed_out = interrupted(steps) or interrupted(ranked.timer) or interrupted(by_gain.timer)
    offer(best, space, p, -1, 0.0)
    if beats(augmented.value[0], best):
        best = augmented

    if prefixes_bound and not timed_out:
        by_cost = new_queue(gains, stamps, costs, deadline)
        if p.size[0] > forced_size:
            bound = min(bound, _knapsack_bound(f, space, p, by_cost, room, pool, lazy))
        if n <= _FEW_ITEMS:
            bound = min(bound, _value_of_all(f, space, p, by_cost))
    return best.items, best.size[0], bound, timed_out


def _run(problem: Problem, run: Run, variant: _Variant, ratio: float | None = None) -> Answer:
    form, eager = problem.form, problem.form.eager
    if isinstance(form, Compression):  # its items cannot be added one at a time
        return grow(form, problem, run, variant.r)
    if eager and problem.budget * problem.n <= eager.most_items * problem.costs.sum():
        kernel, state, lazy = eager.kernel, eager.state, False
    else:
        kernel, state, lazy = form.kernel, form.start(), form.submodular and problem.space.packing
    holds = _Properties(bool(form.submodular), bool(form.monotone), bool(lazy))
    seed = new_seed(run.seed) if variant.sample_size else _NO_SEED
    items, size, bound, timed_out = run_kernel(
        _greedy, kernel, problem.space, state, variant, holds, seed, run.hard_deadline
    )
    return Answer(
        items[:size].tolist() if size >= 0 else None,
        form.empty_value + bound,
        guarantee=None if timed_out else ratio,
        timed_out=bool(timed_out),
    )


def _check_exponent(problem: Problem, r: float) -> None:
    if not 0 <= r <= 10:
        raise InputError(f"r must lie between 0 and 10, not {r}")
    if r > 1:
        costs = problem.costs[problem.space.allowed & (problem.costs > 0)]
        if len(costs) and r * np.ptp(np.log10(costs)) > _MOST_DECADES:
            raise InputError(f"r={r:g} is too large for costs from {costs.min():g} to {costs.max():g}")


def greedy(problem: Problem, run: Run, *, r: float = 1.0, fill: bool = False) -> Answer:
    """Modified greedy on gain / cost^r, or the best single item. (1-1/e)/2 at r=1, less at other r."""
    _check_exponent(problem, r)
    return _run(problem, run, _Variant(r=float(r), fill=bool(fill)), guarantee(problem, HALF, r))


def greedy_max(problem: Problem, run: Run) -> Answer:
    """Greedy+Max: each greedy prefix is also tried with the item that gains most. 1/2."""
    return _run(problem, run, _Variant(augment=True), guarantee(problem, 0.5))


def stochastic(problem: Problem, run: Run, *, epsilon: float = 0.1) -> Answer:
    """Greedy on a random sample at each step; a smaller epsilon samples more. No guarantee."""
    if not 0 < epsilon < 1:
        raise InputError(f"epsilon must lie strictly between 0 and 1, not {epsilon}")
    # n / k, where k items of average cost fill the budget.
    share = problem.costs.sum() / problem.budget if problem.budget else problem.n
    sample_size = math.ceil(min(share * -math.log(epsilon), problem.n))
    return _run(problem, run, _Variant(sample_size=max(sample_size, 1)))


def incumbent(problem: Problem, run: Run) -> Answer:
    """Greedy's answer with no guarantee attached: the floor of the other solvers."""
    return _run(problem, run, _Variant())
