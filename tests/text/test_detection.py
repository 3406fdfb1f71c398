import gzip
import json

import pytest

import optsum
from optsum.instance import Instance
from optsum.metrics.rouge import RougeSettings, rouge, rouge_batch
from optsum.text.detection import detect_language
from optsum.text.document import Document
from optsum.text.settings import TextSettings

GERMAN = "Am 3. Oktober bleibt der Hafen geschlossen. Beim 2. Versuch klappte es mit den Schiffen."
ENGLISH = "Engineers closed the ports after storms had damaged two cranes on Monday."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        (GERMAN.upper(), "de"),
        (f"{ENGLISH} " + f"{GERMAN} " * 100, "de"),
        ("أغلق د. سالم الميناء بسبب العاصفة. هل ستفتح المدارس غدا؟", "ar"),
        ("Hamnen är stängd i dag eftersom stormen har skadat två av kranarna.", "sv"),
        ("Der Hafen ist zu.", "en"),
        ("Baia do Sancho, Fernando de Noronha, Brazil; Anse Lazio, Praslin Island", "en"),
        ("Abbott spokesman Matt Hirsch declined comment; Kanye West tweeted", "en"),
        ("12 34 \x00 \ud800 " * 20, "en"),
    ],
)
def test_detection(text, language):
    """Ordinary prose is recognised; short texts, names and debris are read as English."""
    assert detect_language(text) == language


def test_a_document_follows_its_language_unless_one_is_named():
    """Sentences, stems and stop words are all German."""
    instance = Instance("port", documents=(GERMAN,))
    document = Document(instance)
    assert len(document.sentences) == 2
    assert "schiff" in document.tokens(drop_stopwords=True)[1]
    assert "der" not in document.tokens(drop_stopwords=True)[0]
    assert "der" in Document(instance, TextSettings(language="en")).tokens(drop_stopwords=True)[1]


def test_each_summary_is_scored_in_its_references_language():
    """One word shows no language, yet it is stemmed as its reference is, in a mixed batch too."""
    scores = rouge_batch(["Schiffe", "closing", "Schiffe"], [GERMAN, ENGLISH, "Schiffen"])
    assert [score["rouge-1"]["p"] for score in scores] == [1, 1, 0]


@pytest.mark.parametrize("objective", ["rouge", "rouge:cross=true:n=2"])
@pytest.mark.parametrize("reference", ["Versuche mit Schiffe", f"Versuche mit Schiffe. {GERMAN}"])
def test_the_oracle_counts_what_rouge_counts(objective, reference):
    """Also where the reference is too short to show the language of the text."""
    instance = Instance("port", documents=(GERMAN,), references=(reference,))
    summary = optsum.summarize(instance, objective=objective, solver="lead")
    measure = "rouge-2" if "n=2" in objective else "rouge-1"
    assert summary.value == pytest.approx(rouge(summary.sentences, reference)[measure]["r"])


@pytest.mark.parametrize(
    ("upper", "lower"), [("İstanbul Limanı KAPALI", "istanbul limanı kapalı"), ("KAPALI", "kapalı")]
)
def test_turkish_casing(upper, lower):
    """I is the capital of ı, and İ of i."""
    assert rouge(upper, lower, RougeSettings(text=TextSettings(language="tr")))["rouge-1"]["f"] == 1


def test_real_texts(shared):
    """Articles in twelve languages are all recognised, and no English reference is taken for another."""
    with gzip.open(shared / "data/passages/languages.jsonl.gz") as lines:
        assert all(detect_language(row["text"]) == row["language"] for row in map(json.loads, lines))
    lines = (shared / "data/cnndm/validation_500.jsonl").read_text("utf-8").splitlines()
    assert {detect_language(json.loads(line)["highlights"]) for line in lines} == {"en"}
