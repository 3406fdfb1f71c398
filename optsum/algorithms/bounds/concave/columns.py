"""Separable terms and side constraints as one part: the Lagrangian bound's plane, at moving multipliers."""

from typing import NamedTuple

import numpy as np

from optsum.algorithms.bounds.concave.part import Region, Tangent
from optsum.algorithms.bounds.lagrangian.layout import (
    END,
    Lines,
    Survey,
    new_survey,
    save_lines,
    touch_columns,
)
from optsum.algorithms.bounds.lagrangian.presolve import CAPPED, CURVED, LARGEST, presolve
from optsum.algorithms.bounds.lagrangian.pricing import price_columns, price_rows
from optsum.algorithms.bounds.lagrangian.workspace import Relaxation, lay_out, new_relaxation
from optsum.algorithms.partial import Partial, assign, begin, copy_into, push
from optsum.algorithms.problem import Space
from optsum.forms.separable import Separable, SparseKernel
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats, Ints, jitable, leaf

_CONSTANT, _STEP_SIZE, _LEAST_EXCESS = range(3)  # places in `ColumnsPart.numbers`
_SMALLEST_STEP = 0.02
_UNDERSHOOT = 0.01  # of an item's worth: aiming below the threshold reaches it in finitely many steps


class ColumnsPart(NamedTuple):
    memory: Floats  # the two arrays of `Lines`, end to end
    f: SparseKernel
    space: Space
    origin: Partial
    chosen: Partial  # the node, in the terms of `f` and `space`
    relaxed: Relaxation
    survey: Survey
    gradient: Floats
    scale: float  # about what an item is worth
    numbers: Floats

    @jitable
    def prepare(self, node: Partial, region: Region) -> float:
        f, chosen = self.f, self.chosen
        copy_into(chosen, self.origin)
        for item in node.items[self.origin.size[0] : node.size[0]]:
            push(f, self.space, chosen, item, 0.0)
        assign(chosen.free, node.free)
        chosen.value[0] = 0.0
        lines = _lines(self.memory)
        self.numbers[_CONSTANT] = lay_out(f, self.space, chosen, self.survey, lines, self.scale, self.relaxed)
        self.numbers[_STEP_SIZE], self.numbers[_LEAST_EXCESS] = 1.0, np.inf
        return 2.0 * len(f.columns)

    @leaf
    def tangent(self, region: Region, x: Floats, slopes: Floats) -> Tangent:
        candidates, rows, columns = self.relaxed[:3]
        value = intercept = self.numbers[_CONSTANT] + price_columns(self.f, self.chosen, columns)
        price_rows(rows, columns, candidates, slopes)
        for row in range(len(x)):
            value += slopes[row] * x[row]
        return Tangent(value, intercept, float(rows.sections[len(x) - 1, END]))

    @jitable
    def adapt(self, region: Region, x: Floats, excess: float) -> bool:
        """A projected subgradient step of Polyak's length, shorter each time that the last one failed."""
        columns, gradient, numbers = self.relaxed.columns, self.gradient, self.numbers
        if excess < numbers[_LEAST_EXCESS]:
            numbers[_LEAST_EXCESS] = excess
            save_lines(self.f, self.chosen, columns, _lines(self.memory))
        else:
            numbers[_STEP_SIZE] *= 0.7
        _find_subgradient(self.relaxed, x, gradient)
        multipliers, norm = columns.multipliers, 0.0
        for u in range(columns.ends[CURVED]):
            if multipliers[u] > 0 if gradient[u] > 0 else multipliers[u] < columns.highest[u]:
                norm += columns.scales[u] * gradient[u] ** 2
        if norm <= 1e-9 * excess or numbers[_STEP_SIZE] < _SMALLEST_STEP:
            return False
        length = numbers[_STEP_SIZE] * (excess + _UNDERSHOOT * self.scale) / norm
        for u in range(columns.ends[CURVED]):
            moved = multipliers[u] - length * columns.scales[u] * gradient[u]
            multipliers[u] = min(max(moved, 0.0), columns.highest[u])
        return True


@jitable
def _lines(memory: Floats) -> Lines:
    return Lines(touches=memory[: len(memory) // 2], slopes=memory[len(memory) // 2 :])


@leaf
def _find_subgradient(relaxed: Relaxation, x: Floats, gradient: Floats) -> None:
    rows, columns = relaxed.rows, relaxed.columns
    assign(gradient, columns.slacks[: columns.ends[CURVED]])
    for row in range(len(x)):
        for entry in range(rows.sections[row, CAPPED], rows.sections[row, END if x[row] > 0 else CAPPED]):
            u, use = rows.columns[entry], rows.amounts[entry]
            if entry >= rows.sections[row, CURVED]:
                use = 1.0 if use >= columns.reaches[u] else use / columns.reaches[u]
            elif entry >= rows.sections[row, LARGEST]:
                use = 1.0 if use > columns.multipliers[u] else 0.0
            gradient[u] -= x[row] * use


def _new_part(original: SparseKernel, space: Space, start: Ints, scale: float) -> ColumnsPart:
    f = presolve(original, space)
    empty, memory = np.zeros(len(f.shapes)), np.zeros(2 * (len(f.shapes) + len(space.limits)))
    origin, chosen = begin(f, space, empty), begin(f, space, empty)
    for item in start:
        if chosen.free[item]:
            push(f, space, chosen, item, 0.0)
    touch_columns(f, chosen.state, _lines(memory))
    width = len(memory) // 2
    relaxed, survey, gradient = new_relaxation(f, space), new_survey(width), np.empty(width)
    return ColumnsPart(memory, f, space, origin, chosen, relaxed, survey, gradient, scale, np.zeros(3))


def columns_part(form: Separable, space: Space, start: Ints, scale: float) -> ColumnsPart:
    """The good set `start` gives the first multipliers, and `scale` is about what an item is worth."""
    # An item that adds nothing to these columns may add to another part, so none may be dropped as idle.
    return run_kernel(_new_part, form.kernel, space._replace(packing=False), start, scale)
