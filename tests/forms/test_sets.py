"""Sets of elements in every container that Python users hold them in."""

import numpy as np
import pandas as pd
import pytest

from optsum import InputError
from optsum.objectives import Coverage

SETS = [[0, 1, 1], [1, 2], []]


@pytest.mark.parametrize(
    "sets",
    [
        {"first": {0, 1}, "second": {1, 2}, "third": set()},
        map(iter, SETS),
        pd.Series([np.array(own, int) for own in SETS], index=[7, 8, 9]),
        np.array([[True, True, False], [False, True, True], [False, False, False]]),
        [[2**63 + element for element in own] for own in SETS],
        [[("a", element) for element in own] for own in SETS],
        [[1, "1"], ["1", None], ()],
    ],
    ids=range(7),
)
def test_containers_agree(sets):
    """Two items of two elements each share one, and the third has none."""
    form = Coverage.from_sets(sets)
    assert (form.n, [form.value(chosen) for chosen in ([0], [1], [2], [0, 1])]) == (3, [2, 2, 0, 3])


@pytest.mark.parametrize(
    "weights", [iter([1, 10, 100]), {2: 100, 1: 10, 0: 1}, pd.Series([100, 10, 1], index=[2, 1, 0])]
)
def test_weights_are_looked_up_by_element(weights):
    """A dictionary or series is read by its keys."""
    assert Coverage.from_sets(SETS, weights).value([0]) == 11


@pytest.mark.parametrize(
    ("sets", "weights", "message"),
    [
        (["python;sql"], None, r"sets\[0\] must be a list or set"),
        ([1, 2], None, r"sets\[0\] must be a list or set"),
        ({frozenset([1])}, None, "not a set"),
        ([[[1]]], None, "hashable"),
        ([[np.nan]], None, "NaN"),
        (np.eye(3), None, r"Coverage\(matrix\)"),
        ([["a"], ["b"]], {"a": 1}, r"sets\[1\] holds 'b'"),
        ([[-1]], [1, 2], "holds -1"),
    ],
)
def test_what_has_no_plain_meaning_is_refused(sets, weights, message):
    """Strings are not split, and no element goes without its weight."""
    with pytest.raises(InputError, match=message):
        Coverage.from_sets(sets, weights)
