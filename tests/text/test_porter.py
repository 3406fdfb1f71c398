import pytest
import Stemmer

from optsum.text.porter import official_porter, step_by_step
from optsum.text.tokens import words


@pytest.mark.parametrize(
    ("word", "stem"),
    [
        ("agreements", "agreem"),
        ("documents", "docum"),
        ("professional", "profess"),
        ("technology", "technolog"),
        ("possibly", "possibl"),
        ("trekking", "trek"),
    ],
)
def test_where_the_official_stemmer_departs(word, stem):
    """The stems are those of the Perl script, not those of the published algorithm."""
    assert official_porter()(word) == stem != Stemmer.Stemmer("porter").stemWord(word)


def test_the_short_cut_changes_no_stem(shared):
    """The library and our own steps agree wherever the library is trusted."""
    text = (shared / "data/cnndm/validation_500.jsonl").read_text("utf-8")
    vocabulary = [word for word in set(words(text)) if len(word) > 3]
    assert list(map(official_porter(), vocabulary)) == list(map(step_by_step, vocabulary))
