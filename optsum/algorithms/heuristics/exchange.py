"""Local search for determinants: one matrix product prices every swap of a member for an outsider."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from optsum.algorithms.best_set import BestSet
from optsum.algorithms.problem import Problem, Run
from optsum.forms.d_optimal import DOptimal
from optsum.forms.log_det import Determinant
from optsum.jit.kernel import Floats, Ints

_GAIN = 1 + 1e-10  # the least factor that counts as one
_PATIENCE = 100  # swaps, for each one that two sets can be apart
_SAFE_KICK = 0.05  # a random swap keeps this share of what the best one would, so the set stays regular


def applies(problem: Problem) -> bool:
    """Whether the best sets have one size, and any swap of free items keeps a set feasible."""
    form, space = problem.form, problem.space
    if not isinstance(form, Determinant | DOptimal) or len(space.limits) > (problem.count is not None):
        return False
    costs = space.costs[space.allowed]
    return problem.count is not None or bool(form.monotone and (costs == costs[:1]).all())


def _ratios(problem: Problem, members: Ints) -> Floats:
    """`swap_ratios` for the members that may leave, with 0 for the items that may not enter."""
    assert isinstance(problem.form, Determinant | DOptimal)
    ratios = problem.form.swap_ratios(np.append(members, problem.space.forced))[: len(members)]
    ratios[:, members] = 0.0
    ratios[:, ~problem.space.allowed] = 0.0
    return ratios


def _kick(problem: Problem, members: Ints, swaps: int, rng: np.random.Generator, run: Run) -> None:
    for place in rng.permutation(len(members))[:swaps]:
        ratios = _ratios(problem, members)[place]
        if not ratios.max() > 0 or run.remaining <= 0:
            return
        members[place] = rng.choice(np.flatnonzero(ratios >= _SAFE_KICK * ratios.max()))


def _climb(problem: Problem, members: Ints, run: Run) -> int:
    """Make the best swap while it gains, as Fedorov's exchange does. Returns the number of passes."""
    most = 10 * len(members) + 10  # against cycling on rounding errors
    for passes in range(1, most):
        ratios = _ratios(problem, members)
        place, item = divmod(int(ratios.argmax()), problem.n)
        if not ratios[place, item] > _GAIN or run.remaining <= 0:
            return passes
        members[place] = item
    return most


def diameter(problem: Problem, selected: Sequence[int]) -> int:
    """The most swaps that lie between two sets of this size."""
    size = len(selected) - len(problem.space.forced)
    return min(size, int(problem.space.allowed.sum()) - size)


def exchange(problem: Problem, run: Run, start: Sequence[int], patience: int = 0) -> Sequence[int]:
    """Climb from `start`, then from random changes of the best set, until `patience` swaps bring nothing."""
    best, rng, forced = BestSet(problem), np.random.default_rng(run.seed), problem.space.forced.tolist()
    best.offer(start)
    size, idle, kick = diameter(problem, start), 0, 0
    patience = patience if patience > 0 else _PATIENCE * size
    while best.selected is not None and size and idle < patience and run.remaining > 0:
        members = np.setdiff1d(best.selected, forced).astype(np.int64)
        idle += kick + 1
        with suppress(np.linalg.LinAlgError):  # a kick made the set singular after all
            _kick(problem, members, kick, rng, run)
            idle += _climb(problem, members, run)
        if best.offer([*forced, *members.tolist()]):
            idle = 0
            run.report(problem, best.selected)
        kick = min(int(2 * size ** rng.random()), size)
    return start if best.selected is None else best.selected
