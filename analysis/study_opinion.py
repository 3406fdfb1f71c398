"""The table of Jayanth et al. 2015 on their 50 summaries, under the settings of their code."""

import gzip
import json
from collections import Counter, defaultdict
from itertools import product

import numpy as np

import optsum
from analysis.common import ROOT, data, table
from analysis.systems import F, record, run, tasks_of
from optsum.io.decoding import read_text
from optsum.metrics.rouge import RougeSettings, rouge_array
from optsum.opinion.classifier import polarity_classifier, subjectivity_classifier
from optsum.task import Task
from optsum.text.settings import TextSettings

FOLDS, BUDGET, GAMMA = 5, 200, 0.1
ALPHAS, EXPONENTS = np.linspace(0, 1, 11).round(1), (0, 0.25, 0.5, 0.75, 1)  # the authors' own sweep
BASELINES = ("lead", "top-subj", "ler-sm", "textrank", "mincut")
METRICS = ("rouge-1", "rouge-2", "sentiment", "sentiment:scale=log-odds")
PUBLISHED = {
    "lead": "43.00, 16.59, 0.861",
    "top-subj": "41.81, 14.36, 0.830",
    "ler-sm": "42.61, 14.53, 0.965",
    "textrank": "41.99, 14.64, 0.890",
    "mincut": "39.37, 11.05, 0.840",
    "A1": "43.22, 15.70, 0.953",
    "A2": "43.59, 15.98, 0.975",
    "A3": "43.25, 15.44, 0.932",
    "A4": "43.60, 15.76, 0.986",
    "A5": "42.98, 15.55, 0.954",
}


def classifiers(held_out: set[str]) -> dict:
    with gzip.open(data("movie_reviews") / "reviews.jsonl.gz") as lines:
        reviews = [review for review in map(json.loads, lines) if review["id"] not in held_out]
    files = {"obj": "plot.tok.gt9.5000", "subj": "quote.tok.gt9.5000"}
    texts = {label: read_text(data("subjectivity") / name) for label, name in files.items()}
    return {
        "labelled_reviews": polarity_classifier([("\n".join(r["sentences"]), r["label"]) for r in reviews]),
        "labelled_sentences": subjectivity_classifier(
            [(line, label) for label, text in texts.items() for line in text.splitlines()]
        ),
    }


def summaries_of(tasks: list[Task], objective: str, solver: str) -> list[str]:
    results = run(tasks, objective, solver).results
    return [
        "\n".join(task.document.sentences[item] for item in result.selected)
        for task, (result,) in zip(tasks, results)
    ]


def unstemmed_f(tasks: list[Task], summaries: list[str]) -> np.ndarray:
    settings = RougeSettings(("rouge-1",), text=TextSettings(stem=False))
    return 100 * rouge_array(summaries, [task.instance.references for task in tasks], settings)[:, 0, F]


def system(a: int, alpha: float, r: float) -> tuple[str, str]:
    return f"opinion:a={a}:alpha={alpha}:gamma={GAMMA}", f"greedy:r={r}"


def sweep(task: Task, a: int) -> list[str]:
    """The summary under each alpha and r."""
    return [summaries_of([task], *system(a, alpha, r))[0] for alpha, r in product(ALPHAS, EXPONENTS)]


def cross_validated(scores: np.ndarray) -> list[int]:
    """From reviews x settings, each review's setting: the best on the other folds."""
    folds = np.arange(len(scores)) % FOLDS
    return [int(scores[folds != fold].mean(axis=0).argmax()) for fold in folds]


def ratio_cells(tasks: list[Task], a: int, settings: list[tuple[float, float]]) -> list[str]:
    ratios = []
    for task, (alpha, r) in zip(tasks, settings):
        objective, greedy = system(a, alpha, r)
        *found, best = (run([task], objective, name).results[0][0] for name in (greedy, "enumerate", "exact"))
        assert best.status == "optimal"
        ratios.append([result.value / best.value for result in found])
    cells = (f"{own.mean():.4f}, {own.min():.4f}, {(own > 1 - 1e-9).sum()}" for own in np.transpose(ratios))
    alpha, r = Counter(settings).most_common(1)[0][0]
    return [f"{alpha:g}, {r:g}", *cells]


