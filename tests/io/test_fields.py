import json

import pytest


@pytest.fixture
def record(read):
    return lambda fields, **options: read("a.jsonl", json.dumps(fields), **options)[0]


@pytest.mark.parametrize(
    "names",
    [
        "article highlights",
        "document summary",
        "dialogue summary",
        "source target",
        "article abstract",
        "Text Summary",
    ],
)
def test_usual_names(record, names):
    """The common summarization sets need no options."""
    found = record(dict(zip(names.split(), ["Long.", "Short."])))
    assert (found.id, found.documents, found.references, found.extra) == ("a", ("Long.",), ("Short.",), {})


def test_lists(record):
    """Sentences keep their positions; the field's name tells several references from one in sentences."""
    found = record({"source": ["", "a", None, "b"], "target": ["x", ["y", "z"]], "id": 0})
    assert (found.id, found.sentences, found.references) == ("0", ("", "a", "", "b"), ("x", "y\nz"))
    found = record({"context": [["a", "b"], ["c"]], "highlights": ["x", "y"]})
    assert (found.sentences, found.references) == (("a", "b", "c"), ("x\ny",))


def test_separators_inside_text(record):
    """Multi-News bars part documents, and <t> tags part a reference's sentences."""
    found = record({"document": "A. NEWLINE_CHAR B. ||||| C. |||||", "summary": "<t> x </t> <t> y </t>"})
    assert (found.documents, found.references) == (("A. \n B.", "C."), ("x\ny",))


def test_other_fields_are_kept(record):
    """What has no role goes to `extra`, a summary beside references included."""
    extra = {"summary": "s", "topic": "q", "parents": [-1, 0], "unit": "words"}
    found = record({"sentences": ["a", "b"], "references": ["r"], "costs": [1, 2.5], "budget": 0} | extra)
    assert (found.costs, found.budget, found.extra) == ((1, 2.5), 0, extra)


def test_options_name_fields(record):
    """Options beat the usual names, and take globs and lists."""
    fields = {"key": "k", "text": "no", "p1": "A.", "p2": "", "p3": "B.", "g": "x", "h": "y"}
    found = record(fields, id_field="key", text_field="p*", references_field=["g", "h"])
    assert (found.id, found.documents, found.references) == ("k", ("A.", "B."), ("x", "y"))
    assert record(fields, text_field="txet").startswith("a.jsonl:1: no field 'txet' among 'key', 'text'")


def test_mixed_table(read):
    """Each row uses the column that it fills; rows with no id are numbered."""
    first, second = read("a.csv", 'sentences,text\n"[""a""]",\n,Words.\n')
    assert (first.id, first.sentences, second.id, second.documents) == ("a:1", ("a",), "a:2", ("Words.",))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sentences": []}, "no sentences"),
        ({"text": None}, "no sentences"),
        ({"text": 5}, "'text' must hold text"),
        ({"text": "a", "references": [1]}, "'references' must hold text"),
        ({"sentences": ["a"], "costs": [1, 2]}, "2 costs for 1 items"),
        ({"sets": [[0]]}, 'needs an "objective"'),
        ({"objective": "coverage", "sets": [[0], [1]], "costs": [1, -1]}, "costs[1] is negative"),
        ({"objective": "coverage", "sets": [[0], [2]], "weights": [1, 1]}, "sets[1] holds 2"),
        ({"objective": "coverage", "sets": [[0.5]]}, "sets[0] holds 0.5"),
        ({"objective": "coverage", "sets": []}, "no items"),
        ({"objective": "coverage", "sets": [[0]], "budget": "lots"}, "budget must be a finite number"),
        ({"objective": "f", "similarity": [[1, 2], [3]]}, "similarity[1] has 1 numbers"),
        ({"objective": "f", "similarity": [[1.0, 2.0], [3.0, float("nan")]]}, "similarity[1][1] must be"),
        ({"objective": "f", "similarity": [[1, None]]}, "similarity[0][1] must be"),
    ],
)
def test_refusals(record, fields, cause):
    """A bad record's message names the file, the line and the place."""
    message = record(fields)
    assert message.startswith("a.jsonl:1: ") and cause in message


def test_numeric(record):
    """Any objective name passes with its data; costs and budget move to the instance."""
    found = record({"objective": "mine", "similarity": [[1, 0.5]], "alpha": 0.1, "costs": [2], "budget": 3})
    assert found.numeric.pop("similarity").tolist() == [[1, 0.5]]
    assert (found.numeric, found.costs, found.budget) == ({"objective": "mine", "alpha": 0.1}, (2,), 3)


def test_a_record_brings_its_query(record):
    """The field `query`, or the one named, is the query; a query's number is none."""
    assert record({"text": "Rain.", "Query": "weather"}).query == "weather"
    assert record({"text": "Rain.", "q": "why"}, query_field="q").query == "why"
    assert record({"text": "Rain.", "query": 7}).query == ""
