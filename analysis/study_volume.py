"""Semantic volume among other systems, under each kind of features, and against the largest volume."""

from itertools import combinations

import numpy as np

from analysis.common import table
from analysis.systems import RECALL, difference, record, run, slashed, tasks_of
from optsum.algorithms.problem import Problem, Run
from optsum.baselines.volume import farthest_first, sentence_points
from optsum.objectives import Additive
from optsum.task import Task

MULTI_NEWS = {
    **{f"`{solver}`": ("concepts", solver) for solver in ("random", "lead", "mmr")},
    "bigram coverage, greedy": ("concepts", "greedy"),
    "bigram coverage, exact": ("concepts", "exact"),
    **{
        f"`volume{variant}`": ("concepts", f"volume{variant}")
        for variant in ("", ":span=affine", ":vectors=bigrams", ":vectors=embeddings")
    },
    "`log-det`, exact": ("log-det", "exact"),
    "oracle of ROUGE-1, exact": ("rouge", "exact"),
    "oracle of ROUGE-2, exact": ("rouge:n=2", "exact"),
}
# The default features were found on the first two.
CORPORA = {
    "Multi-News": ("multinews", 100),
    "Opinosis": ("opinosis", 100),
    "CNN/DailyMail": ("cnndm", 60),
    "FewSum": ("fewsum", 50),
}


def among_systems(tasks: list[Task]) -> str:
    rows = []
    for name, (objective, solver) in MULTI_NEWS.items():
        runs = run(tasks, objective, solver)
        words, proven = f"{runs.mean('cost').mean():.1f}", runs.proven if solver == "exact" else ""
        rows.append([name, slashed(runs.rouge(RECALL).mean(axis=0)), words, proven])
    return table(["system", "ROUGE-1 / 2 recall", "words", "proven"], rows)


def against_chance() -> str:
    rows = []
    for title, (corpus, budget) in CORPORA.items():
        tasks = tasks_of(corpus, budget)[:200]
        solvers = ("random", "volume", "volume:vectors=bigrams")
        chance, *others = (run(tasks, "concepts", solver).rouge(RECALL) for solver in solvers)
        gains = (difference(column) for scores in others for column in (scores - chance).T)
        rows.append([f"{title}, {budget} words", len(tasks), *gains])
    header = (f"{name}, ROUGE-{n}" for name in ("`volume`", "`vectors=bigrams`") for n in (1, 2))
    return table(["Recall less that of `random`", "Texts", *header], rows)


def volumes(points: np.ndarray, sets: np.ndarray, affine: bool) -> np.ndarray:
    """Each set's simplex volume, times a constant. Unless affine, the origin is a corner."""
    edges = points[sets[:, 1:]] - points[sets[:, :1]] if affine else points[sets]
    return np.sqrt(np.linalg.det(edges @ edges.swapaxes(1, 2)).clip(0))


def share_of_largest(points: np.ndarray, sets: np.ndarray, affine: bool) -> float:
    problem = Problem(Additive(np.zeros(len(points))), sets.shape[1])
    chosen = farthest_first(problem, Run(), points, affine=affine).selected
    return volumes(points, np.array([chosen]), affine)[0] / volumes(points, sets, affine).max()


def against_largest(tasks: list[Task], items: int = 16, most: int = 6) -> str:
    clouds = [sentence_points(task, Run()) for task in tasks]
    clouds = [points[points.any(axis=1)][:items] for points in clouds]
    clouds = [
        points for points in clouds if len(points) == items and np.linalg.matrix_rank(points, 1e-6) > most
    ]
    clouds = [np.linalg.qr(points.T, "r").T for points in clouds]  # the same shapes in fewer dimensions
    rows = []
    for span in ("linear", "affine"):
        for size in (2, 3, 4, most):
            sets = np.array(list(combinations(range(items), size)))
            shares = np.array([share_of_largest(points, sets, span == "affine") for points in clouds])
            best = f"{(shares > 1 - 1e-9).sum()}/{len(shares)}"
            rows.append([span, size, f"{shares.mean():.4f}", f"{shares.min():.3f}", best])
    return table(["span", "sentences", "mean share of the largest volume", "worst", "largest found"], rows)


def main() -> None:
    news = tasks_of("multinews", 100)
    record("volume-chance", against_chance())
    record("volume", against_largest(news))
    record("multi-news", among_systems(news))


if __name__ == "__main__":
    main()
