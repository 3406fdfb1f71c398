"""How near PBES and PBCS come to their optima, and what compression does to ROUGE."""

from statistics import mean, median

import numpy as np

from analysis.common import data, publish, table
from analysis.parallel_documents import CORPORA, corpus, documents, settings
from optsum.commands.summarize import summarize_task
from optsum.io.instances import read_instances
from optsum.metrics.rouge import RougeSettings, rouge_batch
from optsum.registry import find_objective, find_solver
from optsum.task import Task

COMPRESS = "phrases:compress=true"
METHODS = {"PBES": "phrases", "PBCS": COMPRESS}
MEASURES = ("rouge-1", "rouge-2", "rouge-w", "rouge-l", "rouge-su4")
SYSTEMS = {
    "Lead": ("phrases", "lead"),
    "`translate-extract` (here PageRank)": ("phrases", "translate-extract"),
    "`concepts`, exact": ("concepts", "exact"),
    "PBES, greedy": ("phrases", "greedy"),
    "PBES, exact": ("phrases", "exact"),
    "PBCS, growing": (COMPRESS, "greedy"),
    "PBCS, exact": (COMPRESS, "exact"),
    "PBCS, exact, `keep=0`": (f"{COMPRESS}:keep=0", "exact"),
}


def ratio_rows(name):
    cut = documents(corpus(name), 100, 10)
    for budget, unit in ((300, "chars"), (5, "sentences")):
        tasks = [Task(document, settings(name, unit), budget) for document in cut]
        for method, objective in METHODS.items():
            found, best = (
                [t.solve(find_objective(objective), find_solver(s)) for t in tasks]
                for s in ("greedy", "exact")
            )
            ratios = [ours.value / theirs.upper_bound for ours, theirs in zip(found, best)]
            times = [f"{1000 * median(result.seconds for result in side):.1f}" for side in (found, best)]
            proven = f"{sum(result.status == 'optimal' for result in best)}/{len(best)}"
            yield [
                name,
                f"{budget} {unit}",
                method,
                f"{mean(ratios):.3f}",
                f"{min(ratios):.3f}",
                *times,
                proven,
            ]


def rouge_table(topics, budget):
    tasks, references = [Task(topic, budget=budget) for topic in topics], [t.references for t in topics]
    scores = {}
    for name, (objective, solver) in SYSTEMS.items():
        summaries = [summarize_task(task, objective, solver).sentences for task in tasks]
        found = rouge_batch(summaries, references, RougeSettings(measures=MEASURES))
        scores[name] = 100 * np.array([[score[measure]["r"] for measure in MEASURES] for score in found])
    rows = [[name, *(f"{x:.2f}" for x in values.mean(axis=0))] for name, values in scores.items()]
    gains = scores["PBCS, exact"] - scores["PBES, exact"]
    draws = np.random.default_rng(0).integers(len(gains), size=(5000, len(gains)))
    lows, highs = np.percentile(gains[draws].mean(axis=1), [2.5, 97.5], axis=0)
    cells = [f"{x:+.2f} ({low:+.2f}, {high:+.2f})" for x, low, high in zip(gains.mean(axis=0), lows, highs)]
    return table([f"{budget} words", *map(str.upper, MEASURES)], [*rows, ["PBCS less PBES, exact", *cells]])


def main() -> None:
    header = ["Corpus", "Budget", "Method", "mean ratio", "worst", "greedy, ms", "exact, ms", "proven"]
    publish("ratios", table(header, [row for name in CORPORA for row in ratio_rows(name)]), "phrases.md")
    topics = list(read_instances(data("opinosis")))
    publish("opinosis", "\n\n".join(rouge_table(topics, budget) for budget in (25, 100)), "phrases.md")


if __name__ == "__main__":
    main()
