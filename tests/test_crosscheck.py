"""A quick, seeded part of the cross-check."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.crosscheck import case_of, check, false_claim, verdicts
from analysis.random_problems import KINDS, random_case
from optsum.algorithms.result import Result


def test_no_solver_makes_a_false_claim():
    """Every family gets its turn, `exact` proves each case, and some cases go to a back end too."""
    kinds = set()
    for seed in range(250):
        kind, case = case_of(seed)
        kinds.add(kind)
        for solver, verdict in verdicts(case, seed, backend_share=0.08):
            allowed = ("proven",) if solver == "exact" else ("proven", "unproven", "skipped")
            assert verdict.word in allowed, (seed, kind, solver, verdict)
    assert kinds == set(KINDS)


@pytest.mark.parametrize(("seed", "solver"), [(72898, "scip"), (79175, "exact")])
def test_cases_that_the_long_run_found(seed, solver):
    """SCIP's conflict analysis cut off an optimum, and a bound that met greedy's value gave no proof."""
    assert check(case_of(seed)[1], solver).word == "proven"


@pytest.mark.parametrize(
    ("claim", "fault"),
    [({"status": "optimal"}, "called optimal"), ({"upper_bound": 0.0}, "bound"), ({"value": -1.0}, "value")],
)
def test_a_false_claim_is_noticed(claim, fault):
    """The empty set is feasible here, but not the best."""
    case = random_case(1, "facility location")
    assert np.max(case.function.values(case.sets)) > 0
    honest = Result([], 0.0, 0.0, "feasible", None, None, 0.0)
    assert not false_claim(case, honest, 1e-9) and fault in false_claim(case, replace(honest, **claim), 1e-9)
