"""The row that describes one solve; docs/results.md lists its fields."""

from collections.abc import Sequence
from typing import Any

from optsum.algorithms.result import Result, ratio
from optsum.errors import InputError, NotApplicable, SolverError
from optsum.instance import Instance
from optsum.io.row_fields import FIELDS, FORMAT_VERSION, Row
from optsum.methods import Objective, Solver
from optsum.task import Task

_TOLERANCE = 1e-9


def unsolved(error: Exception, instance: Instance) -> Row:
    """The `status` and `reason` of a row whose work raised `error`. Bad input is raised again."""
    if isinstance(error, NotApplicable):
        # Without the place, which the row names, equal reasons can be counted together.
        return {"status": "skipped", "reason": str(error).removeprefix(f"{instance.origin or instance.id}: ")}
    if isinstance(error, InputError):
        raise error
    reason = str(error) if isinstance(error, SolverError) else f"{type(error).__name__}: {error}"
    return {"status": "failed", "reason": reason}


def new_row(task: Task, objective: Objective, solver: Solver, **fields: Any) -> Row:
    named = {"instance": task.instance.id, "objective": objective.typed, "solver": solver.typed}
    fixed = {"budget": task.budget, "unit": task.unit, "signature": task.signature(objective, solver)}
    return dict.fromkeys(FIELDS) | named | fixed | fields | {"format_version": FORMAT_VERSION}


def result_row(task: Task, objective: Objective, solver: Solver, result: Result) -> Row:
    """The row as far as its own solver can tell; `relate` completes it."""
    problem = task.problem(objective)
    shown = ("status", "selected", "cost", "value", "upper_bound", "guarantee", "seconds", "order")
    row = new_row(task, objective, solver, **{name: getattr(result, name) for name in shown})
    row.update(items=problem.n, method=result.method or None, note=result.note or None)
    own = problem.form.describe(result.selected)
    if "selected" in own:  # the form has more items than the row shows
        row["order"] = [item for item in result.order if item in own["selected"]]
    if task.instance.numeric is None and "sentences" not in own:
        row["sentences"] = [task.document.sentences[item] for item in result.selected]
    return row | own


def relate(rows: Sequence[Row], has_ratio: bool) -> None:
    """Fill in what the rows of one problem say about each other. A disproved claim fails its row."""
    solved = [row for row in rows if row["value"] is not None]
    if not solved:
        return
    best = max(solved, key=lambda row: row["value"])
    for row in solved:
        if (
            row["upper_bound"] is not None
            and row["upper_bound"] < best["value"] - 1e-8 * abs(best["value"]) - 1e-300
        ):
            reason = f"claimed that nothing beats {row['upper_bound']:.12g}, but {best['solver']} did"
            row.update(status="failed", reason=reason, upper_bound=None)
    optimum = best["value"] if any(row["status"] == "optimal" for row in solved) else None
    bounds = [row["upper_bound"] for row in solved if row["upper_bound"] is not None]
    least = max(min(bounds), best["value"]) if bounds else None
    for row in solved:
        row.update(optimum=optimum, gap=None if least is None else least - row["value"])
        if has_ratio:
            row.update(ratio=ratio(row["value"], optimum), ratio_at_least=ratio(row["value"], least))
        if row["guarantee"] is not None:
            promised = row["guarantee"] - _TOLERANCE
            if row["value"] < promised * best["value"]:
                row["held"] = False
            elif least is not None and row["value"] >= promised * least:
                row["held"] = True
