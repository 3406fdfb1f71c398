"""Weighted sums of forms."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from optsum.errors import InputError, NotApplicable
from optsum.forms.base import Form
from optsum.forms.functions import Additive
from optsum.forms.model import Model
from optsum.forms.separable import Separable, join
from optsum.jit.kernel import Floats


class PairKernel(NamedTuple):
    """Two kernels, whose states lie end to end."""

    first: Any
    second: Any
    first_weight: float
    second_weight: float
    split: int

    @property
    def parts(self) -> tuple[Any, Any]:
        return self.first, self.second

    def gain(self, state: Floats, item: int) -> float:
        first = self.first.gain(state[: self.split], item)
        return self.first_weight * first + self.second_weight * self.second.gain(state[self.split :], item)

    def add(self, state: Floats, item: int) -> None:
        self.first.add(state[: self.split], item)
        self.second.add(state[self.split :], item)


class Mixture(Form):
    """A sum whose parts keep their own data. A negative weight voids every property."""

    def __init__(self, parts: Sequence[tuple[float, Form]]) -> None:
        self.n = parts[0][1].n
        self.parts = list(parts)
        self.note = " ".join(form.note for _, form in parts if form.note)
        self.size = sum(form.size for _, form in parts)
        self._positive = all(weight >= 0 for weight, _ in parts)

    def value(self, selected: Iterable[int]) -> float:
        items = list(selected)
        return sum(weight * form.value(items) for weight, form in self.parts)

    @property
    def kernel(self) -> PairKernel:
        weight, form = self.parts[0]
        kernel, split = form.kernel, len(form.start())
        for next_weight, form in self.parts[1:] or [(1.0, Additive(np.zeros(self.n)))]:
            kernel = PairKernel(kernel, form.kernel, weight, next_weight, split)
            weight, split = 1.0, split + len(form.start())
        return kernel

    def start(self) -> Floats:
        return np.concatenate([form.start() for _, form in self.parts])

    @property
    def monotone(self) -> bool:
        return self._positive and all(form.monotone for _, form in self.parts)

    @property
    def submodular(self) -> bool:
        return self._positive and all(form.submodular for _, form in self.parts)

    @cached_property
    def separable(self) -> Separable | None:
        parts = [(weight, form) for weight, form in self.parts if isinstance(form, Separable)]
        return join(parts) if self._positive and len(parts) == len(self.parts) else None

    def formulate(self, model: Model, weight: float = 1.0) -> None:
        if not self._positive:
            raise NotApplicable("a mixture with a negative weight has no integer program")
        for share, form in self.parts:
            if share:
                form.formulate(model, weight * share)


def mix(parts: Sequence[tuple[float, Form]]) -> Form:
    """The weighted sum. Sparse separable parts merge into one; a dense matrix is never copied."""
    flat: list[tuple[float, Form]] = []
    for weight, form in parts:
        if not math.isfinite(weight):
            raise InputError(f"a mixture's weight must be finite, not {weight}")
        if form.n != parts[0][1].n:
            raise InputError(f"cannot add functions of {parts[0][1].n} and {form.n} items")
        if weight < 0 and isinstance(form, Separable) and not form.matrix.shape[1] and not form.constant:
            weight, form = -weight, Additive(-form.additive)  # a penalty keeps submodularity
        inner = form.parts if isinstance(form, Mixture) else [(1.0, form)]
        flat.extend((weight * share, part) for share, part in inner)
    mixture = Mixture(flat)
    if all(sparse.issparse(getattr(form, "matrix", None)) for _, form in flat) and mixture.separable:
        mixture.separable.note = mixture.note
        return mixture.separable
    return mixture
