"""Baseline (CN) of Yao, Wan and Xiao 2015."""

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._bilingual import one_sided
from optsum.baselines._ranking import lead_if_late
from optsum.task import Task


@lead_if_late
def select(task: Task, problem: Problem, run: Run, *, damping: float = 0.85) -> Answer:
    """Translate, then extract: PageRank on the translated sentences, less redundancy. No guarantee."""
    return one_sided(task, problem, run, task.document, damping)
