import json
import math
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import optsum
from optsum.algorithms.problem import Run
from optsum.algorithms.search.compression import search as compression
from optsum.baselines.corank import corank_scores
from optsum.cli.summarize import command
from optsum.io.instances import read_instances
from optsum.registry import find_objective
from optsum.settings import Settings
from optsum.task import Task

EXAMPLE = Path(__file__).parents[2] / "instances" / "earthquake-en-zh.jsonl"
COMPRESS = "phrases:compress=true"
SOURCE_WORDS, TARGET_WORDS = ["cat", "dog", "fox", "owl", "elk"], ["ka", "doggo", "fu", "ulu", "elko"]


def random_text(seed, count=3, longest=4):
    """Sentences of (word numbers, source position) phrases, and the same as an instance."""
    chance, text = random.Random(seed), []
    for _ in range(count):
        phrases = [
            chance.choices(range(5), k=chance.choice([1, 1, 2])) for _ in range(chance.randint(1, longest))
        ]
        order = sorted(range(len(phrases)), key=lambda p: p + 3 * chance.random())
        starts = {p: sum(len(phrases[q]) for q in order[: order.index(p)]) for p in order}
        text.append([(tuple(words), starts[p]) for p, words in enumerate(phrases)])
    sources = [" ".join(SOURCE_WORDS[w] for ws, _ in sorted(s, key=lambda p: p[1]) for w in ws) for s in text]
    traces = [" ".join(f"{target([(ws, i)])} |{i}-{i + len(ws) - 1}|" for ws, i in s) for s in text]
    return text, optsum.translated(sources, traces)


def target(phrases):
    return " ".join(TARGET_WORDS[word] for words, _ in phrases for word in words)


def definition(text, summary, d, eta):
    """F of the paper, written out; `summary` holds the kept phrases of each sentence."""

    def bigrams(sentence):
        return list(pairwise(target(sentence).split()))

    def score(holders):
        return 1 + math.log2(holders) if holders else 0

    uses = Counter(words for sentence in summary for words, _ in sentence)
    total = sum(score(sum(p in dict(s) for s in text)) * d**k for p, n in uses.items() for k in range(n))
    total += sum(score(sum(gram in bigrams(s) for s in text)) for kept in summary for gram in bigrams(kept))
    return total + eta * sum(abs(b[1] - a[1] - len(a[0])) for kept in summary for a, b in pairwise(kept))


def best_by_enumeration(text, unit, budget, keep, d=0.5, eta=-0.5, admits=lambda summary: True):
    def size(phrases):  # a character budget charges each phrase a space
        return len(target(phrases)) + 1 if unit == "chars" else len(target(phrases).split())

    choices = [
        [(), *(c for k in range(len(s)) for c in combinations(s, k + 1) if size(c) >= keep * size(s))]
        for s in text
    ]
    return max(
        definition(text, summary, d, eta)
        for summary in product(*choices)
        if sum(1 if unit == "sentences" else size(kept) for kept in summary if kept) <= budget
        and admits(summary)
    )


def kept_phrases(text, row):
    return [[text[s][phrase["index"]] for phrase in kept] for s, kept in zip(row["selected"], row["phrases"])]


