"""Labels for a corpus, against worked cases, enumeration and the real metric."""

from itertools import combinations, compress

import pytest

import optsum
from optsum import InputError, Instance
from optsum.io.instances import read_instances
from optsum.metrics.rouge import RougeSettings, rouge_batch
from optsum.resources import load_settings

MEASURES = ("rouge-1", "rouge-2", "rouge-l")


def label(sentences, reference, *arguments, **options):
    instance = Instance("x", sentences=tuple(sentences), references=(reference,))
    (row,) = optsum.oracle(instance, *arguments, **options)
    return row


def test_exact_finds_what_greedy_misses():
    """The long sentence lures greedy, which then cannot improve."""
    case = (["a b c", "d e f", "b c d e x"], "a b c d e f", "rouge:measure=f")
    exact, greedy = label(*case, budget=2), label(*case, "greedy", budget=2)
    assert (exact["labels"], exact["value"], exact["status"]) == ([1, 1, 0], 1.0, "optimal")
    assert (greedy["selected"], greedy["status"], greedy["guarantee"]) == ([2], "feasible", None)
    assert greedy["value"] == pytest.approx(8 / 11)


def test_a_duplicate_can_count():
    """The reference wants the word twice."""
    assert label(["go", "go"], "go go", "rouge", budget=2)["labels"] == [1, 1]


def test_empty_sentences_keep_their_place():
    """Labels refer to the list as given."""
    row = label(["", "a b"], "a b")
    assert (row["selected"], row["labels"], row["source"]) == ([1], [0, 1], None)


def test_the_official_optimum_can_exceed_the_one_within_sentences():
    """The only matching bigram spans a sentence end."""
    within, across = (label("azb", "a b", f"rouge:n=2:cross={cross}") for cross in (False, True))
    assert (within["value"], within["labels"]) == (0, [0, 0, 0])
    assert (across["value"], across["labels"], across["rouge"]["rouge-2"]["r"]) == (1, [1, 0, 1], 1)


def test_the_budget_counts_sentences_unless_something_says_otherwise():
    """Three by default; an option or the instance's own budget changes that."""
    sentences, reference = ["a b", "c d", "e f", "g h"], "a b c d e f g h"
    assert [label(sentences, reference, **o)["cost"] for o in ({}, {"budget": 2})] == [3, 2]
    assert sum(label(sentences, reference, budget=5, unit="words")["labels"]) == 2
    (row,) = optsum.oracle(Instance("x", sentences=tuple(sentences), references=(reference,), budget=2))
    assert (row["unit"], sum(row["labels"])) == ("words", 1)


def test_label_sets_match_enumeration():
    """The k best and all optimal sets are those of the real metric, and a cap says that it cut the list."""
    sentences, reference = ["a b x", "c d", "a b y", "d e z z", "c d", "e a"], "a b c d e"
    sets = [list(chosen) for size in range(3) for chosen in combinations(range(6), size)]
    scores = rouge_batch([[sentences[item] for item in chosen] for chosen in sets], [reference] * len(sets))
    values = [(score["rouge-1"]["f"] + score["rouge-2"]["f"]) / 2 for score in scores]
    case = (sentences, reference, "rouge:n=1+2:measure=f:cross=true", "exact", 2)
    top, every, capped = (
        label(*case, **options)
        for options in ({"top": 8}, {"all_optimal": True}, {"all_optimal": True, "cap": 1})
    )
    assert [entry["value"] for entry in top["sets"]] == pytest.approx(sorted(values, reverse=True)[:8])
    optimal = [chosen for chosen, value in zip(sets, values) if value > max(values) - 1e-12]
    assert sorted(entry["selected"] for entry in every["sets"]) == optimal and len(optimal) > 1
    assert (every["sets_complete"], capped["sets_complete"], len(capped["sets"])) == (True, False, 1)


def test_without_a_match_the_only_optimal_set_is_empty():
    """The list is complete although every set ties at 0."""
    row = label(["a b"] * 200, "c d", all_optimal=True)
    assert ([entry["selected"] for entry in row["sets"]], row["sets_complete"]) == ([[]], True)


@pytest.mark.parametrize(
    "options", [{"top": 2, "all_optimal": True}, {"top": 0}, {"cap": 3}, {"top": 2, "solver": "greedy"}]
)
def test_contradictory_requests_are_refused(options):
    """Before any work is done."""
    with pytest.raises(InputError):
        label(["a"], "a", **options)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("cnndm", "pooled", {}),
        ("cnndm", "pooled", {"stopwords": ["the", "a"]}),
        ("scitldr", "best", {}),
        ("vcsum_zh", "pooled", {}),
    ],
)
def test_rows_carry_the_official_scores(shared, tmp_path, name, mode, options):
    """They equal the metric run on the chosen text, and with cross=true so does the value."""
    lines = next((shared / "data" / name).glob("*.jsonl")).read_bytes().splitlines()[:15]
    (path := tmp_path / "head.jsonl").write_bytes(b"\n".join(lines))
    rows = optsum.oracle(path, f"rouge:n=1+2:measure=f:cross=true:references={mode}", jobs=1, **options)
    references = [instance.references for instance in read_instances(path)]
    settings = RougeSettings(MEASURES, mode, load_settings(**options).text)
    scores = rouge_batch([row["sentences"] for row in rows], references, settings)
    assert [row["rouge"] for row in rows] == scores and len(rows) == 15
    for row, score in zip(rows, scores):
        assert row["value"] == pytest.approx((score["rouge-1"]["f"] + score["rouge-2"]["f"]) / 2)
        if row["source"]:
            assert list(compress(row["source"], row["labels"])) == row["sentences"]


def test_the_default_is_the_optimum_of_the_printed_measure():
    """No choice has a higher official score, also where a bigram across a sentence end decides."""
    sentences, reference = ["x a", "b y", "a z b"], "a b"
    sets = [chosen for size in range(1, 4) for chosen in combinations(sentences, size)]
    scores = rouge_batch([*map(list, sets)], [reference] * len(sets))
    best = max(score["rouge-1"]["f"] + score["rouge-2"]["f"] for score in scores) / 2
    row = label(sentences, reference)
    assert row["value"] == pytest.approx(best) and row["labels"] == [1, 1, 0]
    assert (row["rouge"]["rouge-1"]["f"] + row["rouge"]["rouge-2"]["f"]) / 2 == pytest.approx(best)
    assert label(sentences, reference, "rouge:n=1+2:measure=f")["labels"] == [0, 0, 1]
