import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from optsum.errors import InputError
from optsum.text import tokens
from optsum.text.settings import TextSettings
from optsum.text.tokens import Tokenizer, length, tokenize, words


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_follows_the_official_rule(text):
    """Letters and digits make tokens and all else parts them, also beside other scripts."""
    expected = re.findall("[a-z0-9]+", text.lower())
    assert words(text) == expected
    assert words(text + " é") == [*expected, "é"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cafe\u0301 — STRAẞE, İzmir", "café strasse izmir"),
        ("ﬁne Ｗｉｄｅ co\xadop Acme™ ❤️", "fine wide coop acme"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("Привет, 한국어!", "привет 한국어"),
        ("กินดี", "กิ น ดี"),
        ("台風が港を閉鎖した。", "台風 が 港 を 閉鎖 し た"),
        ("今年GDP增长了。", "今年 gdp 增长 了"),
    ],
)
def test_other_scripts(text, expected):
    """Marks stay with their letters, and Chinese and Japanese are cut into words."""
    assert words(text) == expected.split()


def test_character_tokens():
    """Only Chinese and Japanese characters stand alone."""
    assert tokenize("今年GDP增长", TextSettings(characters=True)) == ["今", "年", "gdp", "增", "长"]


def test_stemming():
    """Irregular forms come before Porter, short words stay, and a named language has its own stemmer."""
    assert tokenize("geese went running was") == ["goose", "go", "run", "was"]
    assert tokenize("geese went", TextSettings(stem_exceptions=[("went", "wend")])) == ["gees", "wend"]
    assert tokenize("Häusern", TextSettings(language="German")) == ["haus"]
    assert tokenize("книги", TextSettings(language="uk")) == ["книги"]


def test_stop_words():
    """They go only on request, before stemming, and a given list replaces the built-in one."""
    assert tokenize("this cat") == ["thi", "cat"]
    assert tokenize("this cat", drop_stopwords=True) == ["cat"]
    assert tokenize("this cat", TextSettings(stopwords=frozenset({"CAT"})), True) == ["thi"]
    assert tokenize("die Katze", TextSettings(language="de", stem=False), True) == ["katze"]


def test_remembered_stems_are_bounded(monkeypatch):
    """A stream of new words does not grow the memory."""
    monkeypatch.setattr(tokens, "CACHED_WORDS", 10)
    tokenizer = Tokenizer(TextSettings(), "en", True, False)
    assert tokenizer(" ".join(f"{k}cats" for k in range(99))) == [f"{k}cat" for k in range(99)]
    assert len(tokenizer) <= 10


def test_lengths():
    """Words are as for wc -w, except in Chinese and Japanese."""
    assert [length("a-b café ,", unit) for unit in ("words", "sentences", "chars", "bytes")] == [3, 1, 10, 11]
    assert length("今年GDP增长了。", "words") == 4
    with pytest.raises(InputError, match="'words'"):
        length("a", "word")
