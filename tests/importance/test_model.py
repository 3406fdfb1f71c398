import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

import optsum
from optsum.cli.main import main
from optsum.importance import Background, ImportanceModel, fit
from optsum.registry import find_objective
from optsum.resources import load_settings
from optsum.task import Task

SENTENCES = ("storm shut port", "storm hit town", "port shut", "school open monday", "storm storm flood town")
KNOWN = ("storm storm storm port wind",)
UPDATE = optsum.Instance("update", sentences=SENTENCES, background=KNOWN)
OBJECTIVES = ["importance", "kl", "js"]


def test_scores_and_identity():
    """Every score follows from counts made here, and theta_I = -KL(summary || target) + ln C."""
    vocabulary = sorted({*" ".join(SENTENCES + KNOWN).split()})
    p, d, k = (
        np.array([Counter(" ".join(texts).split())[word] for word in vocabulary], float)
        for texts in (SENTENCES[:3], SENTENCES, KNOWN)
    )
    smoothed, inside = p[d > 0] + 0.1, d > 0
    p, d, k = p / p.sum(), d / d.sum(), (k + 0.5) / (k + 0.5).sum()
    weights = d**2 / k**0.7
    model = ImportanceModel.of(UPDATE, alpha=2, beta=0.7, smoothing=0.5)
    expected = {
        "theta_I": math.log(weights.sum()) - entropy(p, weights),
        "Red": -entropy(p),
        "Rel": p[inside] @ np.log(d[inside]),
        "Inf": -p @ np.log(k),
        "KL": entropy(d[inside], smoothed),
        "JS": jensenshannon(p, d) ** 2,
        "KL_back": entropy(p, k),
        "JS_back": jensenshannon(p, k) ** 2,
    }
    assert model.scores(SENTENCES[:3]) == pytest.approx(expected)
    assert model.log_constant == pytest.approx(math.log(weights.sum()))
    assert model.top(1)[0]["target"] == pytest.approx(weights.max() / weights.sum())
    names = ["importance:alpha=2:beta=0.7:smoothing=0.5", "kl", "js"]
    values = [Task(UPDATE).problem(find_objective(name)).value([0, 1, 2]) for name in names]
    assert values == pytest.approx([expected["theta_I"], -expected["KL"], -expected["JS"]])


def test_novel_words():
    """A word that the source lacks lowers relevance and leaves every score finite."""
    model = ImportanceModel.of(SENTENCES)
    assert all(map(math.isfinite, model.scores("storm zebra").values())) and not model.scores("the of")
    assert model.scores("storm zebra")["Rel"] < model.scores("storm flood")["Rel"]


def test_units():
    """Stems merge forms and show the commonest; words do not; bigrams stay within sentences."""
    text = ["The ports closed.", "Ports reopen.", "A port closed."]
    tops = {kind: ImportanceModel.of(text, units=kind).top(None) for kind in ("stems", "words", "bigrams")}
    assert [(top[0]["word"], len(top)) for top in tops.values()] == [
        ("ports", 3),
        ("ports", 4),
        ("ports closed", 2),
    ]


def test_backgrounds(tmp_path):
    """A named corpus replaces the instance's own background, enters the signature, and can be turned off."""
    (corpus := tmp_path / "known.txt").write_text("town town town shut shut.")
    assert ImportanceModel.of(SENTENCES).top(1)[0]["word"] == "storm"
    assert ImportanceModel.of(UPDATE).top(1)[0]["word"] == "shut"
    assert ImportanceModel.of(UPDATE, background=corpus).top(2)[1]["word"] == "port"
    assert load_settings(background=corpus).signature != load_settings(background=[UPDATE]).signature
    plain = (
        Task(optsum.Instance("plain", sentences=SENTENCES)).problem(find_objective("importance")).value([0])
    )
    assert Task(UPDATE).problem(find_objective("importance:background=uniform")).value([0]) == plain
    with pytest.raises(optsum.InputError, match="missing.txt"):
        Background.of(tmp_path / "missing.txt")


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(
    ("sentences", "budget", "options", "sizes"),
    [
        (["One short line."], 100, {}, [1]),
        (["It is.", "So be it."], 100, {}, [1, 2]),
        (SENTENCES, 0, {}, [0]),
        (SENTENCES, 1, {}, [0]),
        (SENTENCES, 2, {}, [1]),
        (SENTENCES, 100, {"max_items": 1}, [1]),
        (SENTENCES, 100, {"exclude": [0, 1, 3, 4]}, [1]),
    ],
)
def test_default_minimum_is_feasible(objective, sentences, budget, options, sizes):
    """No short text, small budget or other constraint makes the default minimum impossible."""
    for solver in ("exact", "greedy"):
        assert len(optsum.summarize(sentences, budget, objective, solver, **options).selected) in sizes


