"""One solve of a program by each back end, at zero gap on one thread. This runs in the child process.

A program arrives as plain arrays, so that the child need not import the compiler.
"""

import datetime
import math
import time
from typing import Any, NamedTuple

import numpy as np

from optsum.errors import SolverError

_MODULES = {"cbc": "ortools.linear_solver.pywraplp", "cp-sat": "ortools.sat.python.cp_model", "pulp": "pulp"}


class Arrays(NamedTuple):
    """Maximize profits @ z subject to the CSR rows <= limits and 0 <= z <= upper."""

    profits: np.ndarray
    upper: np.ndarray
    integer: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    amounts: np.ndarray
    limits: np.ndarray

    def rows(self) -> Any:
        columns, amounts = self.columns.tolist(), self.amounts.tolist()
        for first, last, limit in zip(self.starts.tolist(), self.starts[1:].tolist(), self.limits.tolist()):
            yield columns[first:last], amounts[first:last], limit


class Outcome(NamedTuple):
    values: Any  # None without a solution
    bound: float | None  # None if the solution is optimal, but its value must be worked out
    finished: bool
    seconds: float = 0.0  # inside the back end


def _no_solution(infeasible: bool, seconds: float) -> Outcome:
    return Outcome(None, -math.inf if infeasible else math.inf, infeasible, seconds)


def load(backend: str) -> None:
    """Import a back end, before its clock starts."""
    __import__(_MODULES.get(backend, "ortools.math_opt.python.mathopt"))


def solve(backend: str, program: Arrays, seconds: float, wary: bool, folder: str | None) -> Outcome:
    """If `wary`, steps that have erred are off. `folder` is for the files of a back end that needs some."""
    deadline = time.perf_counter() + min(seconds, 1e6)
    try:
        if backend == "cbc":
            return _cbc(program, deadline)
        if backend == "cp-sat":
            return _cp_sat(program, deadline)
        if backend == "pulp":
            return _pulp(program, deadline, folder)
        return _mathopt(backend, program, deadline, wary)
    except Exception as error:
        # OR-Tools can fail again while it reports a failure; the first one is the cause.
        raise SolverError(f"{backend} failed on the integer program: {error.__context__ or error}") from None


def _left(deadline: float) -> float:
    return max(deadline - time.perf_counter(), 0.01)


def _cbc(program: Arrays, deadline: float) -> Outcome:
    from ortools.linear_solver import linear_solver_pb2, pywraplp

    proto = linear_solver_pb2.MPModelProto(maximize=True)
    for profit, upper, integer in zip(
        program.profits.tolist(), program.upper.tolist(), program.integer.tolist()
    ):
        proto.variable.add(lower_bound=0, upper_bound=upper, objective_coefficient=profit, is_integer=integer)
    for columns, amounts, limit in program.rows():
        proto.constraint.add(var_index=columns, coefficient=amounts, upper_bound=limit)
    solver, parameters = pywraplp.Solver.CreateSolver("CBC"), pywraplp.MPSolverParameters()
    solver.LoadModelFromProto(proto)
    solver.SetTimeLimit(int(1000 * _left(deadline)))
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0.0)
    start = time.perf_counter()
    status = solver.Solve(parameters)
    seconds = time.perf_counter() - start
    in_time = time.perf_counter() < deadline  # cut short, CBC may call anything infeasible
    if status not in (solver.OPTIMAL, solver.FEASIBLE):
        return _no_solution(status == solver.INFEASIBLE and in_time, seconds)
    values = np.array([variable.solution_value() for variable in solver.variables()])
    finished = status == solver.OPTIMAL
    bound = solver.Objective().Value() if finished else solver.Objective().BestBound()
    return Outcome(values, bound, finished, seconds)


