"""Whole sets from the relaxation, by rewarding large shares until no fractional one is left."""

import numpy as np

from optsum.algorithms.bounds.lagrangian.duals import Duals, RootRelaxation
from optsum.algorithms.problem import Problem
from optsum.forms.separable import Separable
from optsum.jit.kernel import Floats

_STEPS, _STIFFNESS, _NOISE = 30, 0.05, 0.3
_FIRST_REWARD, _GROWTH = 6e-4, 1.27  # as a share of what an item earns, and at each step


def dive(problem: Problem, duals: Duals, random: np.random.Generator, deadline: float) -> Floats:
    """Shares that are nearly all whole. Unlike rounding, this lets neighbours make way for each other."""
    form = problem.form.separable
    biased = Separable(form.matrix, form.shapes, form.weights, form.parameters, additive=form.additive.copy())
    relaxation = RootRelaxation(problem.with_form(biased), duals._replace(stiffness=_STIFFNESS), deadline)
    shares, reward = duals.shares, _FIRST_REWARD * duals.scale
    for _ in range(_STEPS):
        fractional = (shares > 0.05) & (shares < 0.95)
        if not fractional.any():
            break
        lean = shares - 0.5 + _NOISE * random.standard_normal(len(shares))
        biased.additive[fractional] += reward * lean[fractional]  # its kernel shares the array
        relaxation.improve(-np.inf)
        shares, reward = relaxation.duals.shares, reward * _GROWTH
    return shares
