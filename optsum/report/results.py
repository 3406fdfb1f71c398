"""Result rows as one table, with what the rows of a problem say about each other."""

import math
import os
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from optsum.errors import InputError
from optsum.io.records import Record
from optsum.io.row_fields import Row
from optsum.io.saved_rows import saved_records
from optsum.registry import solver_traits
from optsum.signature import Signature
from optsum.spec import split_name

ROUGE = {
    "ROUGE-1 recall": ("rouge-1", "r"),
    "ROUGE-2 recall": ("rouge-2", "r"),
    "ROUGE-1 F": ("rouge-1", "f"),
    "ROUGE-2 F": ("rouge-2", "f"),
}
_NAMES = ("instance", "objective", "solver", "status")
_TEXTS = (*_NAMES, "unit", "reason", "note", "signature", "run")
_NUMBERS = (
    *("budget", "value", "cost", "upper_bound", "optimum", "ratio", "ratio_at_least", "gap"),
    *("guarantee", "seconds", "job"),
)
_FLAGS = ("held", "violated", "timed_out")
_COLUMNS = (*_TEXTS, *_NUMBERS, *ROUGE, *_FLAGS, "selected", "order", "sentences", "misstep")
_MOST_BUDGETS = 12
_STATUSES = ("optimal", "feasible", "skipped", "failed")


def _number(row: Row, name: str) -> float:
    value = row.get(name)
    if value is None:
        return math.nan
    if isinstance(value, int | float) and not math.isinf(value):
        return float(value)
    raise ValueError(f"'{name}' must be a number, not {value!r:.40}")


def _list(row: Row, name: str, kind: type) -> list[Any] | None:
    values = row.get(name)
    if values is not None and not (isinstance(values, list) and set(map(type, values)) <= {kind}):
        raise ValueError(f"'{name}' must be a list of {kind.__name__}, not {values!r:.40}")
    return list(map(sys.intern, values)) if values and kind is str else values  # rows repeat sentences


def _misstep(found: Any) -> tuple[Any, ...] | None:
    if not found:
        return None
    lists = _list(found, "selected", int) or [], _list(found, "sentences", str)
    return int(found.get("step")), _number(found, "reachable"), *lists


def _record(row: Row) -> tuple[Any, ...]:
    for name in _NAMES:
        if row.get(name) is None:
            raise ValueError(f"'{name}' is missing; a report needs the rows of `optsum compare --out FILE`")
    if row["status"] not in _STATUSES:
        raise ValueError(f"the status must be one of {', '.join(_STATUSES)}, not {row['status']!r:.40}")
    for name in ("rouge", "misstep"):
        if not isinstance(row.get(name) or {}, dict):
            raise ValueError(f"'{name}' must be a JSON object, not {row[name]!r:.40}")
    if row.get("target") is not None:  # a cover is judged as a loss is, by minus its cost
        row = row | {
            "order": None,
            "value": -_number(row, "cost"),
            "optimum": None if row.get("optimum") is None else -_number(row, "optimum"),
        }
    scores, held = row.get("rouge") or {}, row.get("held")
    return (
        *["" if (text := row.get(name)) is None else sys.intern(str(text)) for name in _TEXTS],
        *[_number(row, name) for name in _NUMBERS],
        *[_number(scores.get(measure, {}), part) for measure, part in ROUGE.values()],
        held is True,
        held is False,
        row.get("timed_out") is True,
        _list(row, "selected", int),
        _list(row, "order", int),
        _list(row, "sentences", str),
        _misstep(row.get("misstep")),
    )


