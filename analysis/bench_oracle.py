"""Time exact labels beside a plain Python greedy labeller, and F under word budgets."""

import json
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from analysis.common import data, publish, table
from analysis.mip_baseline import time_exact
from optsum.experiments.oracle import OBJECTIVE, oracle_rows
from optsum.io.instances import read_instances
from optsum.io.rows import Output
from optsum.task import Task

ROUNDS = 7


def greedy_labels(article: str, highlights: str, most: int = 3) -> tuple[list[str], list[int]]:
    """The customary labeller: sets of n-grams, no stemming, and add while ROUGE-1 + ROUGE-2 F rises."""

    def grams(text: str) -> list[set]:
        words = re.sub(r"[^a-z0-9]+", " ", text.lower()).split()
        return [{tuple(words[i : i + n]) for i in range(len(words) - n + 1)} for n in (1, 2)]

    def f_score(offered: set, wanted: set) -> float:
        return 2 * len(offered & wanted) / max(len(offered) + len(wanted), 1)

    sentences = re.split(r"(?<=[.!?])\s+", article)
    offered, wanted = [grams(sentence) for sentence in sentences], grams(highlights)
    selected, best = [], 0.0
    for _ in range(most):
        choice = None
        for candidate in range(len(sentences)):
            if candidate not in selected:
                unions = (set().union(*(offered[i][n] for i in [*selected, candidate])) for n in (0, 1))
                if (score := sum(map(f_score, unions, wanted))) > best:
                    choice, best = candidate, score
        if choice is None:
            break
        selected.append(choice)
    return sentences, sorted(selected)


def plain_greedy(corpus: Path, out: Path) -> None:
    with corpus.open(encoding="utf-8") as lines, out.open("w", encoding="utf-8") as rows:
        for record in map(json.loads, lines):
            sentences, selected = greedy_labels(record["article"], record["highlights"])
            print(json.dumps({"id": record["id"], "source": sentences, "selected": selected}), file=rows)


def exact_labels(corpus: Path, out: Path) -> None:
    for row in oracle_rows(corpus, output=Output(out, overwrite=True), jobs=1):
        assert isinstance(row, dict) and row["status"] == "optimal", row


def side_by_side(corpus: Path, labellers: list[Callable[[Path, Path], None]]) -> list[float]:
    """Each labeller's least CPU seconds, taking turns."""
    times: list[list[float]] = [[] for _ in labellers]
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            for labeller, own in zip(labellers, times):
                start = time.process_time()
                labeller(corpus, Path(folder, "labels.jsonl"))
                own.append(time.process_time() - start)
    return [min(own) for own in times]


def word_budget(name: str, budget: int, objective: str) -> list[str]:
    tasks = (Task(instance, budget=budget) for instance in read_instances(data(name)))
    results = [time_exact(task.problem(objective)) for task in tasks]
    times = [1000 * result.seconds for result in results]
    proven = f"{sum(result.status == 'optimal' for result in results)}/{len(results)}"
    return [
        f"{name}, {budget}",
        f"`{objective}`",
        proven,
        f"{statistics.median(times):.1f}",
        f"{max(times):.0f}",
    ]


def main() -> None:
    corpus = next(data("cnndm").glob("*.jsonl"))
    documents = len(corpus.read_bytes().splitlines())
    ours, plain = (
        1000 * seconds / documents for seconds in side_by_side(corpus, [exact_labels, plain_greedy])
    )
    speeds = [
        ["`optsum oracle`, exact", f"{ours:.2f}", f"**{plain / ours:.1f}**"],
        ["plain Python greedy", f"{plain:.2f}", "1"],
    ]
    objectives = ("rouge:measure=f", OBJECTIVE, f"{OBJECTIVE}:cross=true")
    budgets = [word_budget(*case, o) for case in (("opinosis", 100), ("multinews", 250)) for o in objectives]
    publish(
        "oracle",
        f"## Oracle labels\n\nThree-sentence labels for {documents} CNN/DailyMail articles, from the raw file "
        f"to written rows on one core; CPU time, the best of {ROUNDS} runs in one process "
        "(`python -m analysis.bench_oracle`). The plain labeller splits at full stops, does not stem, and "
        "writes no scores.\n\n"
        + table(["Labeller", "ms a document", "speed-up"], speeds)
        + "\n\nSolve times of `exact` under a budget in words:\n\n"
        + table(["Data, words", "Objective", "proven", "median, ms", "slowest, ms"], budgets),
    )


if __name__ == "__main__":
    main()
