"""Optima that were computed outside the project."""

import csv

import pytest

import optsum
from optsum.io.instances import read_instances


def expected(shared, name):
    with open(shared / "expected" / name, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("solver", "step"), [("exact", 1), ("cbc", 3), ("pulp", 5)])
def test_opinosis_rouge_optima(shared, solver, step):
    topics = list(read_instances(shared / "data/opinosis"))[::step]
    rows = optsum.compare(topics, ["rouge:n=1", "rouge:n=2"], solver, [50, 100], stem=False, jobs=1)
    known = expected(shared, "opinosis-rouge-optima.csv")
    optima = {(r["instance"], f"rouge:n={r['n']}", int(r["budget"])): float(r["optimum"]) for r in known}
    assert len(rows) == 4 * len(topics) >= 44
    for row in rows:
        assert row["status"] == "optimal"
        assert row["value"] == pytest.approx(
            optima[row["instance"], row["objective"], row["budget"]], abs=1e-8
        )


def test_random_instances_of_the_literature(shared):
    rows = optsum.compare(shared / "data/submodular", solvers="exact", jobs=1)
    known = {row["instance"]: float(row["optimum"]) for row in expected(shared, "submodular-optima.csv")}
    assert {row["instance"]: row["optimum"] for row in rows} == pytest.approx(known)


def test_local_search_reaches_a_best_known_value(shared):
    known = expected(shared, "bmcp-best-known.csv")[2]
    path = shared / "data/bmcp" / f"{known['instance']}.json"
    (row,) = optsum.compare(path, solvers="local-search:patience=30000", time_limit=600)
    assert row["value"] >= float(known["best_known"])
