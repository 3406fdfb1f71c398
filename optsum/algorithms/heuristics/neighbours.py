"""The gains at a set's neighbours: by column for a sparse separable form, else from scratch.

Work that a timer interrupts leaves its results unusable.
"""

from typing import Any, NamedTuple

import numpy as np

from optsum.algorithms.partial import Partial, copy_into, push
from optsum.algorithms.problem import Space
from optsum.forms.base import Form
from optsum.forms.functions import Additive
from optsum.forms.separable import SparseKernel
from optsum.forms.shapes import CAP, MAX, rise
from optsum.jit.kernel import Floats, Ints, leaf
from optsum.jit.timer import Timer, expired


class Index(NamedTuple):
    """A form's entries by item and by column; empty for a form that is not separable."""

    by_item: SparseKernel
    starts: Ints
    items: Ints
    amounts: Floats
    binary: bool  # plain coverage: every entry fills its column


def index_of(form: Form, by_column: bool) -> tuple[Form, Index]:
    """The form whose states the index describes, and the index."""
    columns = form.separable if by_column else None
    source = columns or Additive(())
    matrix = source.matrix.tocsc()
    binary = bool(
        (source.shapes == CAP).all() and (source.parameters == 1).all() and (matrix.data == 1).all()
    )
    assert isinstance(source.kernel, SparseKernel)
    starts, items = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    return columns or form, Index(source.kernel, starts, items, matrix.data, binary)


@leaf
def update_gains(
    kernel: Any, index: Index, item: int, old: Partial, new: Partial, gains: Floats, timer: Timer
) -> None:
    """Carry all gains from one set to another that differs in `item`; with -1, compute them anew."""
    if item < 0 or not len(index.items):
        for other in range(len(gains)):
            if expired(timer):
                return
            gains[other] = kernel.gain(new.state, other) if new.free[other] or len(index.items) else 0.0
        return
    entries = index.by_item
    for column in entries.columns[entries.starts[item] : entries.starts[item + 1]]:
        shape, parameter = entries.shapes[column], entries.parameters[column]
        before, after = old.state[column], new.state[column]
        if before == after or (shape == CAP and min(before, after) >= parameter):
            continue
        if index.binary:
            change = entries.weights[column] if after < before else -entries.weights[column]
            for entry in range(index.starts[column], index.starts[column + 1]):
                gains[index.items[entry]] += change
        else:
            for entry in range(index.starts[column], index.starts[column + 1]):
                amount = index.amounts[entry]
                change = rise(shape, parameter, entries.tables, after, amount)
                change -= rise(shape, parameter, entries.tables, before, amount)
                gains[index.items[entry]] += entries.weights[column] * change


@leaf
def take_out(
    kernel: Any,
    space: Space,
    index: Index,
    origin: Partial,
    partial: Partial,
    place: int,
    rest: Partial,
    timer: Timer,
) -> None:
    """Make `rest` the set `partial` without its member at `place`, which may not come back."""
    item, entries = partial.items[place], index.by_item
    subtractable = len(index.items) > 0
    if subtractable:
        copy_into(rest, partial)
        for entry in range(entries.starts[item], entries.starts[item + 1]):
            column = entries.columns[entry]
            left = partial.state[column] - entries.amounts[entry]
            if entries.shapes[column] != MAX:
                rest.state[column] = left if left > 1e-12 * partial.state[column] else 0.0
            elif left <= 0:
                subtractable = False  # the runner-up of this column is not on record
                break
    if subtractable:
        for entry in range(space.starts[item], space.starts[item + 1]):
            rest.loads[space.rows[entry]] -= space.amounts[entry]
        rest.size[0] -= 1
        rest.items[place] = partial.items[rest.size[0]]
        rest.room[0] += space.costs[item]
    else:
        copy_into(rest, origin)
        for other in partial.items[origin.size[0] : partial.size[0]]:
            if expired(timer):
                return
            if other != item:
                push(kernel, space, rest, other, 0.0)
        rest.free[item] = False
    rest.value[0] = partial.value[0] - kernel.gain(rest.state, item)
