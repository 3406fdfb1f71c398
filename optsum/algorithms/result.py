"""What a solve returns."""

import html
from dataclasses import dataclass, field

_SHOWN = ("selected", "value", "cost", "status", "upper_bound", "guarantee", "seconds")


@dataclass(repr=False)
class Result:
    """A checked answer. `status` is "optimal" only if a solver proved it, else "feasible"."""

    selected: list[int]  # ascending
    value: float
    cost: float
    status: str
    upper_bound: float | None
    guarantee: float | None
    seconds: float
    order: list[int] = field(default_factory=list)  # as a greedy solver chose them
    method: str = ""
    note: str = ""
    has_ratio: bool = True
    timed_out: bool = False  # a time limit cut the solver short, as `note` then says

    @property
    def gap(self) -> float | None:
        """How much better a set could be at most."""
        return None if self.upper_bound is None else self.upper_bound - self.value

    @property
    def ratio_at_least(self) -> float | None:
        """The share of the optimum that this set is proven to reach."""
        return ratio(self.value, self.upper_bound) if self.has_ratio else None

    def __repr__(self) -> str:
        names = (*_SHOWN, "note") if self.note else _SHOWN
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def _repr_html_(self) -> str:
        rows = []
        for name in (*_SHOWN, "ratio_at_least", "note"):
            value = getattr(self, name)
            if value not in (None, ""):
                text = f"{value:.6g}" if isinstance(value, float) else str(value)
                rows.append(f"<tr><th>{name}</th><td>{html.escape(text)}</td></tr>")
        return f"<table>{''.join(rows)}</table>"


def ratio(value: float, best: float | None) -> float | None:
    """value / best, which is 1 if both are 0 and means nothing if either is negative."""
    if best is None or best < 0 or value < 0:
        return None
    return min(value / best, 1.0) if best else 1.0
