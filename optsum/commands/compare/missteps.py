"""The step at which a greedy solver lost the optimum."""

from typing import Any

from optsum.algorithms.solve import run_solver
from optsum.commands.solve_rows import result_row
from optsum.errors import InputError, SolverError
from optsum.io.row_fields import ResultRow
from optsum.methods import Objective
from optsum.registry import find_solver, solver_traits
from optsum.task import Task


def misstep(
    task: Task, objective: Objective, order: list[int], optimal: ResultRow, enough: float
) -> dict[str, Any] | None:
    """The first step after which no optimal set holds all the picks so far, whichever optima tie.

    `order` holds the picks, and a value of `enough` counts as optimal. `selected` and `sentences` are an
    optimal set that holds the picks before `step`, and `reachable` is the best value that was left after it
    (None if unproven). A step past the last pick means stopping too soon.
    Returns None if the time limit left the step undecided.
    """
    problem, solver, reachable = task.problem(objective), find_solver("exact"), None
    for step in range(1, len(order) + 1):
        if order[step - 1] in (optimal["order"] or ()):
            continue
        try:
            best = run_solver(problem.fixing(order[:step]), solver.bind(task), task.settings.time_limit)
        except (InputError, SolverError):
            return None
        if best.value >= enough:
            optimal = result_row(task, objective, solver, best)
        elif best.upper_bound is not None and best.upper_bound < enough:
            reachable = best.value if best.status == "optimal" else None
            break
        else:
            return None
    else:
        step = len(order) + 1
    kept = {"selected": optimal["selected"], "sentences": optimal["sentences"]}
    return {"step": step, "reachable": reachable, **kept}


def add_missteps(task: Task, objective: Objective, rows: list[ResultRow]) -> None:
    """Give each row of one problem a `misstep`: None unless a greedy solver missed a proven optimum."""
    optimal = next((row for row in rows if row["status"] == "optimal"), None)
    for row in rows:
        row["misstep"] = None
        stepwise = row["status"] == "feasible" and solver_traits(row["solver"]).stepwise
        if optimal and stepwise and row["value"] is not None and row["optimum"] is not None:
            enough = row["optimum"] - 1e-9 * abs(row["optimum"])
            if row["value"] < enough:
                row["misstep"] = misstep(task, objective, row["order"] or [], optimal, enough)
