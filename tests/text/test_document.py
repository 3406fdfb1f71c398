import csv
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

from optsum.errors import InputError, NotApplicable
from optsum.instance import Instance
from optsum.text import document as module
from optsum.text.document import Document
from optsum.text.settings import TextSettings


def of(*sentences, references=(), **settings):
    return Document(Instance("x", "x.txt", sentences, references=references), TextSettings(**settings))


def test_sentences_and_sources():
    """Documents are split one by one; a given list stays as given."""
    cluster = Document(Instance("x", documents=("Cats sleep. Dogs bark.", "", "Hens lay eggs.")))
    assert cluster.sources.tolist() == [0, 0, 2] and cluster.costs("words").tolist() == [2, 2, 3]
    assert of("", " A. B. ").sentences == ["", " A. B. "]


@pytest.mark.parametrize("fields", [{}, {"documents": (" \n",)}, {"sentences": ("",)}])
def test_no_sentences(fields):
    """The error names the file."""
    with pytest.raises(InputError, match="empty.txt:3"):
        Document(Instance("x", "empty.txt:3", **fields)).tokens()


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=5), st.integers(1, 4))
def test_counts(sentences, n):
    """Each row holds just its own sentence's n-grams."""
    sentences = [*sentences, ["a"]]
    counts, grams = of(*map(" ".join, sentences)).counts(n)
    for row, tokens in zip(counts.toarray(), sentences, strict=True):
        expected = Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))
        assert Counter(dict(zip(grams, row))) == expected


def test_reference_counts():
    """A reference's n-grams cross its sentence ends; a sentence's do not."""
    counts, wanted, totals = of("x a b", "", "c a b a b", references=("a b\nc", "a b")).reference_counts(2)
    assert counts.toarray().tolist() == [[1, 0], [0, 0], [2, 0]]
    assert wanted.tolist() == [[1, 1], [1, 0]] and totals.tolist() == [2, 0, 4]
    assert of("a b", references=("a b",), stopwords={"b"}).reference_counts(1)[1].tolist() == [[1]]
    with pytest.raises(NotApplicable):
        of("a").reference_counts(1)


def test_opinosis_optima(shared):
    """An integer program on the counts and costs reproduces optima computed elsewhere."""
    with (shared / "expected/opinosis-rouge-optima.csv").open() as file:
        rows = list(csv.DictReader(file))[::17]
    for row in rows:
        folder, name = shared / "data/opinosis", row["instance"]
        text = (folder / f"topics/{name}.txt.data").read_text("cp1252")
        references = tuple(path.read_text("cp1252") for path in (folder / "summaries-gold" / name).iterdir())
        instance = Instance(name, documents=(text,), references=references)
        document = Document(instance, TextSettings(split="lines", stem=False))
        counts, wanted, _ = document.reference_counts(int(row["n"]))
        reference, gram = wanted.nonzero()
        is_hit = np.r_[np.zeros(counts.shape[0]), np.ones(len(gram))]
        constraints = [
            LinearConstraint(np.c_[-counts.toarray().T[gram], np.eye(len(gram))], ub=0),
            LinearConstraint(np.r_[document.costs("words"), 0 * gram], ub=int(row["budget"])),
        ]
        bounds = 0, np.r_[np.ones(counts.shape[0]), wanted[reference, gram]]
        best = milp(-is_hit, constraints=constraints, integrality=1 - is_hit, bounds=bounds)
        assert -best.fun / wanted.sum() == pytest.approx(float(row["optimum"])), row


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (("of the cats", "the cat"), [[1], [1]]),
        (("Cats.", "Dogs.", "The."), [[1, 0], [0, 1], [0, 0]]),
        (("of the", "the"), [[1, 1], [0, 1]]),
        (("...",), [[]]),
    ],
)
def test_concepts(sentences, expected):
    """Bigrams with a content word; else content words; else any words."""
    assert of(*sentences).concepts().toarray().tolist() == expected


def test_tfidf_and_similarity():
    """The cosine is as worked out from the formula; stop words count only when there is nothing else."""
    common, rare = 1 + np.log(4 / 3), 1 + np.log(4 / 2)
    cosine = 2 * common / np.hypot(2 * common, rare)
    found = of("The cats, a cat and a dog", "the cat", "of the").similarity.toarray()
    assert found == pytest.approx(np.array([[1, cosine, 0], [cosine, 1, 0], [0, 0, 0]]))
    assert of("It is.").similarity.toarray() == pytest.approx(np.ones((1, 1)))
    assert of("...").similarity.toarray().tolist() == [[0]]


def test_too_many_similarities(monkeypatch):
    """The limit is on the pairs that can share a word, not on the sentences."""
    monkeypatch.setattr(module, "MAX_SIMILARITIES", 50)
    assert of(*(f"w{k}" for k in range(9))).similarity.nnz == 9
    with pytest.raises(InputError, match="x.txt: 9 sentences"):
        _ = of(*["cat"] * 9).similarity


def test_language_is_that_of_the_whole_text():
    """A Japanese sentence without kana is still Japanese, and one Chinese name leaves English alone."""
    assert of("台風が港を閉鎖した。", "学校再開").language == "ja"
    assert of("The city of 北京 is large.").language == "en"
