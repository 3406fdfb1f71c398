"""A feasible set from the relaxation's knapsack."""

from optsum.algorithms.bounds.fixing import LIVE, PACKED, Candidates
from optsum.algorithms.bounds.interface import Goal
from optsum.algorithms.partial import Partial, copy_into, fits, offer, push
from optsum.algorithms.problem import Space
from optsum.forms.separable import SparseKernel
from optsum.jit.clock import now
from optsum.jit.kernel import Floats, leaf

LARGE = 200_000  # entries; with more, a single node can outlast the time limit


@leaf
def round_knapsack(
    f: SparseKernel,
    space: Space,
    node: Partial,
    candidates: Candidates,
    ceilings: Floats,
    trial: Partial,
    goal: Goal,
) -> None:
    """Offer those packed items that fit, topped up greedily."""
    copy_into(trial, node)
    for place in range(candidates.sizes[PACKED] - 1, -1, -1):
        item = candidates.items[candidates.packed[place]]
        if fits(space, trial, item, space.limits):
            gain = f.gain(trial.state, item)
            if gain > 0 or not space.packing:
                push(f, space, trial, item, gain)
    while True:
        offer(goal.best, space, trial, -1, 0.0)
        chosen, most = -1, 0.0
        for row in candidates.live[: candidates.sizes[LIVE]]:
            item = candidates.items[row]
            if ceilings[row] > most and fits(space, trial, item, space.limits):
                gain = f.gain(trial.state, item)
                if gain > most:
                    chosen, most = item, gain
        if chosen < 0 or (len(f.columns) > LARGE and now() > goal.deadline):
            return
        push(f, space, trial, chosen, most)
