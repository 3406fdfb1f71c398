"""The integer program as an LP or MPS file."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from optsum.algorithms.mip.backends import as_pulp
from optsum.algorithms.mip.scaling import as_arrays
from optsum.algorithms.problem import Problem
from optsum.forms.model import check_size

_MPS_NOTE = "* MPS has no portable way to maximize: this minimizes minus the objective.\n"


class Exported(NamedTuple):
    text: str
    exact: bool  # if not, the file holds the first round of cuts and its optimum is an upper bound


def export_program(problem: Problem, kind: str) -> Exported:
    """`kind` is "lp" or "mps". Item j is the variable x<j>; no text of the instance enters the file."""
    check_size(problem.form.size)
    model = problem.model()
    if model.constant:  # readers differ on a constant in the objective
        one = model.variables([model.constant])
        model.rows(-1.0, (0, one, -1.0))
    program = model.program()
    names = [f"x{j}" if j < problem.n else f"y{j - problem.n}" for j in range(len(program.profits))]
    written = as_pulp(as_arrays(program), names, minimize=kind == "mps")[0]
    with TemporaryDirectory() as folder:
        path = Path(folder, "program")
        if kind == "mps":
            written.writeMPS(path)
        else:
            written.writeLP(path)
        text = path.read_text(encoding="ascii")
    return Exported(_MPS_NOTE + text if kind == "mps" else text, exact=not model.refiners)
