"""The part for a form with pairs: the matrix that stands for them, and its shift at the root."""

from collections.abc import Sequence

import numpy as np

from optsum.algorithms.bounds.concave.pairs import MOST_ROWS, PairsPart, eigenvalue_error, least_shift
from optsum.algorithms.bounds.concave.part import Region
from optsum.algorithms.bounds.concave.semidefinite import DoublyNonnegative
from optsum.algorithms.problem import Problem, Run
from optsum.forms.base import Mixture
from optsum.forms.diversity import MaxSumDiversity
from optsum.forms.gram import definite
from optsum.forms.pair_rows import PairRows, stored_rows
from optsum.forms.pairwise import Pairwise
from optsum.jit.compiled import run_kernel
from optsum.jit.kernel import Floats

Pairs = Pairwise | MaxSumDiversity
MOST_RAISED = 1000  # items; a step of the semidefinite relaxation takes cubic time
FIRST_STEPS = 25
_MOST_DECOMPOSED = 1200
_ROW_CACHE = 2**26  # entries
_FACTORED_IN_A_SECOND = 6e10  # rows cubed, on a slow core


def _part(form: Pairs, problem: Problem, rows: PairRows, shift: float, largest: float) -> PairsPart:
    n, offset = form.n, 0
    for _, term in problem.form.parts if isinstance(problem.form, Mixture) else ():
        if term is form:
            break
        offset += len(term.start())
    return PairsPart(
        memory=np.array([shift, np.inf]),
        rows=rows,
        diagonal=np.zeros(n) if len(rows.cache) else rows.table.diagonal().copy(),
        largest=largest,
        radius=0.0,
        offset=offset,
        gains=np.empty(n),
        point=np.empty(n),
        products=np.empty(n),
        centre=np.empty(len(rows.axes)),
        drift=np.zeros(1),
    )


def _root_shift(matrix: Floats, centred: bool, largest: float, run: Run) -> float:
    n = len(matrix)
    if n <= MOST_ROWS:
        return np.inf  # the root will find it
    if n <= _MOST_DECOMPOSED:
        return float(run_kernel(least_shift, matrix.copy(), centred, largest))
    # Gershgorin's discs; a constant may be taken from every entry, as centring would remove it.
    typical = matrix.mean() if centred else 0.0
    shift = max(float(abs(row - typical).sum()) for row in matrix) + eigenvalue_error(n, largest)
    means = matrix.mean(axis=0) if centred else np.zeros(n)
    seconds, negated = n**3 / _FACTORED_IN_A_SECOND, None
    for share in (1e-5, 1e-2, 1.0, 10.0):  # distances of points pass the first, even if rounded a little
        if share * largest < shift and seconds < run.remaining / 2:
            negated = means - matrix + (means - typical)[:, None] if negated is None else negated
            if definite(negated, share * largest):
                return share * largest + eigenvalue_error(n, largest)
    return shift


def matrix_part(form: Pairs, problem: Problem, run: Run, matrix: Floats) -> PairsPart:
    """From a symmetric matrix that, off its diagonal, is at least what each pair adds."""
    largest = float(max(matrix.max(initial=0), -matrix.min(initial=0)))
    shift = _root_shift(matrix, problem.count is not None, largest, run)
    return _part(form, problem, stored_rows(matrix), shift, largest)


def distances_part(form: MaxSumDiversity, problem: Problem, run: Run, start: Sequence[int] = ()) -> PairsPart:
    """`start` is a good set, whose distances show whether a majorant of them would be tighter."""
    if form.matrix is not None:
        return matrix_part(form, problem, run, form.matrix)
    # Under an exact count, distances of points are concave but for their rounding errors.
    share = (len(form.axes) + 4) * np.finfo(float).eps if problem.count is not None else 1.0
    part = _part(form, problem, form.rows(_ROW_CACHE), share * form.n * form.largest, form.largest)
    if form.metric != "euclidean" or problem.count is None or not 1 < len(start) <= MOST_ROWS:
        return part
    distances = form.between(list(start), list(start))[np.triu_indices(len(start), 1)]
    radius = float(distances.mean())
    # The majorant's excess on that set, against a part of what its shift saves.
    alike = ((distances - radius) ** 2).sum() < len(start) * radius**2 / 8
    return part._replace(radius=radius) if alike else part


def relaxation_of(form: Pairs, problem: Problem, gains: Floats) -> DoublyNonnegative:
    """`gains` stand for all that single items add."""
    room = float(problem.count) if problem.count is not None else problem.space.capacity
    region = Region(np.arange(form.n), problem.costs.copy(), room, problem.count is not None, True)
    pairs = -form.penalties.toarray() if isinstance(form, Pairwise) else form.between(region.items)
    return DoublyNonnegative(gains, pairs, region)


def penalties_part(form: Pairwise, problem: Problem, run: Run) -> PairsPart:
    relaxation = relaxation_of(form, problem, form.relevance)
    relaxation.advance(FIRST_STEPS, run.deadline - run.remaining / 2)
    return matrix_part(form, problem, run, relaxation.majorant())
