"""Baseline (CN) of Yao, Wan and Xiao 2015."""

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._bilingual import one_sided
from optsum.task import Task


def select(task: Task, problem: Problem, run: Run, *, damping: float = 0.85) -> Answer:
    """Translate, then extract: PageRank on the translated sentences, less redundancy. No guarantee."""
    return one_sided(task, problem, task.document, damping)