@pytest.mark.parametrize("objective", ["importance", "js"])
def test_repeats(objective):
    """Of identical sentences, only the first is taken."""
    assert optsum.summarize(["Storm shut port."] * 3, 100, objective).selected == [0]


def test_minimum_length():
    """The default keeps a sharp target from giving one line; a given minimum replaces it."""
    sentences = ["Storm.", *SENTENCES]
    default, free = (optsum.summarize(sentences, 12, "importance:alpha=9", min_length=n) for n in (None, 0))
    assert free.selected == [0] and default.cost >= default.row["details"]["min_length"] == 6
    assert default.row["ratio"] is None and default.row["gap"] == 0


def drawn(alpha, beta, shunned=1.0):
    """Topics whose references are drawn from a known target; `shunned` scales the weight of one word."""
    chance, words = np.random.default_rng(0), np.array([f"w{k}" for k in range(12)])
    for topic in range(20):
        d, k = chance.integers(1, 9, (2, 12))
        target = d**alpha / (k + 1.0) ** beta * np.where(words == "w0", shunned, 1)
        source, known = (" ".join(words.repeat(counts)) for counts in (d, k))
        reference = " ".join(chance.choice(words, 300, p=target / target.sum()))
        yield optsum.Instance(str(topic), sentences=(source,), references=(reference,), background=(known,))


def test_fit_recovers_exponents():
    """The exponents that made the references are found, and do better on held-out topics."""
    found = fit([*drawn(1.7, 0.4), UPDATE])["exponents"]
    assert (found.alpha, found.beta) == pytest.approx((1.7, 0.4), abs=0.1)
    assert found.interval[0] > 0 and (found.topics, found.skipped) == (20, 1)


def test_fit_is_judged_on_other_topics():
    """Words that no other topic has cannot lower a topic's loss."""
    topics = [optsum.Instance(c, sentences=(f"{c}1 {c}2",), references=(f"{c}1 {c}1",)) for c in "abcd"]
    assert fit(topics)["background"].loss == pytest.approx(math.log(2))


def test_command(tmp_path):
    """A background that is fitted and saved marks the word that references avoid, and can be used again."""
    records = ({"sentences": t.sentences, "references": t.references} for t in drawn(1.0, 0.0, shunned=0.05))
    (data := tmp_path / "topics.jsonl").write_text("\n".join(map(json.dumps, records)))
    saved = str(tmp_path / "fit.json")

    def run(*arguments):
        return CliRunner().invoke(main, ["importance", str(data), *arguments])

    assert "exponents" in run("--save-background", saved).stdout
    shown = run("--background", saved, "--top", "0", "--format", "jsonl").stdout.splitlines()
    assert max(map(json.loads, shown), key=lambda row: row["background"])["word"] == "w0"
    refused = run("--background", saved, "--units", "bigrams")
    assert refused.exit_code == 2 and "fitted on stems" in refused.stderr


def test_a_large_corpus_leaves_the_topic_on_top():
    """Under beta = 1 a word that is said once beats the subject, merely because the corpus lacks it."""
    text = "The storm grew. The storm hit. The storm passed Zanzibar."
    corpus = [optsum.Instance("news", documents=("storm grew hit passed " * 3000,))]
    assert ImportanceModel.of(text, background=corpus).top(1)[0]["word"] == "storm"
    assert ImportanceModel.of(text, background=corpus, beta=1).top(1)[0]["word"] == "zanzibar"
    assert ImportanceModel.of(UPDATE).beta == 1


def test_saved_fits_have_a_version(tmp_path):
    """The first release's states none, and gives the target that it gave then; a newer one is refused."""
    path = Path(__file__).with_name("fit-0.1.0.json")
    text = ["The storm shut the port.", "The storm flooded the town.", "Officials said little."]
    assert ImportanceModel.of(text, background=path).top(1)[0]["target"] == pytest.approx(0.2359572742962641)
    saved = json.loads(Background.of(path).to_json())
    assert saved == json.loads(path.read_text()) | {"format_version": 1}
    (newer := tmp_path / "newer.json").write_text(json.dumps(saved | {"format_version": 2}))
    with pytest.raises(optsum.InputError, match="needs a newer optsum"):
        Background.of(newer)


def test_rows_resume(tmp_path):
    """A file of words that was cut short is completed."""
    (data := tmp_path / "texts.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in SENTENCES))
    arguments = ["importance", str(data), "--jobs", "1", "--out", str(out := tmp_path / "words.csv")]
    CliRunner().invoke(main, arguments)
    whole = out.read_bytes()
    out.write_bytes(whole[:-200])
    assert CliRunner().invoke(main, [*arguments, "--resume"]).exit_code == 0
    assert out.read_bytes() == whole and whole.count(b"\n") == 1 + 14
