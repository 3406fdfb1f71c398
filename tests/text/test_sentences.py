import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from optsum.text.sentences import split_sentences
from optsum.text.settings import TextSettings

STORY = [
    "The storm closed the port of Marlow on Sunday, and the harbour master, Dr. Ann Lee, sent ships home.",
    "Schools reopen on Monday.",
    "Repairs to the North Pier will cost $3.5 million and take most of the winter, the council said.",
]
PARAGRAPH = " ".join(STORY)


@pytest.mark.parametrize(
    ("sentences", "between"),
    [
        (["Cats sleep.", "Dogs bark."], " "),
        (["THE STORM CLOSED THE PORT.", "SCHOOLS REOPEN."], " "),
        (["Dr. Lee paid $3.50 at 5 p.m. on Monday.", "She left."], " "),
        (["so what ?", "it is fine ."], " "),
        (["1. Boil the water.", "2. Add the rice."], " "),
        (["台風が港を閉鎖した。", "学校は月曜日に再開する。"], ""),
        (["彼は「行く。帰る。」と言った。", "雨だ。"], ""),
        (["今年GDP增长了。", "物价下降了。"], ""),
        (["यह घर है।", "वह बड़ा है।"], " "),
        (["battery lasts long", "screen is too dim", "shipping was fast"], "\n"),
        (
            ["the battery lasts for two whole days", "the screen is too dim in the sunlight", "it is cheap"],
            "\r\n",
        ),
        (
            ["the battery lasts for two whole days", "the screen is too dim in the sunlight", "it is cheap!"],
            "\n",
        ),
        (["Great battery", "Dim screen", "I love it."], "\r"),
        (["Findings:", "- the battery lasts for two whole days", "- the screen is dim."], "\n"),
        (["電池が長持ちする", "画面が暗い"], "\n"),
    ],
)
def test_known_sentences(sentences, between):
    """Ordinary text comes apart where a reader would cut it."""
    assert split_sentences(between.join(sentences)) == sentences


@pytest.mark.parametrize("width", [40, 55, 70, 80, 120])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hard_wraps(width, newline):
    """Wrapping changes nothing, in any case of letters."""
    for case in str, str.lower, str.upper:
        text = case(PARAGRAPH)
        assert split_sentences(newline.join(textwrap.wrap(text, width))) == split_sentences(text)
    assert split_sentences(PARAGRAPH) == STORY


@pytest.mark.parametrize(
    "text",
    [
        "The harbour master closed the port and sent the well-known ferries home.",
        "The harbour master closed the port on Sunday and gave the following reasons for it:",
    ],
)
def test_wrapped_at_a_hyphen_or_without_a_full_stop(text):
    """Neither gains a space or a cut."""
    assert split_sentences(textwrap.fill(text, 55)) == [text]


def test_wrapped_japanese_gains_no_spaces():
    """A break inside a Japanese word leaves nothing behind."""
    sentences = [
        "大型の台風が日曜日の朝に上陸し、県内のすべての港が閉鎖された。",
        "学校は月曜日に再開する予定だ。",
    ]
    assert split_sentences(textwrap.fill("".join(sentences), 20)) == sentences


@pytest.mark.parametrize(
    "title",
    ["Storm closes port", "STORM", "Storm Closes the Port of Marlow and Sends Every Single Ferry Home"],
)
@pytest.mark.parametrize("body", [PARAGRAPH, textwrap.fill(PARAGRAPH, 66)])
def test_title_line(title, body):
    """A title is not glued to the first sentence."""
    assert split_sentences(f"{title}\n{body}") == [title, *STORY]


def test_accents_are_composed():
    """Decomposed accents and a byte-order mark leave no trace."""
    assert split_sentences("\ufeffLe cafe\u0301 ferme. Il pleut.") == ["Le café ferme.", "Il pleut."]


def test_lines_mode():
    """Each non-empty line is one sentence, whatever it holds."""
    assert split_sentences(" A b. C d.\r\n\r\ne\n", TextSettings(split="lines")) == ["A b. C d.", "e"]


def test_stray_quotation_marks():
    """Two marks far apart do not make one sentence of all between them."""
    sentences = ['He said "wait.', *STORY, *STORY, 'Then it ended."', "We left."]
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences", [[s + " " for s in STORY] * 400, ["猫が寝る。", "犬" * 2500 + "。"] * 20]
)
def test_text_longer_than_a_window(sentences):
    """The edges of the windows cut no sentence."""
    assert split_sentences("".join(sentences)) == [sentence.strip() for sentence in sentences]


@given(
    st.lists(st.sampled_from([*"aB1.?\"'( \n\r\t。猫「」と\x1c\xa0", "Go on. ", "word " * 70])).map("".join)
)
def test_nothing_is_lost(text):
    """The sentences hold every character but white space, in order, and none is empty."""
    sentences = split_sentences(text)
    assert all(sentences) and "".join("".join(sentences).split()) == "".join(text.split())


def test_real_articles_survive_wrapping(shared):
    """Nearly all news articles give the same sentences at 70 columns."""
    lines = (shared / "data/cnndm/validation_500.jsonl").read_text("utf-8").splitlines()[:100]
    articles = [" ".join(json.loads(line)["article"].split()) for line in lines]
    wrap = textwrap.TextWrapper(break_on_hyphens=False, break_long_words=False).fill
    assert sum(split_sentences(wrap(text)) == split_sentences(text) for text in articles) >= 98
