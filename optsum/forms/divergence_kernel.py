"""The incremental side of the divergences: above the empty set, each is a sum of one term a word."""

from typing import Any, NamedTuple

import numpy as np

from optsum.jit.kernel import Floats, Ints, leaf

IMPORTANCE, KL, JS = range(3)
_TOKENS, _SUM, _VALUE, _USED, _MEMO = range(5)
HEAD = _MEMO + 64
_TINY = 1e-300


@leaf
def term(kind: int, count: Any, tokens: Any, weight: Any, smoothing: float) -> Any:
    """A word's term, concave in its count and 0 without it. Takes arrays too."""
    if kind == IMPORTANCE:
        return count * (weight - np.log(np.maximum(count, 1.0)))
    if kind == KL:
        return weight * np.log1p(count / smoothing)
    share = count / tokens
    ours, theirs = np.maximum(share, _TINY), np.maximum(weight, _TINY)
    return (share * np.log1p(weight / ours) + weight * np.log1p(share / theirs)) / 2


@leaf
def overall(kind: int, terms: Any, tokens: Any, added: float) -> Any:
    """The value above the empty set's, affine in the sum of the terms. Smoothing brings `added` tokens."""
    if kind == IMPORTANCE:
        return np.log(tokens) + terms / tokens
    return terms - np.log1p(tokens / added) if kind == KL else terms + 0.0 * tokens


class DivergenceKernel(NamedTuple):
    """The state is four totals, a memo, each word's count, and the list of the words in use."""

    kind: int
    starts: Ints
    columns: Ints
    amounts: Floats
    lengths: Floats
    weights: Floats
    smoothing: float

    def gain(self, state: Floats, item: int) -> float:
        if self.lengths[item] == 0:
            return 0.0
        value = overall(
            self.kind,
            _terms_with(self, state, item),
            state[_TOKENS] + self.lengths[item],
            self.smoothing * len(self.weights),
        )
        # A repeated sentence may leave the distribution as it was; rounding must not make that a gain.
        return value - state[_VALUE] if abs(value - state[_VALUE]) > 4e-15 * abs(value) else 0.0

    def add(self, state: Floats, item: int) -> None:
        if self.lengths[item] == 0:
            return
        state[_SUM] = _terms_with(self, state, item)
        state[_TOKENS] += self.lengths[item]
        state[_VALUE] = overall(self.kind, state[_SUM], state[_TOKENS], self.smoothing * len(self.weights))
        for place in range(_MEMO, HEAD):
            state[place] = 0.0
        for entry in range(self.starts[item], self.starts[item + 1]):
            word = self.columns[entry]
            if state[HEAD + word] == 0:
                state[HEAD + len(self.weights) + int(state[_USED])] = word
                state[_USED] += 1
            state[HEAD + word] += self.amounts[entry]


@leaf
def _rescaled(f: DivergenceKernel, state: Floats, length: float) -> float:
    """The set's terms of JS once `length` tokens are added; remembered, as many items have one length."""
    slot = _MEMO + int(length)
    if slot < HEAD and state[slot]:
        return state[slot]
    total = 0.0
    for place in range(int(state[_USED])):
        word = int(state[HEAD + len(f.weights) + place])
        total += term(JS, state[HEAD + word], state[_TOKENS] + length, f.weights[word], f.smoothing)
    if slot < HEAD:
        state[slot] = total
    return total


@leaf
def _terms_with(f: DivergenceKernel, state: Floats, item: int) -> float:
    tokens, total = state[_TOKENS] + f.lengths[item], state[_SUM]
    if f.kind == JS:  # only its terms change with the number of tokens
        total = _rescaled(f, state, f.lengths[item])
    for entry in range(f.starts[item], f.starts[item + 1]):
        count, weight = state[HEAD + f.columns[entry]], f.weights[f.columns[entry]]
        total += term(f.kind, count + f.amounts[entry], tokens, weight, f.smoothing)
        if count:
            total -= term(f.kind, count, tokens, weight, f.smoothing)
    return total
