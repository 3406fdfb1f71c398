from hypothesis import example, given, settings
from hypothesis import strategies as st

from optsum.io.fields import to_instance
from optsum.io.options import DEFAULTS
from optsum.io.plain_records import plain_instance
from optsum.io.records import Record

PIECES = ["a", " ", "\n", "e\u0301", "<t>", "|||||", "\n@highlight\nb", "[CLS] [SEP]", "[1]"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
VALUES = TEXTS | st.sampled_from([None, 7, 7.0, True, ["a", "b"]])


@settings(max_examples=300)
@example({"text": "a", "id": 7, "summary": "b", "other": 1})
@given(st.fixed_dictionaries({"text": TEXTS}, optional=dict.fromkeys(["id", "summary", "other"], VALUES)))
def test_the_short_cut_changes_nothing(fields):
    """Where it applies, it gives what the general reader does, and it applies to a plain record."""
    short = plain_instance(Record("a:1", fields), "1", DEFAULTS)
    assert short is None or short == to_instance(fields, "1", "a:1", DEFAULTS)
    assert short or fields != {"text": "a", "id": 7, "summary": "b", "other": 1}
