"""Exported programs, as the readers of CBC, SCIP and HiGHS see them."""

import re
import subprocess

import numpy as np
import pulp
import pytest
from click.testing import CliRunner

import optsum
from optsum.algorithms.mip.export import export_program
from optsum.algorithms.problem import Problem
from optsum.cli.main import main
from optsum.errors import NotApplicable
from optsum.forms import model
from optsum.objectives import Coverage, SaturatedCoverage


def cbc(path):
    solution = path.with_suffix(".solution")
    command = [pulp.apis.coin_api.pulp_cbc_path, path, "solve", "solution", solution]
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return float(re.match(r"Optimal - objective value (\S+)", solution.read_text())[1])


def scip(path):
    solver = pytest.importorskip("pyscipopt").Model()
    solver.hideOutput()
    solver.readProblem(str(path))
    solver.optimize()
    return solver.getObjVal()


def highs(path):
    solver = pytest.importorskip("scipy.optimize._highspy._core")._Highs()
    solver.setOptionValue("output_flag", False)
    solver.readModel(str(path))
    solver.run()
    return solver.getObjectiveValue()


@pytest.mark.parametrize("reader", [cbc, scip, highs])
@pytest.mark.parametrize(("kind", "sign"), [("lp", 1), ("mps", -1)])
def test_each_reader_finds_the_optimum(reader, kind, sign, tmp_path):
    """Of the shipped example, and of a program with a constant, real variables and side constraints."""
    path = tmp_path / f"program.{kind}"
    arguments = ["export", "instances/weighted-coverage.json", "--out", str(path)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert sign * reader(path) == pytest.approx(305)
    form, rules = SaturatedCoverage(np.random.default_rng(0).normal(0.5, 1, (7, 5)), 0.5), {"exclude": [1]}
    path.write_text(export_program(Problem(form, 3, constraints=rules), kind).text)
    assert sign * reader(path) == pytest.approx(optsum.solve(form, 3, solver="brute-force", **rules).value)


def test_too_large_a_program_is_refused_before_it_is_built(monkeypatch):
    """Building it could take minutes and all the memory."""
    monkeypatch.setattr(model, "MOST_ENTRIES", 8)
    monkeypatch.setattr(Problem, "model", None)
    with pytest.raises(NotApplicable, match="over 8 entries"):
        export_program(Problem(Coverage(np.ones((3, 3))), 1), "lp")
