from collections import defaultdict
from itertools import combinations, product

import numpy as np
import pytest
from click.testing import CliRunner

import optsum
from optsum.baselines.mincut import subjective_side
from optsum.cli.main import main
from optsum.opinion.sentences import opinions
from optsum.registry import find_objective
from optsum.resources import load_settings
from optsum.task import Task

TEXT = (
    "The bed was good.",
    "The beds were superb, superb.",
    "The bed wasn't good.",
    "Our waiter was awful.",
    "No lift, but a good front desk.",
    "We came on Monday.",
)
OPTIONS = {
    "lexicon": {"good": 1, "superb": 2, "awful": -3},
    "aspects": {"room": ["bed"], "staff": {"cues": ["waiter", "front desk"], "weight": 2}},
    "unit": "sentences",
}
SCORES, SIGNS = [1, 4, 1, 3, 1, 0], [1, 1, -1, -1, 1, 0]
ASPECTS = ["room", "room", "room", "staff", "staff", "general"]


def task(budget=3):
    return Task(optsum.Instance("text", sentences=TEXT), load_settings(**OPTIONS), budget)


def opinion_term(a, selected):
    groups = defaultdict(list)
    for item, aspect in enumerate(ASPECTS):
        groups[aspect, a in (3, 5) and SIGNS[item] < 0].append(item)
    total = 0
    for (aspect, _), items in groups.items():
        chosen, cap = [SCORES[i] for i in items if i in selected], 0.5 * sum(SCORES[i] for i in items)
        term = sum(chosen) if a == 1 else min(sum(chosen), cap) if a < 4 else max(chosen, default=0)
        total += term * (2 if aspect == "staff" else 1)
    return total


def test_sentences():
    """Negation stays in its clause, and cues match by stem and as phrases."""
    found = opinions(task())
    assert (found.subjectivity.tolist(), found.signs.tolist(), found.aspects) == (SCORES, SIGNS, ASPECTS)


@pytest.mark.parametrize("a", [1, 2, 3, 4, 5])
def test_objective_equals_its_definition(a):
    """On every set of three, and `exact` finds the best of them."""
    name, cosines = f"opinion:a={a}:alpha=0.3:gamma=0.6", task().document.similarity.toarray()
    caps, form = 0.6 * cosines.sum(axis=0), task().problem(find_objective(name)).form
    values = {
        s: 0.3 * np.minimum(cosines[[*s]].sum(axis=0), caps).sum() / caps.sum()
        + 0.7 * opinion_term(a, s) / opinion_term(a, range(6))
        for s in combinations(range(6), 3)
    }
    assert {s: form.value(s) for s in values} == pytest.approx(values) and form.monotone and form.submodular
    assert optsum.summarize(TEXT, 3, name, **OPTIONS).value == pytest.approx(max(values.values()))


def test_no_opinion_words():
    """There is a summary and a message, even with all the weight on opinions."""
    summary = optsum.summarize("The train leaves at noon. It stops at York.", 5, "opinion:alpha=0")
    assert summary.selected and "no opinion words" in summary.note


def test_show_aspects():
    """With no files, aspects are found in the text."""
    text = "The battery is excellent. The battery died. The screen is terrible. I dislike the screen."
    shown = (
        CliRunner().invoke(main, ["summarize", "-", "--objective", "opinion", "--show-aspects"], text).stdout
    )
    assert "[battery, positive] The battery is excellent.\n" in shown
    assert "[screen, negative] The screen is terrible.\n" in shown


def test_baselines():
    """The text's balance is 0.2: the two strongest sentences have 1/7, and the neutral one 0."""
    assert optsum.summarize(TEXT, 2, solver="top-subj", **OPTIONS).selected == [1, 3]
    assert optsum.summarize(TEXT, 1, solver="ler-sm", **OPTIONS).selected == [5]
    assert optsum.summarize(TEXT, 2, solver="ler-sm", include=[1], **OPTIONS).selected == [1, 3]
    assert optsum.summarize(TEXT, 1, solver="mincut", **OPTIONS).selected == [1]
    labelled = [("we came on monday", "subj"), ("the bed was good superb awful", "obj")]
    assert optsum.summarize(TEXT, 1, solver="mincut", labelled_sentences=labelled, **OPTIONS).selected == [5]


@pytest.mark.parametrize("seed", range(5))
def test_cut_is_minimal(seed):
    """No labelling of eight sentences costs less."""
    chances = np.random.default_rng(seed).random(8)

    def cost(side):
        parted = (
            0.2 / (j - i) ** 2 for i, j in combinations(range(8), 2) if j - i <= 3 and side[i] != side[j]
        )
        return np.where(side, 1 - chances, chances).sum() + sum(parted)

    assert cost(subjective_side(chances, 0.2, 3)) == pytest.approx(min(map(cost, product((0, 1), repeat=8))))


def test_sentiment_correlation():
    """It is NumPy's correlation of the rows' polarities, needs no references, and notices a leak."""
    pairs = [("good fine", "good"), ("bad dull", "dull"), ("good bad fine", "bad"), ("bad", "bad dull")]
    records = [{"text": text, "candidate": summary} for text, summary in pairs]
    training = [("good fine", "pos"), ("bad dull plot", "neg")]
    found = optsum.evaluate(records, metrics="sentiment", labelled_reviews=training, resamples=50)
    polarities = [[row["sentiment"][side] for row in found] for side in ("document", "summary")]
    assert found.estimates[0].score == pytest.approx(np.corrcoef(polarities)[0, 1])
    assert [row["sentiment"]["trained_on"] for row in found] == [True, False, False, False]
    assert "among --labelled-reviews" in found.scores.messages()[0]
    with pytest.raises(optsum.InputError, match="--labelled-reviews"):
        optsum.evaluate(records, metrics="sentiment")