@pytest.mark.parametrize("seed", range(36))
def test_compressive_optimum(seed):
    """`exact` equals enumeration of the written-out objective, and growing is a true summary below it."""
    text, instance = random_text(seed)
    unit, budget = [("words", 2 + seed % 7), ("chars", seed), ("sentences", 1 + seed % 2)][seed % 3]
    keep, d, eta = [0, 0.5][seed // 3 % 2], [0.5, 0, 1, 0.3][seed % 4], [-0.5, -2, 0][seed // 6 % 3]
    objective = f"{COMPRESS}:keep={keep}:d={d}:eta={eta}"
    best, grown = (optsum.summarize(instance, budget, objective, s, unit=unit) for s in ("exact", "greedy"))
    assert best.status == "optimal"
    assert best.value == pytest.approx(best_by_enumeration(text, unit, budget, keep, d, eta))
    assert grown.value <= best.value + 1e-9 and grown.guarantee is None
    for summary in (best, grown):
        kept = kept_phrases(text, summary.row)
        assert summary.value == pytest.approx(definition(text, kept, d, eta))
        assert summary.sentences == list(map(target, kept))


@pytest.mark.parametrize("seed", range(6))
def test_whole_sentences(seed):
    """Without compression the optimum is that of enumeration over whole sentences."""
    text, instance = random_text(seed, 6)
    found = optsum.summarize(instance, 10, "phrases")
    assert found.value == pytest.approx(best_by_enumeration(text, "words", 10, keep=1))


@pytest.mark.parametrize("limits", [{}, {"_ROUNDS": 1, "_FEW_CHAINS": 0}, {"_ROUNDS": 1, "_MOST_CHAINS": 2}])
def test_every_route_agrees_with_the_integer_program(limits, monkeypatch):
    """Poor prices, and the hand-over to a MIP solver, cost time but not the optimum."""
    for name, limit in limits.items():
        monkeypatch.setattr(compression, name, limit)
    for seed in range(3):
        instance = random_text(seed, 8, 5)[1]
        ours, theirs = (optsum.summarize(instance, 14, COMPRESS, solver) for solver in ("exact", "cbc"))
        assert ours.status == theirs.status == "optimal" and ours.value == pytest.approx(theirs.value)


@pytest.mark.parametrize(
    ("options", "admits"),
    [
        ({"include": [2]}, lambda summary: summary[2]),
        ({"exclude": [0]}, lambda summary: not summary[0]),
        ({"max_items": 1}, lambda summary: sum(map(bool, summary)) <= 1),
        ({"min_length": 6}, lambda summary: len(target(sum(summary, ())).split()) >= 6),
    ],
)
@pytest.mark.parametrize("seed", [5, 6, 7])
def test_constraints_count_sentences(options, admits, seed):
    """Constraints name and count sentences, although the items are phrases."""
    text, instance = random_text(seed)
    best, grown = (
        optsum.summarize(instance, 6, COMPRESS, solver, **options) for solver in ("exact", "greedy")
    )
    assert best.value == pytest.approx(best_by_enumeration(text, "words", 6, 0.5, admits=admits))
    kept = dict(zip(grown.row["selected"], kept_phrases(text, grown.row)))
    assert admits([tuple(kept.get(sentence, ())) for sentence in range(3)])


def test_gains_match_values():
    """The incremental gain of a phrase put between two others is the difference of the values."""
    form, chance = Task(random_text(1, 4, 6)[1]).problem(find_objective(COMPRESS)).form, random.Random(0)
    for _ in range(50):
        item, *rest = chance.sample(range(form.n), form.n // 2)
        assert form.gain(rest, item) == pytest.approx(form.value([item, *rest]) - form.value(rest))


def test_growing_ends_and_prefers_new_phrases():
    """Neighbours that are all dense end the growth, and a used phrase is worth less, not more."""
    text = ["storm closed port", "storm closed port", "schools reopen"]
    found = optsum.summarize(text, 5, f"{COMPRESS}:d=0:bigram=0:threshold=0.1", "greedy")
    assert found.sentences == ["storm closed port", "schools reopen"]


def test_distortion_takes_the_guarantee():
    """A sentence whose distortion outweighs its bigrams voids greedy's guarantee."""
    instance = optsum.translated(["cat dog fox", "owl"], ["fu doggo ka", "ulu"], ["0-2 1-1 2-0", "0-0"])
    free, charged = (optsum.summarize(instance, 3, f"phrases:eta={eta}", "greedy") for eta in (0, -1))
    assert free.guarantee and charged.guarantee is None


@pytest.mark.parametrize("unit", ["words", "chars", "bytes"])
@pytest.mark.parametrize("solver", ["greedy", "exact"])
def test_printed_text_fits(unit, solver):
    """The text that is printed is never longer than the budget, spaces and full stops included."""
    measure = {"words": lambda t: len(t.split()), "chars": len, "bytes": lambda t: len(t.encode())}[unit]
    english = ["The café closed, and the port closed .", "A storm closed the port.", "Storm warning"]
    mixed = ["台风 Ana 关闭 了 3 个 港口 。", "Ana 和 Bo 关闭 港口 。"]
    for text, budget in product([english, optsum.translated(mixed, mixed)], range(0, 45, 4)):
        found = optsum.summarize(text, budget, f"{COMPRESS}:keep=0", solver, unit=unit)
        assert sum(map(measure, found.sentences)) <= found.cost <= budget


def test_example_in_compare():
    """The defaults on translated input are the phrase objectives, scored against Chinese references."""
    rows = optsum.compare(EXAMPLE, jobs=1)
    assert {row["objective"] for row in rows} == {"rouge", "phrases", COMPRESS}
    assert all(row["ratio"] and row["cost"] <= 60 and row["rouge"]["rouge-1"]["r"] > 0.2 for row in rows)


def test_other_solvers_work_or_are_skipped():
    """Solvers that cannot put a sentence together say so; the cross-language baselines get a ratio."""
    skipped = ["greedy-max", "stochastic", "enumerate", "lead", "random", "apxopt", "mmr"]
    working = ["exact", "corank", "extract-translate", "translate-extract", "extract-compress-translate"]
    rows = optsum.compare(EXAMPLE, COMPRESS, skipped + working, jobs=1)
    assert [row["solver"] for row in rows if row["status"] == "skipped"] == skipped
    assert [row["solver"] for row in rows if row["ratio"]] == working


def test_summarize_prints_the_translation():
    """The command prints Chinese without the aligner's spaces, and its row names the source phrases."""
    text = CliRunner().invoke(command, [str(EXAMPLE), "--objective", COMPRESS]).stdout
    assert "地震" in text and " " not in text and len(text.replace("\n", "")) <= 60
    row = json.loads(
        CliRunner().invoke(command, [str(EXAMPLE), "--objective", COMPRESS, "--format", "jsonl"]).stdout
    )
    sources = json.loads(EXAMPLE.read_text(encoding="utf-8"))["sentences"]
    assert row["sentences"] == text.split()
    assert all(p["source"] in sources[s] for s, kept in zip(row["selected"], row["phrases"]) for p in kept)


def test_each_baseline_reads_its_own_side():
    """The hub of the source is sentence 1, and that of the translation is sentence 2."""
    sources, targets = ["cat elk", "cat dog", "dog owl"], ["ka elko", "fu ulu", "ka fu"]
    instance = optsum.translated(sources, targets, ["0-0 1-1"] * 3)
    for solver, hub in (("extract-translate", 1), ("translate-extract", 2), ("corank:alpha=1", 2)):
        assert optsum.summarize(instance, 2, "phrases", solver).sentences == [targets[hub]]
    found = optsum.summarize(instance, 2, f"{COMPRESS}:keep=1", "extract-compress-translate")
    assert found.sentences == [targets[1]]


def test_corank_is_the_leading_eigenvector():
    """The iteration reaches the fixed point of the two coupled walks."""
    matrices = [m + m.T for m in np.random.default_rng(0).random((3, 5, 5))]
    t, s, x = ((m / m.sum(axis=1, keepdims=True)).T for m in matrices)
    values, vectors = np.linalg.eig(np.block([[0.3 * t, 0.7 * x], [0.7 * x, 0.3 * s]]))
    leading = vectors[:5, values.real.argmax()].real
    assert corank_scores(*matrices, 0.3, Run()) == pytest.approx(leading / leading.sum())


def test_document_frequency():
    """With `groups`, a phrase scores the number of documents that hold it."""
    instance = optsum.Instance("x", sentences=("cat", "cat", "cat", "dog"), extra={"groups": [0, 0, 1, 2]})
    form = Task(instance).problem(find_objective("phrases")).form
    assert [form.value(items) for items in ([0], [0, 1, 2], [3])] == [2, 3.5, 1]


def test_refusals():
    """Bad parameters and sums are errors; own costs, which phrases lack, skip the row."""
    (instance,) = read_instances(EXAMPLE)
    for objective in ("phrases:d=2", "phrases:eta=1", f"{COMPRESS}:keep=-1", f"2*{COMPRESS}"):
        with pytest.raises(optsum.InputError):
            Task(instance, Settings()).problem(find_objective(objective))
    (row,) = optsum.compare(replace(instance, costs=(1.0,) * 15), COMPRESS, "exact", jobs=1)
    assert row["status"] == "skipped"
