"""Running totals of result rows, by objective and solver, in constant memory."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from optsum.io.row_fields import Row


@dataclass
class Line:
    solved: int = 0
    seconds: float = 0.0
    ratios: int = 0
    ratio_sum: float = 0.0
    worst: float = math.inf
    unproven: int = 0  # ratios that are only lower bounds
    gaps: int = 0
    gap_sum: float = 0.0
    known: int = 0  # rows whose optimum is proven
    optimal: int = 0
    guarantee: float = math.inf  # the weakest
    timed_out: int = 0
    held: Counter = field(default_factory=Counter)

    def add(self, row: Row) -> None:
        self.solved += 1
        self.seconds += row["seconds"]
        if row["timed_out"]:
            self.timed_out += 1
        if (ratio := row["ratio_at_least"]) is not None:
            self.ratios += 1
            self.ratio_sum += ratio
            self.worst = min(self.worst, ratio)
            self.unproven += row["ratio"] is None
        elif row["gap"] is not None:
            self.gaps, self.gap_sum = self.gaps + 1, self.gap_sum + row["gap"]
            self.unproven += row["optimum"] is None
        if row["optimum"] is not None:
            self.known += 1
            short = row["cost"] - row["optimum"] if "target" in row else row["optimum"] - row["value"]
            self.optimal += short <= 1e-9 * abs(row["optimum"])
        if row["guarantee"] is not None:
            self.guarantee = min(self.guarantee, row["guarantee"])
            self.held[row["held"]] += 1


class Tally:
    def __init__(self) -> None:
        self.lines: dict[str, dict[str, Line]] = defaultdict(lambda: defaultdict(Line))
        self.unsolved: Counter[tuple[str, str, str, str]] = Counter()  # status, objective, solver, reason
        self.violations: list[Row] = []
        self.covers = False  # the rows seek the least cost

    def add(self, row: Row) -> None:
        if row["status"] in ("skipped", "failed"):
            self.unsolved[row["status"], row["objective"], row["solver"], row["reason"]] += 1
            return
        self.lines[row["objective"]][row["solver"]].add(row)
        self.covers |= "target" in row
        if row["held"] is False:
            self.violations.append(row)
