import json

import pytest

from optsum.io.instances import read_instances

TURNS = [{"speaker": "Ann", "content": "The port closed. Why?"}, {"speaker": "Bo", "content": "A storm."}]
MEETING = {
    "general_query_list": [{"query": "What happened?", "answer": "Port shut"}],
    "specific_query_list": [{"query": "Why?", "answer": "Storm"}],
    "meeting_transcripts": TURNS,
}


@pytest.fixture
def records(read):
    return lambda value, **options: read("a.json", json.dumps(value), **options)


def test_a_meeting_gives_an_instance_for_each_query(records):
    """Turns are found under any name, and each answer is the reference of its own query alone."""
    found = records(MEETING)
    assert [(x.id, x.query, x.references) for x in found] == [
        ("a/1", "What happened?", ("Port shut",)),
        ("a/2", "Why?", ("Storm",)),
    ]
    assert found[0].documents == ("Ann: The port closed. Why?\n\nBo: A storm.",) and not found[0].extra


def test_paths(records):
    """Field options take JMESPath, commas inside brackets included."""
    options = {"references_field": "general_query_list[].answer"}
    (found,) = records(MEETING, text_field="meeting_transcripts[].content", **options)
    assert (found.documents, found.references) == (("The port closed. Why?\n\nA storm.",), ("Port shut",))
    (found,) = records(
        MEETING, sentences_field="meeting_transcripts[].join('> ', [speaker, content])", **options
    )
    assert found.sentences == ("Ann> The port closed. Why?", "Bo> A storm.")


def test_the_start_of_a_path_has_no_second_role(records):
    """`output` is a usual name for references, but here it holds the source."""
    assert records({"output": {"text": "A."}}, text_field="output.text")[0].references == ()


def test_queries_by_path(records):
    """A path to several queries pairs them with the references, or says that it cannot."""
    record = {"text": "A.", "qa": [{"q": "Who?", "a": ["x", "y"]}, {"q": "Why?", "a": ["z"]}]}
    found = records(record, query_field="qa[].q", references_field="qa[].a")
    assert [(x.query, x.references) for x in found] == [("Who?", ("x", "y")), ("Why?", ("z",))]
    assert "one entry for each" in records(record, query_field="qa[].q", references_field="qa[].a[]")[0]


@pytest.mark.parametrize(
    ("record", "sentences", "documents", "references"),
    [
        ({"src": [["a", "b", "."], ["c", "d"]], "tgt": [["e"], ["f"]]}, ("a b .", "c d"), (), ("e\nf",)),
        ({"tokens": ["Cats", "sleep", "."], "target": ["cats", "nap"]}, (), ("Cats sleep .",), ("cats nap",)),
        ({"documents": [[["a", "b"], ["c", "d"]], [["e", "f"]]]}, (), ("a b\n\nc d", "e f"), ()),
        ({"sentences": [["台風", "が", "来た", "。"]]}, ("台風が来た。",), (), ()),
        ({"sentences": [{"tokens": ["a", "b"]}, {"text": "c"}]}, ("a b", "c"), (), ()),
        (
            {"text": [["是的。", "好。"], ["下雨了。", "对。"]]},
            ("是的。", "好。", "下雨了。", "对。"),
            (),
            (),
        ),
        ({"sentences": list("abcdefgh.")}, tuple("abcdefgh."), (), ()),
        ({"text": "A.", "references": ["yes", "no"]}, (), ("A.",), ("yes", "no")),
        ({"text": ["Cats sleep. Dogs bark."]}, (), ("Cats sleep. Dogs bark.",), ()),
        ({"text": ["Cats sleep. Dogs bark."], "costs": [1]}, ("Cats sleep. Dogs bark.",), (), ()),
        (
            {"text": ["Cats sleep. Dogs bark.", "Rain fell."]},
            ("Cats sleep. Dogs bark.", "Rain fell."),
            (),
            (),
        ),
        ({"article": "A.\n@highlight\nB"}, (), ("A.",), ("B",)),
    ],
)
def test_lists(records, record, sentences, documents, references):
    """Tokens are joined and paragraphs left to be split, but short sentences stay as they are given."""
    (found,) = records(record)
    assert (found.sentences, found.documents, found.references) == (sentences, documents, references)


@pytest.mark.parametrize(
    ("value", "options"),
    [
        ({"doc1": {"text": "A."}, "doc2": {"text": "B."}}, {}),
        ({"doc1": {"x": {"y": "A."}}, "doc2": {"x": {"y": "B."}}}, {"text_field": "x.y"}),
        ({"id": {"0": "doc1", "1": "doc2"}, "text": {"0": "A.", "1": "B."}}, {}),
        ({"doc1": "A.", "doc2": "B."}, {"records_field": "@"}),
        ({"test": [{"id": "doc1", "text": "A."}, {"id": "doc2", "text": "B."}]}, {"records_field": "test"}),
    ],
)
def test_many_records_in_one_object(records, value, options):
    """By id, by column, or where an option says."""
    assert [(x.id, x.documents) for x in records(value, **options)] == [("doc1", ("A.",)), ("doc2", ("B.",))]


def test_one_record_of_objects(records):
    """Usual names are no ids."""
    (found,) = records({"document": {"text": "A."}, "summary": {"text": "B."}})
    assert (found.documents, found.references) == (("A.",), ("B.",))


@pytest.mark.parametrize(
    ("value", "options", "cause"),
    [
        ({"train": [{"text": "A b."}], "test": [{"text": "B."}]}, {}, "--text-field 'train[].text', or"),
        ({"first": TURNS, "second": TURNS}, {}, "--text-field 'first[].content'"),
        ({"a": {"b": "A."}}, {"text_field": "a.c"}, "no field 'a.c'"),
        ({"a": {"b": "A."}}, {"text_field": "a.[b"}, "nor a JMESPath expression"),
        ({"a": []}, {"records_field": "b"}, "leads to no records"),
    ],
)
def test_refusals(records, value, options, cause):
    """What could mean two things, or leads nowhere, is refused with the option that settles it."""
    (message,) = records(value, **options)
    assert message.startswith("a.json") and cause in message


def test_qmsum(shared):
    """The 35 validation meetings have the 272 queries that the data set's authors count."""
    found = list(read_instances(shared / "data/qmsum"))
    assert len(found) == 272 and all(x.query and len(x.references) == len(x.documents) == 1 for x in found)
