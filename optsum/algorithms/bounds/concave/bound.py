"""The concave bound as the search tree uses it."""

from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.bounds.concave.ascent import Ascent, Effort, Relaxed, ascend
from optsum.algorithms.bounds.concave.part import Region, housed
from optsum.algorithms.bounds.concave.region import bound_plane, project
from optsum.algorithms.bounds.fixing import (
    LIVE,
    REQUIRED,
    Candidates,
    list_required,
    new_candidates,
    reset_candidates,
)
from optsum.algorithms.bounds.interface import Goal, Verdict, threshold
from optsum.algorithms.bounds.units import usable_capacity
from optsum.algorithms.partial import Partial, copy_into, fits, offer, push, satisfied
from optsum.algorithms.problem import Problem, Space
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Flags, Floats, Ints, jitable, leaf

_RELAYOUT = 0.7  # once only this share of the rows is left, a new evaluation gives a tighter bound


class ConcaveBound(NamedTuple):
    memory: Floats  # each item's share, the step length, and the part's memory
    relaxed: Relaxed
    exact: bool
    unusable: float  # the room that is lost because all costs are multiples of one whole number
    submodular: bool
    effort: Effort
    candidates: Candidates
    arrays: Floats  # a row for each field of `Ascent`
    trial: Partial  # in which shares are rounded

    @jitable
    def evaluate(
        self, f: Any, space: Space, node: Partial, goal: Goal, root: bool, required: Ints
    ) -> Verdict:
        candidates, arrays, n, upper = self.candidates, self.arrays, len(node.free), np.inf
        if self.submodular:
            upper, again = _marginal_bound(self, f, space, node, threshold(goal))
            if again or upper <= threshold(goal):
                return Verdict(upper, list_required(candidates, required), again, 10.0 * n)
        region = _lay_out(self, space, node, root)
        count = len(region.items)
        if region.exact and count <= region.room:  # no choice is left, as the constraints will show
            return Verdict(upper, 0, True, 0.0)
        ascent = Ascent(
            x=arrays[0, :count],
            gradient=arrays[1, :count],
            trial=arrays[2, :count],
            trial_gradient=arrays[3, :count],
            scratch=arrays[4, :count],
            profits=arrays[5, :count],
        )
        for row in range(count):
            ascent.scratch[row] = self.memory[region.items[row]]
        project(region, ascent.scratch, ascent.trial)
        work = self.relaxed.part.prepare(node, region)
        summit = ascend(self.relaxed, node, region, candidates, ascent, goal, self.effort, self.memory[n])
        if summit.bound > threshold(goal):
            self.memory[n] = summit.stride
            for row in range(count):
                self.memory[region.items[row]] = ascent.x[row]
            _round(f, space, node, region, ascent.x, self.trial, goal)
            if summit.bound < np.inf:
                bound_plane(node, region, candidates, ascent.profits, summit.constant, threshold(goal))
        return Verdict(
            bound=min(upper, summit.bound),
            required=list_required(candidates, required),
            again=_is_much_fixed(region, candidates),
            work=work + summit.work,
        )

    @leaf
    def branch(self, node: Partial, free_without: Flags) -> int:
        best, nearest = -1, np.inf
        for item in range(len(node.free)):
            distance = abs(self.memory[item] - self.effort.branch_at) if self.memory[item] > 0 else 2.0
            if node.free[item] and (best < 0 or distance < nearest):
                best, nearest = item, distance
        return best


@jitable
def _lay_out(bound: ConcaveBound, space: Space, node: Partial, root: bool) -> Region:
    candidates, count = bound.candidates, 0
    for item in range(len(node.free)):
        if node.free[item]:
            candidates.items[count], candidates.costs[count] = item, space.costs[item]
            count += 1
    reset_candidates(candidates, count)
    room = np.rint(node.room[0] - bound.unusable) if bound.unusable else node.room[0]
    return Region(candidates.items[:count], candidates.costs[:count], room, bound.exact, root)


@leaf
def _is_much_fixed(region: Region, candidates: Candidates) -> bool:
    live = candidates.sizes[LIVE]
    return live < _RELAYOUT * len(region.items) or (region.exact and live <= region.room)


@jitable
def _marginal_bound(
    bound: ConcaveBound, f: Any, space: Space, node: Partial, threshold: float
) -> tuple[float, bool]:
    """It costs one knapsack, and often suffices. Also tells whether the node should be taken up anew."""
    gains, count = bound.arrays[0], 0
    for item in range(len(node.free)):
        if node.free[item]:
            gains[count] = f.gain(node.state, item)
            node.free[item] = gains[count] > (0.0 if space.packing else -np.inf)
            count += 1 if node.free[item] else 0
    region = _lay_out(bound, space, node, False)
    if count == 0 or (region.exact and count <= region.room):
        return np.inf, True
    upper = bound_plane(node, region, bound.candidates, gains[:count], node.value[0], threshold)
    return upper, bound.candidates.sizes[REQUIRED] > 0 or _is_much_fixed(region, bound.candidates)


@leaf
def _round(
    f: Any, space: Space, node: Partial, region: Region, x: Floats, trial: Partial, goal: Goal
) -> None:
    """Offer the set that takes the largest shares first. This uses `x` up."""
    copy_into(trial, node)
    while trial.room[0] > 0:
        top = 0
        for row in range(len(x)):
            top = row if x[row] > x[top] else top
        if not x[top] > 0:
            break
        item, x[top] = region.items[top], 0.0
        if fits(space, trial, item, space.limits):
            gain = f.gain(trial.state, item)
            if gain > 0 or (gain > -np.inf and not satisfied(space, trial, -1)):
                push(f, space, trial, item, gain)
    offer(goal.best, space, trial, -1, 0.0)


def new_bound(problem: Problem, relaxed: Relaxed, effort: Effort, shares: Floats) -> ConcaveBound:
    """The first ascent starts from `shares`."""
    n, space = problem.n, problem.space
    memory = np.concatenate([shares, [0.0], relaxed.part.memory])
    trial = Partial(
        state=problem.form.start(),
        loads=np.zeros(len(space.limits)),
        free=np.zeros(n, np.bool_),
        items=np.empty(n, np.int64),
        size=np.zeros(1, np.int64),
        room=np.zeros(1),
        value=np.zeros(1),
    )
    return ConcaveBound(
        memory=memory,
        relaxed=relaxed._replace(part=housed(relaxed.part, memory[n + 1 :])),
        exact=problem.count is not None,
        unusable=space.capacity - float(run_kernel(usable_capacity, space)),
        submodular=bool(problem.form.submodular),
        effort=effort,
        candidates=new_candidates(n),
        arrays=np.empty((len(Ascent._fields), n)),
        trial=trial,
    )
