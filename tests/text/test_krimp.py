import math
from collections import Counter

import numpy as np
import pytest

import optsum
from optsum.text.krimp import _Code, code_table


def bits(matrix):
    return [sum(1 << row for row in np.flatnonzero(column).tolist()) for column in matrix.T]


def test_size_equals_the_definition():
    """Covering sentence by sentence gives the same description length."""
    matrix, table = np.random.default_rng(0).random((30, 6)) < 0.5, [(0, 1, 2), (1, 2), (3, 4)]
    uses = Counter()
    for row in matrix:
        left = set(np.flatnonzero(row))
        for members in [*table, *((word,) for word in range(6))]:
            if left >= set(members):
                left -= set(members)
                uses[members] += 1
    spelling = -np.log2(matrix.sum(axis=0) / matrix.sum())
    size = sum(spelling[[*m]].sum() - (k + 1) * math.log2(k / uses.total()) for m, k in uses.items())
    assert _Code(bits(matrix)).cover(table)[0] == pytest.approx(size)


def test_finds_a_planted_set():
    """Words that always come together replace their singles; independent ones do not."""
    matrix = np.random.default_rng(1).random((200, 6)) < [0.5, 0, 0, 0.2, 0.2, 0.2]
    matrix[:, 1] = matrix[:, 2] = matrix[:, 0]
    assert code_table(bits(matrix), 2) == [(0, 1, 2), (3,), (4,), (5,)]


def test_sets_ignore_word_order():
    """Each recurring set is one concept, weighted by its sentences."""
    text = ["battery life long", "long battery life", "life long battery", "screen dim", "dim screen", "cat"]
    summary = optsum.summarize(text, 2, "concepts:kind=krimp", unit="sentences")
    assert summary.value == 3 + 2 and summary.selected[0] < 3 <= summary.selected[1] < 5
