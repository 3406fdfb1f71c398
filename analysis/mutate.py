"""Breaks each rule that discards anything, one at a time, and checks that the tests notice.

python -m analysis.mutate [NAME...]     # the lists in analysis/mutations/; by default all

Each `[[mutation]]` replaces the text `old` in `file` by `new`, in a copy of the project, and runs `tests`.
Each change makes Numba compile anew; with NUMBA_DISABLE_JIT=1, tests on small inputs are far quicker.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

from analysis.common import ROOT

LISTS = ROOT / "analysis" / "mutations"
_SECONDS = 300  # a broken rule may also make a search endless


def mutations(names=()):
    paths = [LISTS / f"{name}.toml" for name in names] or sorted(LISTS.glob("*.toml"))
    return [entry for path in paths for entry in tomllib.loads(path.read_text("utf-8"))["mutation"]]


@contextmanager
def _applied(mutation, project):
    path = project / mutation["file"]
    source = path.read_text("utf-8")
    if source.count(mutation["old"]) != 1:
        raise SystemExit(f"{mutation['rule']}: its text is not in {mutation['file']} exactly once")
    path.write_text(source.replace(mutation["old"], mutation["new"]), "utf-8")
    try:
        yield
    finally:
        path.write_text(source, "utf-8")


def _tests(mutation):
    return (mutation["tests"],) if isinstance(mutation["tests"], str) else tuple(mutation["tests"])


def _outcome(tests, project):
    command = [sys.executable, "-B", "-m", "pytest", "-qx", *tests]
    environment = os.environ | {"PYTHONPATH": str(project)}
    try:
        run = subprocess.run(command, cwd=project, env=environment, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return "caught (endless)"
    if run.returncode < 0:
        return "caught (crash)"
    return {0: "MISSED", 1: "caught"}.get(run.returncode, "NOT RUN")


def main():
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "project"
        shutil.copytree(ROOT, project, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        chosen = mutations(sys.argv[1:])
        for tests in dict.fromkeys(map(_tests, chosen)):
            if _outcome(tests, project) != "MISSED":
                raise SystemExit(f"These tests fail with no rule broken: {' '.join(tests)}")
        for mutation in chosen:
            with _applied(mutation, project):
                outcomes.append(_outcome(_tests(mutation), project))
            print(f"{outcomes[-1]:17}{mutation['rule']}", flush=True)
    caught = sum(outcome.startswith("caught") for outcome in outcomes)
    print(f"The tests caught {caught} of {len(outcomes)} broken rules.")
    raise SystemExit(caught < len(outcomes))


if __name__ == "__main__":
    main()
