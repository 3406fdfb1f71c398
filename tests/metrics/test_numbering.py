"""The lexicon's memory of words never changes a result."""

from optsum.metrics import numbering
from optsum.text.settings import TextSettings
from optsum.text.tokens import tokenize


def test_numbers_follow_the_tokenizer_across_batches_and_fresh_starts(monkeypatch):
    """With room for few words the table is emptied many times, and equal tokens still get equal numbers."""
    monkeypatch.setattr(numbering, "CACHED_WORDS", 300)
    lexicon = numbering.Lexicon(TextSettings(), "en")
    for batch in range(60):
        text = " ".join(f"Running w{batch + i} runs longerword{batch * i}" for i in range(batch + 1))
        numbers = {}
        expected = [numbers.setdefault(token, len(numbers) + 1) for token in tokenize(text)]
        assert lexicon.number([text]).tokens.tolist() == expected