def _records(entries: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    for number, entry in enumerate(entries, 1):
        is_file = isinstance(entry, str | os.PathLike)
        for record in saved_records(entry) if is_file else [Record(f"row {number}", entry)]:
            try:
                yield _record(record.fields)
            except (ValueError, TypeError, AttributeError, OverflowError) as error:
                raise InputError(f"{record.origin}: {error}") from None


@lru_cache(4096)
def signature_parts(signature: str) -> tuple[str, str, str]:
    """The objective and the solver with all their parameters, and the settings."""
    parsed = Signature(signature)
    return (
        parsed.get("objective"),
        parsed.get("solver"),
        parsed.without("objective", "solver", "budget", "unit"),
    )


def _exponent(solver: str) -> float:
    """The r of plain `greedy`; NaN for any other solver."""
    name, pairs = split_name(solver.replace(" ", "").lower())
    if name != "greedy" or not all(pair.startswith("r=") for pair in pairs):
        return math.nan
    return float(pd.to_numeric(pairs[0].removeprefix("r="), errors="coerce")) if pairs else 1.0


def load(results: Any) -> pd.DataFrame:
    """From result files or rows. Rows with one `problem` share an instance, objective, budget and run."""
    records = list(_records([results] if isinstance(results, str | os.PathLike) else results))
    if not records:
        raise InputError("there are no result rows to report on")
    frame = pd.DataFrame(records, columns=_COLUMNS)

    key = ["instance", "objective", "budget", "unit", "run", "job", "settings"]
    frame["settings"] = [signature_parts(signature)[2] for signature in frame.signature.tolist()]
    frame["repeat"] = frame.groupby([*key, "solver"], dropna=False).cumcount()  # ids need not be unique
    frame["problem"] = frame.groupby([*key, "repeat"], dropna=False, sort=False).ngroup()
    frame["solved"] = frame.status.isin(("optimal", "feasible")) & frame.value.notna()
    frame["optimal"] = frame.value >= frame.optimum - 1e-9 * frame.optimum.abs()
    frame.loc[~frame.solved, ["ratio", "ratio_at_least", "gap"]] = np.nan
    best = frame.groupby("problem").value.transform("max")
    frame["unproven"] = frame.ratio.isna() & frame.ratio_at_least.notna()
    frame["ratio_at_most"] = (
        (frame.value / best).where(best > 0, (best / frame.value).where(best < 0, 1.0)).where(frame.unproven)
    )

    solvers = frame.solver.unique()
    frame["exact"] = frame.solver.isin([name for name in solvers if solver_traits(name).kind == "exact"])
    frame["stepwise"] = frame.solver.isin([name for name in solvers if solver_traits(name).stepwise])
    frame["r"] = frame.solver.map({solver: _exponent(solver) for solver in solvers})
    for column in ("objective", "solver"):  # so that groups come in the order of the run
        frame[column] = pd.Categorical(frame[column], frame[column].unique())
    return frame


def budgets_of(frame: pd.DataFrame) -> str:
    """Such as "25, 50, 100 words"; many budgets are given as a range."""
    parts = []
    for unit, budgets in by(frame.dropna(subset="budget"), "unit").budget:
        values = [f"{budget:g}" for budget in sorted(budgets.unique())]
        listed = ", ".join(values) if len(values) <= _MOST_BUDGETS else f"{values[0]} to {values[-1]}"
        parts.append(listed if unit == "cost" else f"{listed} {unit}".strip())
    return "; ".join(parts)


def budget_note(frame: pd.DataFrame) -> str:
    """A sentence for whatever pools runs at different budgets, or nothing if there is only one."""
    several = len(frame[["budget", "unit"]].drop_duplicates()) > 1
    return f" This pools the budgets {budgets_of(frame)}." if several else ""


def by(frame: pd.DataFrame, *columns: str) -> Any:
    """Groups in the order of the run, with no empty ones."""
    return frame.groupby(list(columns) if columns[1:] else columns[0], observed=True)


def leading_solver(frame: pd.DataFrame) -> str | None:
    """The approximate solver that the finding is about: plain greedy if it ran."""
    rows = frame[frame.solved & ~frame.exact]
    for choice in (rows[rows.r == 1], rows[rows.r.notna()], rows[rows.stepwise], rows):
        if len(choice):
            return str(choice.solver.iloc[0])
    return None
