"""The table of Jayanth et al. 2015 on their 50 summaries, with parameters chosen by cross-validation."""

import gzip
import json
from collections import Counter, defaultdict
from itertools import product

import numpy as np

import optsum
from analysis.common import ROOT, data, publish, table
from optsum.io.decoding import read_text
from optsum.io.instances import read_instances
from optsum.opinion.classifier import polarity_classifier, subjectivity_classifier

FOLDS = 5
ALPHAS, GAMMAS, LAMBDAS = (0, 0.2, 0.4, 0.6, 0.8, 1), (0.2, 0.5, 1), (0.15, 0.3, 0.6)
SETTING = {"budget": 200, "split": "lines", "aspects": "movie", "jobs": 1}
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


def by_system(rows: list[dict]) -> dict[str, list[dict]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["system"]].append(row)
    return groups


def grid(a: int) -> list[str]:
    caps = [f":lambda={cap}" for cap in LAMBDAS] if a in (2, 3) else [""]
    return [f"opinion:a={a}:alpha={x}:gamma={g}{cap}" for x, g, cap in product(ALPHAS, GAMMAS, caps)]


def cross_validated(reviews: list, a: int) -> tuple[list[str], list[list[str]]]:
    """Each review's objective, the best by ROUGE-1 F on the other folds, and its summary."""
    names = grid(a)
    rows = optsum.evaluate(reviews, [f"{n}/enumerate" for n in names], "rouge-1", bounds=False, **SETTING)
    runs = list(by_system(rows).values())
    scores = np.array([[row["rouge-1"]["f"] for row in own] for own in runs])
    folds = np.arange(len(reviews)) % FOLDS
    best = [int(scores[:, folds != fold].mean(axis=1).argmax()) for fold in folds]
    return [names[k] for k in best], [runs[k][place]["sentences"] for place, k in enumerate(best)]


def ratio_cells(reviews: list, objectives: list[str]) -> list[str]:
    options = {name: value for name, value in SETTING.items() if name != "budget"}
    ratios = defaultdict(list)
    for review, objective in zip(reviews, objectives):
        for row in optsum.compare(review, objective, ["greedy", "enumerate", "exact"], 200, **options):
            ratios[row["solver"]].append(row["ratio"])
    cells = (np.array(ratios[solver], dtype=float) for solver in ("greedy", "enumerate"))
    usual = Counter(objectives).most_common(1)[0][0].split(":", 2)[2]
    return [f"`{usual}`", *(f"{r.mean():.4f}, {r.min():.4f}, {(r > 1 - 1e-9).sum()}" for r in cells)]


def draw_curve(reviews: list, trained: dict) -> None:
    from matplotlib.figure import Figure

    figure, alphas = Figure(figsize=(9, 3.2), layout="constrained"), np.linspace(0, 1, 11).round(1)
    shown = {"rouge-1": "ROUGE-1 F", "sentiment:scale=log-odds": "Sentiment correlation (log odds)"}
    axes = figure.subplots(1, 2)
    for a in range(1, 6):
        systems = [f"opinion:a={a}:alpha={alpha}/enumerate" for alpha in alphas]
        found = optsum.evaluate(
            reviews, systems, list(shown), bounds=False, measure="f", resamples=0, **SETTING, **trained
        )
        for axis, (metric, label) in zip(axes, shown.items()):
            axis.plot(alphas, [e.score for e in found.estimates if e.metric == metric], ".-", label=f"A{a}")
            axis.set(xlabel="alpha (0: opinion only, 1: content only)", ylabel=label)
    axes[0].legend(frameon=False, ncols=2)
    figure.savefig(ROOT / "docs/figures/opinion-alpha.png", dpi=100)


def main() -> None:
    reviews = list(read_instances(data("jayanth2015")))
    trained = classifiers({review.id for review in reviews})
    baselines = optsum.evaluate(reviews, [*PUBLISHED][:5], "rouge-1", measure="f", **SETTING, **trained)
    summaries = {name: [row["sentences"] for row in own] for name, own in by_system(baselines).items()}
    ceilings, ratios = {name: summaries.pop(name) for name in ("apxopt", "oracle")}, []
    for a in range(1, 6):
        objectives, summaries[f"A{a}"] = cross_validated(reviews, a)
        ratios.append([f"A{a}", *ratio_cells(reviews, objectives)])
    found = optsum.evaluate(
        metrics=METRICS,
        summaries=summaries | ceilings,
        references=[review.references for review in reviews],
        source=[review.documents[0] for review in reviews],
        against="random",
        **trained,
    )
    assert not found.scores.remarks, "a review of the study was in the classifier's training"
    cells = defaultdict(list)
    for e in found.estimates:
        scale, digits = (100, 1) if e.metric.startswith("rouge") else (1, 2)
        score, low, high = (f"{scale * value:.{digits}f}" for value in (e.score, e.low, e.high))
        cells[e.system].append(f"{score} [{low}, {high}]" + "\\*" * (e.p is not None and e.p < 0.05))
    header = ["System", "ROUGE-1 F", "ROUGE-2 F", "Correlation", "Of log odds", "Published"]
    scores = table(header, [[name, *own, PUBLISHED.get(name, "")] for name, own in cells.items()])
    publish("opinion-scores", scores, "opinion.md")
    header = ["Objective", "Chosen most often", "`greedy`", "`enumerate`"]
    publish("opinion-ratios", table(header, ratios), "opinion.md")
    draw_curve(reviews, trained)


if __name__ == "__main__":
    main()
