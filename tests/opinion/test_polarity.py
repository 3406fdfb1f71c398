"""Each sentence gets the polarity that a reader would give it."""

import pytest

import optsum
from optsum.opinion.lexicon import load_lexicon
from optsum.opinion.sentences import Opinions
from optsum.text.document import Document


def polarity(sentence, lexicon=None):
    document = Document(optsum.Instance("text", sentences=(sentence,)))
    return Opinions(document, lexicon and load_lexicon(lexicon), None).polarities[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "The T-shirt is great.",
        "AT&T has great coverage.",
        "Mr T is great.",
        "No doubt a great film.",
        "Without a doubt great.",
        "No wonder everyone loves it.",
        "It never fails to impress.",
        "Not only great, but handy.",
        "Not just good but great.",
        "The stay couldn't have been better.",
        "A no-nonsense, no-frills great phone.",
        "It isn't bad.",
    ],
)
def test_what_only_looks_negative(sentence):
    """A lone t is no negation, and some phrases with one negate nothing after them."""
    assert polarity(sentence) == "positive"


@pytest.mark.parametrize(
    "negated",
    ["isn't", "isn\u2019t", "is n't", "isnt", "arent", "wouldnt be", "is not", "is hardly", "is not very"],
)
def test_negation_however_it_is_typed(negated):
    """With any apostrophe or none, and as tokenized corpora have it."""
    assert polarity(f"It {negated} great.") == "negative"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The staff were not rude.", "positive"),
        ("We have a room in a hotel.", "neutral"),
        ("We won't come.", "neutral"),
        ("We won.", "positive"),
        ("I can't stand it.", "negative"),
        ("Shares are down.", "negative"),
    ],
)
def test_function_words_have_no_score(sentence, expected):
    """As in SentiWordNet, the lexicon scores them; they count only within its phrases."""
    scores = {"not": -0.6, "a": -0.1, "have": -0.2, "rude": -0.3, "won": 1, "can't stand": -1, "down": -1}
    assert polarity(sentence, scores) == expected
