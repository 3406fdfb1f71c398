"""Baseline (EN) of Yao, Wan and Xiao 2015."""

from optsum.algorithms.problem import Answer, Problem, Run
from optsum.baselines._bilingual import one_sided
from optsum.baselines._ranking import lead_if_late
from optsum.task import Task
from optsum.translation.segmentation import source_document


@lead_if_late
def select(task: Task, problem: Problem, run: Run, *, damping: float = 0.85) -> Answer:
    """Extract, then translate: PageRank on the source sentences, less redundancy. No guarantee."""
    return one_sided(task, problem, run, source_document(task), damping)
