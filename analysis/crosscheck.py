"""`search` against plain enumeration and a MIP back end, on random problems of every shape.

python -m analysis.crosscheck [problems of each shape] [first seed]
"""

import sys
from collections import Counter
from functools import partial

from analysis.common import publish, table
from analysis.random_problems import FORMS, all_values, random_problem
from optsum.algorithms.problem import Infeasible
from optsum.algorithms.solve import run_solver
from optsum.errors import SolverError
from optsum.experiments.executors import ordered_map
from optsum.registry import find_solver

# So that counts, facility location and sums each get over eight times `count` problems.
_SHARES = {"facility location": 9, "mixture": 5, "mixture with penalties": 4}


def outcome(problem, solver: str):
    try:
        return run_solver(problem, find_solver(solver).bind(None))
    except Infeasible:
        return None


def check(kind: str, seed: int) -> list[str]:
    """The comparisons made. Every third problem has side constraints."""
    try:
        # Every tenth is too large to enumerate, and deep enough to branch.
        problem = random_problem(
            seed, kind, seed % 3 == 0, most=9 if seed % 10 else 18 if "signed" in kind else 40
        )
    except Infeasible:
        return []
    try:
        found, made = outcome(problem, "search"), ["problems"]
    except SolverError:
        return ["problems", "unproven"]
    size = abs(problem.form.empty_value) + max(abs(problem.form.gain((), j)) for j in range(problem.n))
    if found and found.status != "optimal":
        return [*made, "unproven"]
    if problem.n <= 9:
        optimum = max(all_values(problem).values(), default=None)
        agrees = found is None if optimum is None else found and abs(found.value - optimum) <= 1e-12 * size
        made.append("enumeration" if agrees else "wrong")
    other = outcome(problem, "scip") if seed % 5 == 0 else None
    if found and other:
        lead = (found.value - other.value) / (size or 1)
        made.append(
            "wrong"
            if lead < -1e-11
            else "scip wrong"
            if lead > 1e-8 and other.status == "optimal"
            else "scip"
        )
    elif seed % 5 == 0:
        made.append("scip" if found is other else "wrong")
    if any("wrong" in word for word in made):
        print(kind, seed, made, file=sys.stderr)
    return made


def main(count: int = 2_500, first: int = 0) -> None:
    rows = []
    for kind in FORMS:
        last = first + count * _SHARES.get(kind, 1)
        made = Counter(
            word for words in ordered_map(partial(check, kind), range(first, last)) for word in words
        )
        rows.append(
            [
                kind,
                *(
                    made[key]
                    for key in ("problems", "enumeration", "scip", "wrong", "unproven", "scip wrong")
                ),
            ]
        )
        print(rows[-1], file=sys.stderr)
    header = [
        "form",
        "problems",
        "equal to enumeration",
        "equal to SCIP",
        "search wrong",
        "search unproven",
        "SCIP wrong",
    ]
    publish("crosscheck", table(header, rows), "exact.md")
    raise SystemExit(any(row[4] for row in rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
