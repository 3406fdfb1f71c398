"""What the exact optimum of each embedding objective gives, and how large a volume greedy finds."""

from itertools import combinations
from statistics import mean

import numpy as np

from analysis.common import data, publish, table
from optsum.algorithms.problem import Problem, Run
from optsum.algorithms.result import Result
from optsum.baselines.volume import farthest_first, sentence_points
from optsum.io.instances import read_instances
from optsum.metrics.rouge import RougeSettings, rouge_array
from optsum.objectives import Additive
from optsum.registry import find_objective, find_solver
from optsum.resources import load_settings
from optsum.task import Task

PAGE = "embeddings.md"
# Each system's objective, and ROUGE-1 to 4 as Kobayashi et al. 2015 report them.
OPINOSIS = {
    "ApxOpt, oracle": ("rouge", "62.22 / 21.60 / 8.71 / 4.56"),
    "EmbDist, ln x": ("embdist:g=ln", "56.00 / 16.70 / 4.93 / 1.89"),
    "EmbDist, x": ("embdist:g=x", "55.70 / 15.73 / 4.59 / 1.84"),
    "EmbDist, e^x": ("embdist:g=exp", "56.29 / 15.96 / 4.43 / 1.39"),
    "DocEmb": ("docemb", "55.80 / 13.59 / 3.23 / 0.90"),
    "SemEmb": ("sememb", "53.96 / 15.42 / 3.97 / 1.10"),
    "TfIdf": ("lin-bilmes", "52.97 / 17.24 / 5.40 / 1.49"),
}
MULTI_NEWS = {
    "`random`": ("concepts", "random"),
    "`lead`": ("concepts", "lead"),
    "`mmr`": ("concepts", "mmr"),
    "bigram coverage, greedy": ("concepts", "greedy"),
    "bigram coverage, exact": ("concepts", "exact"),
    "`volume`, 500 dimensions": ("concepts", "volume"),
    "`volume`, 600 dimensions": ("concepts", "volume:dimensions=600"),
    "`volume:span=affine`": ("concepts", "volume:span=affine"),
    "`volume:vectors=embeddings`": ("concepts", "volume:vectors=embeddings"),
    "`log-det`, exact": ("log-det", "exact"),
    "oracle of ROUGE-1, exact": ("rouge", "exact"),
    "oracle of ROUGE-2, exact": ("rouge:n=2", "exact"),
}


def tasks_of(corpus: str, budget: int, **options: object) -> list[Task]:
    return [Task(instance, load_settings(**options), budget) for instance in read_instances([data(corpus)])]


def run(tasks: list[Task], objective: str, solver: str) -> list[Result]:
    return [task.solve(find_objective(objective), find_solver(solver)) for task in tasks]


def recalls(tasks: list[Task], results: list[Result], highest: int = 4) -> str:
    summaries = [
        [task.document.sentences[i] for i in result.selected] for task, result in zip(tasks, results)
    ]
    how = RougeSettings(measures=tuple(f"rouge-{n + 1}" for n in range(highest)))
    scores = rouge_array(summaries, [task.instance.references for task in tasks], how)
    return " / ".join(f"{100 * score:.2f}" for score in scores[..., 0].mean(axis=0))


def proven(results: list[Result]) -> str:
    return f"{sum(result.status == 'optimal' for result in results)}/{len(results)}"


def opinosis(budget: int, unit: str) -> str:
    tasks, rows = tasks_of("opinosis", budget, unit=unit), []
    # At 100 words DocEmb's enumeration would use up any limit.
    hurried = tasks_of("opinosis", budget, unit=unit, time_limit=1) if unit == "words" else tasks
    for name, (objective, published) in OPINOSIS.items():
        greedy = run(tasks, objective, "greedy")
        exact = run(hurried if objective == "docemb" else tasks, objective, "exact")
        values = [(first.value, best.value) for first, best in zip(greedy, exact)]
        losses = [f"{mean(g / e for g, e in values):.3f}", f"{mean(e - g for g, e in values):.3g}"]
        rows.append([name, published, recalls(tasks, greedy), recalls(tasks, exact), proven(exact), *losses])
    draws = [t for seed in range(10) for t in tasks_of("opinosis", budget, unit=unit, seed=seed)]
    rows.append(["`random`, 10 seeds", "", recalls(draws, run(draws, "rouge", "random")), *[""] * 4])
    header = ["system", "published", "greedy", "`exact`", "proven", "greedy / `exact`", "absolute gap"]
    if unit != "words":
        for row in (header, *rows):
            del row[1]
    return table(header, rows)


def multi_news(tasks: list[Task]) -> str:
    rows = []
    for name, (objective, solver) in MULTI_NEWS.items():
        results = run(tasks, objective, solver)
        words, closed = f"{mean(r.cost for r in results):.1f}", proven(results) if solver == "exact" else ""
        rows.append([name, recalls(tasks, results, 2), words, closed])
    return table(["system", "ROUGE-1 / 2 recall", "words", "proven"], rows)


def volumes(points: np.ndarray, sets: np.ndarray, affine: bool) -> np.ndarray:
    """Each set's simplex volume, times a constant. Unless affine, the origin is a corner."""
    edges = points[sets[:, 1:]] - points[sets[:, :1]] if affine else points[sets]
    return np.sqrt(np.linalg.det(edges @ edges.swapaxes(1, 2)).clip(0))


def against_largest(tasks: list[Task], items: int = 16) -> str:
    clouds = [sentence_points(task, Run())[:items] for task in tasks if len(task.costs) >= items]
    clouds = [np.linalg.qr(points.T, "r").T for points in clouds]  # the same shapes in fewer dimensions
    rows = []
    for span in ("linear", "affine"):
        for size in (2, 3, 4, 6):
            problem, affine = Problem(Additive(np.zeros(items)), size), span == "affine"
            sets = np.array(list(combinations(range(items), size)))
            shares = np.array(
                [
                    volumes(
                        points,
                        np.array([farthest_first(problem, Run(), points, affine=affine).selected]),
                        affine,
                    )[0]
                    / volumes(points, sets, affine).max()
                    for points in clouds
                ]
            )
            best = f"{(shares > 1 - 1e-9).sum()}/{len(shares)}"
            rows.append([span, size, f"{shares.mean():.4f}", f"{shares.min():.3f}", best])
    return table(["span", "sentences", "mean share of the largest volume", "worst", "largest found"], rows)


def main() -> None:
    news = tasks_of("multinews", 100)
    publish("volume", against_largest(news), PAGE)
    publish("multi-news", multi_news(news), PAGE)
    publish("opinosis-sentences", opinosis(2, "sentences"), PAGE)
    publish("opinosis", opinosis(100, "words"), PAGE)


if __name__ == "__main__":
    main()
