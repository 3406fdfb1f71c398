from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

import optsum
from optsum.io.alignments import Aligned
from optsum.task import Task
from optsum.translation.segmentation import consistent_blocks, segmented


def most_phrases(links, size):
    """By trying every cut of the linked target words."""
    linked = sorted({j for _, j in links})
    for count in range(len(linked), 0, -1):
        for cuts in combinations(linked[1:], count - 1):
            parts = [[i for i, j in links if a <= j < b] for a, b in zip((0, *cuts), (*cuts, size))]
            if all(max(p) < min(q) or max(q) < min(p) for p, q in combinations(parts, 2)):
                return count


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 6)), min_size=1, max_size=7))
def test_blocks_are_the_finest_consistent_cut(links):
    """Every word, aligned or not, is in one phrase, no link leaves a phrase, and no cut has more phrases."""
    blocks = consistent_blocks(Aligned(("s",) * 6, ("t",) * 7, tuple(links)))
    assert [j for block in blocks for j in range(block.first, block.last)] == list(range(7))
    assert sorted(i for block in blocks for i in range(block.start, block.end)) == list(range(6))
    assert all((b.start <= i < b.end) == (b.first <= j < b.last) for i, j in links for b in blocks)
    assert len(blocks) == most_phrases(links, 7)


def texts(instance):
    return [
        ([phrase.target for phrase in phrases], closing) for phrases, closing in segmented(Task(instance))
    ]


def test_text_is_aligned_with_itself():
    """Function words go with their content word, commas with the word before, and the full stop apart."""
    assert texts(optsum.Instance("x", sentences=("The storm , it seems, closed the port.", "", "?"))) == [
        (["The storm ,", "it seems,", "closed", "the port"], "."),
        ([], ""),
        (["?"], ""),
    ]
    assert texts(optsum.Instance("x", sentences=("台风关闭了港口。",))) == [
        (["台风", "关闭了", "港口"], "。")
    ]


def test_unaligned_words():
    """An unaligned particle stays with the word before it, and any other word goes with the next."""
    instance = optsum.translated(["closed port"], ["关闭 了 整个 港口"], ["0-0 1-3"])
    assert texts(instance) == [(["关闭了", "整个港口"], "")]


def test_a_sentence_without_links_is_one_phrase():
    """It can be chosen whole, but nothing says how to cut it."""
    instance = optsum.translated(["x y", "x y"], ["cats sleep", "dogs bark"], ["0-0 1-1", ""])
    assert texts(instance) == [(["cats", "sleep"], ""), (["dogs bark"], "")]
