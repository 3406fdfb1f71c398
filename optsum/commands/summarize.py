"""One summary of one text."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from optsum.algorithms.result import Result
from optsum.commands.solve_rows import relate, result_row
from optsum.instance import Instance
from optsum.io.row_fields import Row
from optsum.registry import ObjectiveLike, find_objective, find_solver
from optsum.resources import load_settings
from optsum.task import Task

DEFAULT_OBJECTIVE = "concepts"


@dataclass
class Summary(Result):
    """A result with its sentences, in the order of the text, and its row."""

    sentences: list[str] = field(default_factory=list)
    row: Row = field(default_factory=dict, repr=False)

    @property
    def text(self) -> str:
        """One sentence a line."""
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return (
            "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences) + super()._repr_html_()
        )

    def __str__(self) -> str:
        return self.text


def summarize_task(task: Task, objective: "ObjectiveLike | None", solver: Any) -> Summary:
    numeric, chosen = task.instance.numeric, find_solver(solver)
    objective = find_objective(objective or (numeric["objective"] if numeric else DEFAULT_OBJECTIVE))
    result = task.solve(objective, chosen)
    row = result_row(task, objective, chosen, result)
    relate([row], result.has_ratio)
    return Summary(**vars(result), sentences=row["sentences"] or [], row=row)


def summarize(
    text: str | Sequence[str] | Instance,
    budget: float | None = None,
    objective: str | None = None,
    solver: Any = "exact",
    *,
    references: Sequence[str] = (),
    **options: Any,
) -> Summary:
    """Summarize a text, or a list of sentences, in `budget` words (default 100) or another `unit`.

    `options` are those of the command line, with underscores: unit, time_limit, stem, language...
    """
    if not isinstance(text, Instance):
        given = (references,) if isinstance(references, str) else tuple(references)
        items: dict[str, Any] = (
            {"documents": (text,)} if isinstance(text, str) else {"sentences": tuple(text)}
        )
        text = Instance("text", references=given, **items)
    return summarize_task(Task(text, load_settings(**options), budget), objective, solver)
