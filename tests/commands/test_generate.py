import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import optsum
from optsum.cli.main import main
from optsum.commands.generate.families import file_text, generate_plan
from optsum.text.document import Document


def generate_records(*arguments, **keywords):
    return generate_plan(*arguments, **keywords).collect(jobs=1)


COMMITTED = Path(__file__).parents[2] / "instances" / "worst-cases"


def solved(instances, solver):
    return optsum.compare(instances, solvers=[solver, "exact"], jobs=1)[0]


def test_committed_files():
    """The examples are exactly what the generator writes."""
    families = [
        "tight:size=53",
        "exponent",
        "exponent:r=2:size=110",
        "no-singleton",
        "greedy-max",
        "cardinality",
    ]
    written = {f"{r['id']}.json": file_text(r) for family in families for r in generate_records(family)}
    assert {path.name: path.read_text() for path in COMMITTED.iterdir()} == written


@pytest.mark.parametrize(
    ("family", "solver", "ratio"),
    [
        ("tight:size=6", "greedy", 0.46476),
        ("tight:size=9:early=2", "greedy", 0.44624),
        ("tight:size=53:early=10", "greedy", 0.43147),
        ("tight:size=53:early=10", "greedy-max", 0.66414),
        ("tight", "greedy", 0.42989),
        ("exponent", "greedy:r=0.3", 0.04001),
        ("exponent:r=0:size=51", "greedy:r=0", 1.005 / 50),
        ("exponent:r=2:size=110", "greedy:r=2", 100 / 990),
        ("no-singleton", "greedy", 1),
        ("greedy-max", "greedy-max", 102 / 200),
        ("greedy-max:size=2001", "greedy-max", 1002.5 / 2001),
        ("cardinality:size=4", "greedy", 0.75),
        ("cardinality:size=20", "greedy", 1 - 0.9**10),
    ],
)
def test_worst_cases(family, solver, ratio):
    """Each family gives the ratio that its construction predicts, and breaks no guarantee."""
    row = solved(optsum.generate(family), solver)
    assert row["ratio"] == pytest.approx(ratio, abs=1e-5) and row["held"]


@pytest.mark.parametrize("family", ["coverage", "facility-location:costs=equal", "feature-based", "text"])
def test_random_families(family):
    """The seed alone decides an instance, which has the asked size and a budget that binds."""
    first, second = generate_records(family, 20, count=2, seed=3)
    assert [second] == list(generate_records(family, 20, seed=4)) and first | {"id": ""} != second | {
        "id": ""
    }
    row = solved(optsum.generate(family, 20), "greedy")
    assert row["items"] == 20 and 1 < len(row["selected"]) < 20


def test_raw_text():
    """Unsplit text splits into the same sentences."""
    (raw,), (listed,) = optsum.generate("text:raw=true", 200), optsum.generate("text", 200)
    assert Document(raw).sentences == list(listed.sentences)


def test_adversary():
    """The search drives greedy far below its usual ratio, and the exact solver confirms the figure."""
    (record,) = generate_records("adversarial:steps=1000", 4)
    row = solved(optsum.generate("adversarial:steps=1000", 4), "greedy")
    assert row["ratio"] == pytest.approx(record["found"]["ratio"]) and 0.427 < row["ratio"] < 0.6


def test_adversary_on_a_file(tmp_path):
    """A user's solver file is attacked from a given start, and the result is a file that reads back."""
    solver = tmp_path / "first.py"
    solver.write_text("def solve(problem, time_limit):\n    return [0]\n")
    start = ["--start", str(COMMITTED / "greedy-max-200.json")]
    arguments = ["generate", "adversarial:steps=150", "--solver", str(solver), "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(main, arguments + start).exit_code == 0
    (path,) = (tmp_path / "out").iterdir()
    ratio = json.loads(path.read_text())["found"]["ratio"]
    assert solved(path, str(solver))["ratio"] == pytest.approx(ratio) and ratio < 0.2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tigt", "did you mean 'tight'"),
        ("tight --size 2", "at least 5"),
        ("tight --count 3", "leave out --count"),
        ("tight --budget 3", "leave out --budget"),
        ("text --size 1000000000", "too large"),
        ("text --solver greedy", "only the adversarial"),
        ("exponent:r=1", "differ from 1"),
        ("adversarial --size 40", "2 to 12 items"),
    ],
)
def test_refusals(arguments, message):
    """A request that cannot be met is refused with its cause."""
    result = CliRunner().invoke(main, ["generate", *arguments.split()])
    assert result.exit_code == 2 and message in result.stderr