def _mathopt(backend: str, program: Arrays, deadline: float, wary: bool) -> Outcome:
    from ortools.math_opt import model_pb2
    from ortools.math_opt.python import mathopt

    proto, width, height = model_pb2.ModelProto(), len(program.profits), len(program.limits)
    proto.variables.ids.extend(range(width))
    proto.variables.lower_bounds.extend([0.0] * width)
    proto.variables.upper_bounds.extend(program.upper.tolist())
    proto.variables.integers.extend(program.integer.tolist())
    proto.objective.maximize = True
    proto.objective.linear_coefficients.ids.extend(range(width))
    proto.objective.linear_coefficients.values.extend(program.profits.tolist())
    proto.linear_constraints.ids.extend(range(height))
    proto.linear_constraints.lower_bounds.extend([-math.inf] * height)
    proto.linear_constraints.upper_bounds.extend(program.limits.tolist())
    matrix = proto.linear_constraint_matrix
    matrix.row_ids.extend(np.repeat(np.arange(height), np.diff(program.starts)).tolist())
    matrix.column_ids.extend(program.columns.tolist())
    matrix.coefficients.extend(program.amounts.tolist())
    model = mathopt.Model.from_model_proto(proto)
    parameters = mathopt.SolveParameters(
        time_limit=datetime.timedelta(seconds=_left(deadline)),
        relative_gap_tolerance=0,
        absolute_gap_tolerance=0,
    )
    if backend == "highs":
        parameters.highs.int_options["threads"] = 1
    elif wary:  # together these have cut off the optimum of a program with ten items
        parameters.gscip.bool_params.update({"conflict/enable": False, "misc/allowstrongdualreds": False})
    kind = mathopt.SolverType.HIGHS if backend == "highs" else mathopt.SolverType.GSCIP
    result = mathopt.solve(model, kind, params=parameters)
    reason, seconds = result.termination.reason.name, result.solve_time().total_seconds()
    if reason in ("INFEASIBLE", "INFEASIBLE_OR_UNBOUNDED"):
        return _no_solution(infeasible=True, seconds=seconds)
    if reason not in ("OPTIMAL", "FEASIBLE", "NO_SOLUTION_FOUND"):
        raise RuntimeError(f"it ended with {reason}: {result.termination.detail}")
    values = None
    if result.has_primal_feasible_solution():
        values = np.array(result.variable_values(list(model.variables())))
    return Outcome(values, result.termination.objective_bounds.dual_bound, reason == "OPTIMAL", seconds)


def _cp_sat(program: Arrays, deadline: float) -> Outcome:
    from ortools.sat.python import cp_model

    model, solver, weighted_sum = cp_model.CpModel(), cp_model.CpSolver(), cp_model.LinearExpr.weighted_sum
    variables = [model.new_int_var(0, upper, "") for upper in program.upper.tolist()]
    for columns, amounts, limit in program.rows():
        model.add(weighted_sum([variables[column] for column in columns], amounts) <= limit)
    model.maximize(weighted_sum(variables, program.profits.tolist()))
    solver.parameters.max_time_in_seconds = _left(deadline)
    solver.parameters.num_workers = 1  # more would make the answer vary
    solver.parameters.linearization_level = 2
    solver.parameters.absolute_gap_limit = 0
    if max(np.abs(part).max(initial=0) for part in (program.profits, program.upper, program.amounts)) > 2**24:
        solver.parameters.cp_model_presolve = False  # on large numbers it has cut off the optimum
    if program.upper.max() > 2**10:
        # Left alone, it would raise a wide variable by one for each new solution.
        model.add_decision_strategy(variables, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)
        solver.parameters.search_branching = cp_model.FIXED_SEARCH
    status = solver.solve(model)
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"it refused the model: {model.validate()}")
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return _no_solution(status == cp_model.INFEASIBLE, solver.wall_time)
    values = np.array([solver.value(variable) for variable in variables])
    return Outcome(values, solver.best_objective_bound, status == cp_model.OPTIMAL, solver.wall_time)


def as_pulp(program: Arrays, names: list[str], minimize: bool = False) -> tuple[Any, list[Any]]:
    """The model and its variables. To `minimize`, the profits change sign."""
    import pulp

    model = pulp.LpProblem("optsum", pulp.LpMinimize if minimize else pulp.LpMaximize)
    profits = 0.0 - program.profits if minimize else program.profits
    variables = [
        model.add_variable(name, 0, upper, "Integer" if integer else "Continuous")
        for name, upper, integer in zip(names, program.upper.tolist(), program.integer)
    ]
    model += pulp.LpAffineExpression(zip(variables, profits.tolist()))
    for columns, amounts, limit in program.rows():
        terms = list(zip((variables[column] for column in columns), amounts))
        model += pulp.LpAffineExpression(terms or [(variables[0], 0)]) <= limit
    return model, variables


def _pulp(program: Arrays, deadline: float, folder: str | None) -> Outcome:
    import pulp

    model, variables = as_pulp(program, [f"z{index}" for index in range(len(program.profits))])
    path = pulp.apis.coin_api.pulp_cbc_path
    command = pulp.COIN_CMD(path=path, msg=False, timeLimit=_left(deadline), gapRel=0, gapAbs=0)
    command.tmpDir = folder
    start = time.perf_counter()
    model.solve(command)
    seconds = time.perf_counter() - start
    # `status` says "Optimal" after a time-out too; only `sol_status` tells the truth.
    if model.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        in_time = time.perf_counter() < deadline
        return _no_solution(model.status == pulp.LpStatusInfeasible and in_time, seconds)
    values = np.array([variable.value() or 0.0 for variable in variables])
    finished = model.sol_status == pulp.LpSolutionOptimal
    # PuLP reads no bound, and values to eight digits only; the caller works it out from the set.
    return Outcome(values, None if finished else math.inf, finished, seconds)
