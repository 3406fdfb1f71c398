"""What `select` returns."""

import os
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from optsum.algorithms.result import Result
from optsum.commands.select.goals import Posed
from optsum.commands.select.items import Items
from optsum.errors import InputError
from optsum.io.row_fields import FIELDS, FORMAT_VERSION, Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False, kw_only=True)
class Selection(Result):
    """A `Result` whose `ids` and `rows` follow `selected`. If they have scores, `order` is best first."""

    ids: list[Any]
    goal: str
    objective: str
    meaning: str  # of the value, in words
    budget: float
    unit: str  # of the budget
    size: int  # the rows that there were

    @classmethod
    def of(cls, result: Result, items: Items, goal: str, posed: Posed) -> "Selection":
        solved = {own.name: getattr(result, own.name) for own in fields(result)}
        if (scores := posed.scores) is not None:
            solved["order"] = sorted(result.selected, key=lambda item: -scores[item])
        selection = cls(
            **solved,
            form=posed.form,
            ids=[items.ids[item] for item in result.selected],
            goal=goal,
            objective=posed.objective,
            meaning=posed.meaning + posed.detail,
            budget=items.request.budget,
            unit=items.unit,
            size=items.n,
        )
        vars(selection).update(table=items.table, posed=posed)
        return selection

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"rows": self.rows, "table": None, "posed": None}

    @cached_property
    def rows(self) -> list[Row]:
        """The chosen rows, with all their columns."""
        return vars(self)["table"].rows(self.selected)

    def to_pandas(self) -> Any:
        """The chosen rows as a data frame, indexed by id."""
        import pandas

        return pandas.DataFrame(self.rows, index=self.ids)

    def to_row(self) -> Row:
        """The ids and the certificate, under the names of a result row."""
        own = ("ids", "goal", "meaning", "loss", "loss_bound")
        row = {name: getattr(self, name, None) for name in (*FIELDS, *own)}
        proven = {"optimum": self.value, "ratio": self.ratio_at_least} if self.status == "optimal" else {}
        return (
            row | proven | {"items": self.size, "note": self.note or None, "format_version": FORMAT_VERSION}
        )

    def plot(self, out: str | os.PathLike | None = None, overwrite: bool = False) -> "Figure":
        """The chosen among all rows, in two dimensions. `out` is a .png, .svg or .pdf file to write."""
        from optsum.commands.select.picture import draw, save

        if (posed := vars(self)["posed"]) is None:
            raise InputError("only a selection made in memory and in this process can be drawn")
        title = f"{self.goal.capitalize()}: {len(self.selected):,} of {self.size:,} rows"
        figure = draw(posed, self.selected, self.ids, title)
        if out:
            save(figure, out, overwrite)
        return figure

    @property
    def _shown(self) -> tuple[str, ...]:
        return ("goal", "objective", "ids", *super()._shown)