def draw_curves(means: dict[str, np.ndarray], chance: float) -> None:
    """`means` holds alphas x exponents for each objective."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    axes = figure.subplots(1, 3, sharey=True)
    for axis, r in zip(axes, (0, 0.5, 1)):
        for name, scores in means.items():
            axis.plot(ALPHAS, scores[:, EXPONENTS.index(r)], ".-", label=name)
        axis.axhline(chance, color="grey", ls="--", label="random")
        axis.set_title(f"r = {r}")
    axes[0].set_ylabel("ROUGE-1 F")
    figure.supxlabel("alpha (0: opinion only, 1: content only)", size="medium")
    figure.legend(*axes[0].get_legend_handles_labels(), frameon=False, loc="outside right center")
    figure.savefig(ROOT / "analysis/opinion-alpha.png", dpi=100)


def score_table(estimates: list) -> str:
    cells = defaultdict(list)
    for estimate in estimates:
        scale, digits = (100, 1) if estimate.metric.startswith("rouge") else (1, 2)
        score, low, high = (f"{scale * x:.{digits}f}" for x in (estimate.score, estimate.low, estimate.high))
        mark = "\\*" if estimate.p is not None and estimate.p < 0.05 else ""
        cells[estimate.system].append(f"{score} [{low}, {high}]{mark}")
    header = ["System", "ROUGE-1 F", "ROUGE-2 F", "Correlation", "Of log odds", "Published"]
    names = sorted(cells, key=lambda name: name != "random")
    return table(header, [[name, *cells[name], PUBLISHED.get(name, "")] for name in names])


def main() -> None:
    trained = classifiers({task.instance.id for task in tasks_of("jayanth2015", BUDGET)})
    tasks = tasks_of("jayanth2015", BUDGET, split="lines", aspects="movie", **trained)
    summaries = {name: summaries_of(tasks, "concepts", name) for name in BASELINES}
    grid, means, ratios = list(product(ALPHAS, EXPONENTS)), {}, []
    for a in range(1, 6):
        swept = [sweep(task, a) for task in tasks]
        scores = np.array([unstemmed_f([task] * len(grid), own) for task, own in zip(tasks, swept)])
        chosen = cross_validated(scores)
        summaries[f"A{a}"] = [own[setting] for own, setting in zip(swept, chosen)]
        means[f"A{a}"] = scores.mean(axis=0).reshape(len(ALPHAS), -1)
        ratios.append([f"A{a}", *ratio_cells(tasks, a, [grid[setting] for setting in chosen])])
    header = ["Objective", "`alpha`, r chosen most often", "`greedy` at that r", "`enumerate`"]
    record("opinion-ratios", table(header, ratios))
    summaries |= {f"A{a} by default": summaries_of(tasks, f"opinion:a={a}", "exact") for a in range(1, 6)}

    records = [
        {
            "id": task.instance.id,
            "sentences": task.document.sentences,
            "references": [*task.instance.references],
        }
        | {name: own[place] for name, own in summaries.items()}
        for place, task in enumerate(tasks)
    ]
    found = optsum.evaluate(
        records,
        ["random", "oracle"],
        METRICS,
        summary_field=list(summaries),
        budget=BUDGET,
        bounds=False,
        stem=False,
        measure="f",
        against="random",
        jobs=1,
        **trained,
    )
    assert not found.scores.remarks, "a review of the study was in the classifier's training"
    record("opinion-scores", score_table(found.estimates))
    chance = next(e.score for e in found.estimates if (e.system, e.metric) == ("random", "rouge-1"))
    draw_curves(means, 100 * chance)


if __name__ == "__main__":
    main()
