"""The bound on a set's length against all sets."""

from itertools import product

import numpy as np

from optsum.forms.lengths import longest


def test_no_set_that_fits_is_longer():
    """With free, empty and oversized items, the bound holds and is at most one item too high."""
    rng, sets = np.random.default_rng(0), np.array(list(product((0, 1), repeat=6)))
    for _ in range(300):
        lengths, costs, capacity = rng.integers(0, 5, 6), rng.integers(0, 5, 6) / 2, rng.integers(0, 8) / 2
        best = (sets @ lengths)[sets @ costs <= capacity].max()
        assert best <= longest(lengths, costs, capacity) <= best + lengths.max()
