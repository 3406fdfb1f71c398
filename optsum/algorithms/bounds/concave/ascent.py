"""Projected gradient ascent on a node's relaxation. Every point on the way gives a bound."""

from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.bounds.concave.part import Region
from optsum.algorithms.bounds.concave.region import bound_plane, project
from optsum.algorithms.bounds.fixing import Candidates
from optsum.algorithms.bounds.interface import Goal, threshold
from optsum.algorithms.partial import Partial, assign
from optsum.jit.clock import now
from optsum.jit.kernel import Floats, jitable, leaf

_WORK_BETWEEN_CLOCK_READINGS = 1e6
_STEPS_BETWEEN_ADAPTATIONS = 4


class Effort(NamedTuple):
    """How a search spends its time. No setting changes what it proves."""

    root_steps: int = 300
    node_steps: int = 40
    branch_at: float = 0.7  # it branches on the item whose share is nearest this
    settled: float = 0.3  # an ascent ends with the bound this near, as a share of the way to the threshold


class Relaxed(NamedTuple):
    """The function as weight * part + additive."""

    part: Any
    weight: float
    additive: Floats


class Ascent(NamedTuple):
    """Arrays with an entry for each row."""

    x: Floats
    gradient: Floats
    trial: Floats
    trial_gradient: Floats
    scratch: Floats
    profits: Floats  # of the plane with the least bound


class Summit(NamedTuple):
    bound: float
    constant: float  # of the plane with that bound
    stride: float  # the step length reached
    work: float


@jitable
def _probe(relaxed: Relaxed, region: Region, x: Floats, gradient: Floats) -> tuple[float, float, float]:
    """The value at `x`, the plane's intercept and the work; -inf and inf if the plane is unusable."""
    tangent = relaxed.part.tangent(region, x, gradient)
    value, intercept, total = relaxed.weight * tangent.value, relaxed.weight * tangent.intercept, 0.0
    for row in range(len(x)):
        additive = relaxed.additive[region.items[row]]
        gradient[row] = relaxed.weight * gradient[row] + additive
        value += additive * x[row]
        total += gradient[row]
    if not np.isfinite(value + intercept + total):
        value, intercept = -np.inf, np.inf
    return value, intercept, tangent.work + 20.0 * len(x)


@leaf
def _spread(values: Floats) -> float:
    least, most = 0.0, 0.0
    for value in values:
        least, most = min(least, value), max(most, value)
    return most - least or 1.0


@jitable
def ascend(
    relaxed: Relaxed,
    node: Partial,
    region: Region,
    candidates: Candidates,
    ascent: Ascent,
    goal: Goal,
    effort: Effort,
    stride: float,
) -> Summit:
    """Climb from `ascent.trial` by Barzilai-Borwein steps, which may dip below the last value but one."""
    x, gradient, trial, trial_gradient, scratch, profits = ascent
    rows, target = range(len(x)), threshold(goal) - node.value[0]
    least, constant, work, next_reading = np.inf, np.inf, 0.0, _WORK_BETWEEN_CLOCK_READINGS
    value, earlier, since_adapted = -np.inf, -np.inf, 0
    assign(x, trial)
    for _ in range(effort.root_steps if region.root else effort.node_steps):
        reached, intercept, spent = _probe(relaxed, region, trial, trial_gradient)
        work += spent
        if reached > -np.inf:
            assign(scratch, trial_gradient)
            bound = bound_plane(node, region, candidates, scratch, intercept, -np.inf)
            if bound < least:
                least, constant = bound, intercept
                assign(profits, trial_gradient)
        if least <= target:
            break
        if work > next_reading:
            next_reading = work + _WORK_BETWEEN_CLOCK_READINGS
            if now() > goal.deadline:
                break
        if reached == value == -np.inf:  # the start is outside the part's domain, so try the middle
            scratch[:] = 0.5
            project(region, scratch, trial)
            since_adapted += 1
            if since_adapted > 1:
                break
            continue
        if reached < min(value, earlier):
            for row in rows:
                trial[row] = x[row] + 0.3 * (trial[row] - x[row])
            continue
        length, bend = 0.0, 0.0
        if value > -np.inf:
            for row in rows:
                length += (trial[row] - x[row]) ** 2
                bend += (trial[row] - x[row]) * (gradient[row] - trial_gradient[row])
        if length > 0:
            stride = length / bend if bend > 0 else 10 * stride
        stride = min(stride or 1 / _spread(trial_gradient), 1e4 / _spread(trial_gradient))
        value, earlier = reached, value if value > -np.inf else reached
        assign(x, trial)
        assign(gradient, trial_gradient)
        excess = value - target if target > -np.inf else 0.1 * abs(value)
        settled = least - value <= max(effort.settled * excess, 1e-13 * abs(value))
        since_adapted += 1
        if excess > 0 and (settled or since_adapted >= _STEPS_BETWEEN_ADAPTATIONS):
            since_adapted = 0
            if relaxed.part.adapt(region, x, excess / relaxed.weight):
                value = earlier = -np.inf
                continue
        if settled:
            break
        for row in rows:
            scratch[row] = x[row] + stride * gradient[row]
        project(region, scratch, trial)
    return Summit(node.value[0] + least, node.value[0] + constant, stride, work)
