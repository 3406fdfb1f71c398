"""Two rounds over Parquet files report the true value on all rows, and an honest bound."""

from itertools import combinations

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from scipy.spatial.distance import cdist, pdist

from optsum import InputError, select, solve
from optsum.io.parquet_parts import random_parts, read_part, row_groups
from optsum.objectives import Medoids

RNG = np.random.default_rng(3)
POINTS = np.repeat(20 * RNG.normal(size=(4, 3)), 30, axis=0) + RNG.normal(size=(120, 3))
TAGS = [[f"t{tag}" for tag in RNG.integers(60, size=5)] for _ in range(120)]
COSTS = RNG.integers(1, 5, 120)


@pytest.fixture
def folder(tmp_path):
    columns = {
        "id": [f"r{row}" for row in range(120)],
        "vector": POINTS.tolist(),
        "tags": TAGS,
        "price": COSTS,
    }
    for start in range(0, 120, 40):
        rows = pyarrow.table(columns).slice(start, 40)
        pyarrow.parquet.write_table(rows, tmp_path / f"{start:03}.parquet", row_group_size=15)
    (tmp_path / "_SUCCESS").touch()
    return tmp_path


def test_parts_hold_each_row_once(folder):
    """And they are not runs of neighbouring rows."""
    groups, _ = row_groups(sorted(map(str, folder.glob("*.parquet"))))
    parts = [read_part(part, ["id"]) for part in random_parts(groups, 12, seed=0)]
    assert sorted(np.concatenate([numbers for numbers, _ in parts])) == list(range(120))
    for numbers, table in parts:
        assert table["id"].to_pylist() == [f"r{row}" for row in numbers] and np.ptp(numbers) >= len(numbers)


@pytest.mark.parametrize("costs", [None, "price"])
def test_coverage_is_bounded_on_all_rows(folder, costs):
    """The bound is the value plus a fractional knapsack of every row's gain, not the second round's proof."""
    whole = select(folder, 5, costs, goal="covering")
    result = select(folder, 5, costs, goal="covering", part_rows=30, jobs=1)
    covered = {tag for row in result.selected for tag in TAGS[row]}
    assert len(covered) == result.value <= whole.value <= result.upper_bound
    prices = COSTS if costs else np.ones(120, int)
    densities = np.repeat([len(set(own) - covered) for own in TAGS] / prices, prices)
    assert result.upper_bound == result.value + int(np.sort(densities)[-5:].sum() + 1e-6)
    assert (whole.status, result.status, result.method) == ("optimal", "feasible", "two rounds")
    assert [row["id"] for row in result.rows] == result.ids == [f"r{row}" for row in result.selected]


def test_points_are_scored_on_all_rows(folder, monkeypatch):
    """The files are sorted by cluster, and each cluster gets its row."""
    monkeypatch.setattr("optsum.commands.select.parts._LEAST_MEDOIDS", 6)
    for goal in ("diverse", "representative"):
        result = select(folder, 4, goal=goal, part_rows=30, jobs=1)
        assert [row // 30 for row in result.selected] == [0, 1, 2, 3] and result.upper_bound is None
        chosen = POINTS[result.selected]
        truth = pdist(chosen).min() if goal == "diverse" else -cdist(POINTS, chosen).min(axis=1).sum()
        assert result.value == pytest.approx(truth)


def test_what_parts_cannot_keep_to_is_refused(folder):
    """A constraint is never dropped."""
    with pytest.raises(InputError, match="working in parts takes"):
        select(folder, 4, include=[3], part_rows=30)


@pytest.mark.parametrize(
    ("metric", "name"), [("euclidean",) * 2, ("cosine",) * 2, ("manhattan", "cityblock")]
)
def test_medoids_may_be_chosen_among_other_points(metric, name):
    """Against enumeration, with a candidate far outside the points."""
    candidates = np.vstack([POINTS[::17] + 1, [900, -900, 900]])
    distances = cdist(candidates, POINTS, name)
    form = Medoids(POINTS, metric, candidates=candidates)
    best = min(distances[list(items)].min(axis=0).sum() for items in combinations(range(len(candidates)), 3))
    assert (solve(form, 3).loss, -form([8])) == pytest.approx((best, distances[8].sum()))
