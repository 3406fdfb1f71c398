"""The exact method for `Overlap`: Dinkelbach's iteration, extended to two ratios and to junctions.

One ratio H / D exceeds z just where H - z D is positive, and that is a separable function. For two,
let U bound the second ratio and m bound D1 / D2 from below. A set whose sum exceeds z then has

    H1 - (z - U) D1 + m (H2 - U D2) >= (sum - z) D1 > 0.

D1 and D2 are nearly equal, so few other sets pass this test. Each that does is scored and branched away.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from optsum.algorithms.heuristics.greedy import incumbent
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.algorithms.search.lagrangian import lagrangian_search
from optsum.algorithms.search.marginal import marginal_search
from optsum.algorithms.search.overlap.relaxation import Node, Relaxation, branches
from optsum.algorithms.tolerance import NOISE
from optsum.forms.overlap import Overlap
from optsum.forms.ratio import Ratio

FEW_SETS = 3e5  # up to this many, the marginal bound is done before a relaxation is set up


def overlap_search(form: Overlap, problem: Problem, run: Run) -> Answer:
    space = problem.space
    costs, room = np.sort(space.costs[space.allowed]), space.capacity - problem.cost(space.forced)
    depth = int(costs.cumsum().searchsorted(room, side="right"))
    if math.comb(len(costs), min(depth, len(costs) // 2, 30)) <= FEW_SETS:
        return marginal_search(problem, run, None)
    return dinkelbach(form, problem, run)


def dinkelbach(form: Overlap, problem: Problem, run: Run) -> Answer:
    search = _Search(form, problem, run)
    root = Node.root(form, problem, search.best or ())
    if not form.ratios:  # every set scores 0
        return marginal_search(problem, run, search.best)
    tops = [[_Term(ratio, search.top(root, ratio)) for ratio in ratios] for ratios in form.ratios[1:]]
    if form.best:  # their bounds rule out most pairs of references
        tops.insert(0, [_Term(ratio, search.top(root, ratio)) for ratio in form.ratios[0]])
    else:
        tops.insert(0, [_Term(ratio, 1 / form.terms) for ratio in form.ratios[0]])
    choices = sorted(product(*tops), key=lambda terms: -sum(term.top for term in terms))
    bound = max(search.close(root, terms) for terms in choices)
    if search.target > search.value:
        bound = max(bound, search.target)
    return Answer(search.best, float(bound), bool(bound == -math.inf), method="Dinkelbach")


class _Term(NamedTuple):
    ratio: Ratio
    top: float  # no set scores more on it


class _Search:
    def __init__(self, form: Overlap, problem: Problem, run: Run) -> None:
        self.form, self.problem, self.run = form, problem, run
        self.best: Sequence[int] | None = None
        self.value = -1.0  # below every score, so that any feasible set passes
        self.offer(incumbent(problem, run).selected)

    @property
    def target(self) -> float:
        return self.value + self.run.gap * max(self.value, 0)

    def offer(self, selected: Sequence[int] | None) -> bool:
        if selected is None or not self.problem.feasible(selected):
            return False
        value = self.form.value(selected)
        if better := value > self.value + NOISE:
            self.best, self.value = selected, value
        return better

    def _maximize(
        self, node: Node, relaxed: Relaxation, levels: list[float]
    ) -> tuple[Sequence[int] | None, float]:
        """A set that passes the test at these levels, if any; and by how much one can exceed their sum."""
        problem, floor = node.problem.with_form(relaxed.surplus(levels)), NOISE * relaxed.magnitude
        answer = lagrangian_search(problem, self.run._replace(gap=0.0), floor=floor).advance().answer()
        found = -math.inf if answer.selected is None else problem.value(answer.selected)
        most = found if answer.proven else max(found, answer.bound)
        return answer.selected if found > floor else None, most / relaxed.least if most > floor else -math.inf

    def top(self, root: Node, ratio: Ratio) -> float:
        """A bound on one ratio: its maximum, with every junction that an item might make."""
        relaxed = Relaxation(self.form, [ratio])
        relaxed.enter(root)
        level = relaxed.score(self.best or ())
        while self.run.remaining > 0:
            selected, excess = self._maximize(root, relaxed, [level])
            self.offer(selected)
            if selected is None or (score := relaxed.score(selected)) <= level:
                return min(level + max(excess, 0.0), 1 / self.form.terms)
            level = score
        return 1 / self.form.terms

    def close(self, root: Node, terms: Sequence[_Term]) -> float:
        """Search for sets that beat the target on these ratios; returns a bound on those left unseen."""
        stack = [(sum(term.top for term in terms), root)]
        if stack[0][0] <= self.target:
            return -math.inf
        relaxed, rest = (
            Relaxation(self.form, [term.ratio for term in terms]),
            [term.top for term in terms[1:]],
        )
        while stack and self.run.remaining > 0:
            bound, node = stack.pop()
            if bound <= self.target:
                continue
            relaxed.enter(node)
            target = self.target
            selected, excess = self._maximize(node, relaxed, [target - sum(rest), *rest])
            bound = min(bound, target + excess)
            if selected is None or self.offer(selected):
                stack.append((bound, node))
            else:
                stack += [(bound, child) for child in branches(self.form, node, selected)][::-1]
        return max((bound for bound, _ in stack if bound > self.target), default=-math.inf)
