import math

import pytest
import sacrebleu

from optsum.errors import InputError
from optsum.metrics.bleu import bleu, score
from optsum.metrics.settings import MetricSettings
from optsum.metrics.texts import Case


def test_worked_example():
    """The precisions are 4/5, 3/4, 2/3 and 1/2, and the summary is a word short."""
    expected = 100 * math.exp(1 - 6 / 5) * (1 / 5) ** 0.25
    assert bleu(["a b\nc d x"], ["<t> a b c d e f </t>"]).score == pytest.approx(expected)


def test_varying_numbers_of_references():
    """A second reference counts where there is one."""
    assert bleu(["a b c d", "e f g h"], [["x y", "a b c d"], ["e f g h"]]).score == pytest.approx(100)


@pytest.mark.parametrize(
    ("summary", "reference", "name"),
    [("台風が港を閉鎖した", "台風が港を閉鎖する", "char"), ("今年物价下降了", "今年物价下降很多", "zh")],
)
def test_unspaced_scripts_get_partial_credit(summary, reference, name):
    """A sentence without spaces is not one token."""
    score, signature = bleu([summary], [reference])
    assert 50 < score < 100 and f"tok:{name}" in signature


def test_no_summaries():
    """An empty corpus has no score."""
    with pytest.raises(InputError, match="no summaries"):
        bleu([], [])


def test_summaries_of_one_text_share_its_counts():
    """In a row or alone, each has sacrebleu's own sentence score."""
    references = ("The storm closed the old port.", "A storm shut it.")
    cases = [Case("The storm closed it.", references), Case("A port", references), Case("It shut", ("It",))]
    expected = [sacrebleu.sentence_bleu(case.summary, list(case.references)).score for case in cases]
    assert [value["sentence"] for value in score(cases, MetricSettings())] == pytest.approx(expected)
