"""The integer program as an LP or MPS file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from optsum.algorithms.mip.backends import as_pulp
from optsum.algorithms.mip.scaling import as_arrays
from optsum.algorithms.problem import Problem
from optsum.forms.model import Model


def program_text(problem: Problem, model: Model, kind: str) -> str:
    """`kind` is "lp" or "mps". Item j is the variable x<j>; no text of the instance enters the file."""
    if model.constant:
        one = model.variables([model.constant])
        model.rows(-1.0, (0, one, -1.0))
    program = model.program()
    names = [f"x{j}" if j < problem.n else f"y{j - problem.n}" for j in np.arange(len(program.profits))]
    written = as_pulp(as_arrays(program, program.profits), names)[0]
    with TemporaryDirectory() as folder:
        path = Path(folder, "program")
        written.writeLP(path) if kind == "lp" else written.writeMPS(path, with_objsense=True)
        return path.read_text(encoding="ascii")
