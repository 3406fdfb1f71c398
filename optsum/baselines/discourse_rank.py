"""The ranking step of Isonuma et al. 2019, without their neural model."""

from optsum.algorithms.heuristics.orderings import by_score
from optsum.algorithms.problem import Answer, Problem, Run
from optsum.jit import clock
from optsum.structure.discourse import discourse_rank
from optsum.task import Task


def select(task: Task, problem: Problem, run: Run) -> Answer:
    """DiscourseRank over the tree marginals of tf-idf cosines: the ranking step only, no neural model."""
    with clock.paused():
        similarity = task.document.dense_similarity
    return by_score(problem, discourse_rank(similarity))
