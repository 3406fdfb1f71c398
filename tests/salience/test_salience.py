"""The default summary, its queries, and a user's own scores and forms."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import optsum
from optsum.objectives import Additive
from optsum.registry import find_objective
from optsum.salience.features import Description
from optsum.salience.model import built_in_weights
from optsum.task import Task
from optsum.text.document import Document

NEWS = [
    "Storm closes the northern port",
    "A storm closed the northern port on Monday after two cranes were damaged.",
    "",
    "Photo: The storm closed the northern port on Monday and damaged two cranes.",
    "Repairs to the cranes at the northern port will take at least a month.",
    "The port authority blamed the storm for the worst damage in twenty years.",
    "Shipping firms fear that the closed port will delay their cargo for weeks.",
    "A storm closed the northern port on Monday after two cranes were damaged.",
    "Schools in the town will stay open and buses will carry pupils as usual.",
    "© 2025 Northern Port News. All rights reserved.",
]


@pytest.mark.parametrize(("budget", "unit"), [(500, "words"), (9, "sentences")])
def test_only_prose_is_chosen_and_once(budget, unit):
    """However large the budget, and with indices into the list as given."""
    summary = optsum.summarize(NEWS, budget, unit=unit)
    assert (summary.selected, summary.status) == ([1, 4, 5, 6, 8], "optimal")


def test_others_see_every_sentence_unless_asked():
    """`standalone` gives any objective the same choice, and `sentences=all` takes it from salience."""
    first = Additive([9, 1, 0, 0, 0, 0, 0, 0, 0, 0])
    assert optsum.summarize(NEWS, 1, first, unit="sentences").selected == [0]
    assert optsum.summarize(NEWS, 1, first, unit="sentences", standalone=True).selected == [1]
    assert 9 in optsum.summarize(NEWS, 500, "salience:sentences=all").selected


def test_constraints_reach_past_the_filter():
    """A heading can be forced in, and a copy stands in for a sentence that is forced out."""
    assert optsum.summarize(NEWS, 500, include=[0], exclude=[1]).selected == [0, 4, 5, 6, 7, 8]


@given(st.lists(st.sampled_from([*NEWS, "?!", "the", "Hi.", "A: um", "B:", "港"]), min_size=1).filter(any))
def test_any_text_gets_a_summary(sentences):
    """Even one of debris alone, under either kind of budget."""
    assert optsum.summarize(sentences, 15, query="cranes").text.strip()
    assert optsum.summarize(sentences, 1, unit="sentences").text.strip()


def test_a_sentence_that_stands_alone_is_preferred():
    """Of two that say the same, the one without a pronoun wins although it comes later."""
    rest = "promised new cranes and a higher sea wall for the damaged northern port."
    sentences = [*NEWS[4:7], NEWS[8], f"He {rest}", f"Officials {rest}"]
    assert optsum.summarize(sentences, 14, exclude=range(4)).selected == [5]


def test_length_has_a_price_under_a_budget_in_sentences():
    """Padding does not win, as it does when words are free."""
    padded = NEWS[1][:-1] + ", and gulls, tourists, painters, dogs, cyclists and anglers watched from afar."
    sentences = [padded, NEWS[1], *NEWS[4:7]]
    assert optsum.summarize(sentences, 1, "salience:price=0", unit="sentences").selected == [0]
    assert optsum.summarize(sentences, 1, unit="sentences").selected != [0]


def test_merged_elements_keep_the_value():
    """Each pair of sentences is worth the weights of the distinct words and bigrams in it."""
    task = Task(optsum.Instance("news", sentences=tuple(NEWS)))
    form, text = task.problem(find_objective("salience:sentences=all")).form, Description(task.document)
    words, bigrams = built_in_weights().chances(text)
    words = words**1.5 * np.where(text.is_content, 1, 0.5)
    for pair in combinations(range(len(NEWS)), 2):
        held = text.held_by([token for item in pair for token in [*task.document.tokens()[item], ""]])
        assert form.value(pair) == pytest.approx(words @ held[0] + 3 * bigrams @ held[1])


def test_no_feature_names_a_word():
    """Swapping the content words for others of the same shape changes nothing that the model sees."""
    swapped = [line.replace("torm", "wirl").replace("port", "pier") for line in NEWS[:9]]
    first, second = (
        Description(Document(optsum.Instance("a", sentences=own))) for own in (NEWS[:9], swapped)
    )
    assert np.array_equal(first.words.features, second.words.features)
    assert np.array_equal(first.bigrams.features, second.bigrams.features)


@pytest.mark.parametrize(
    ("objective", "solver"),
    [
        *((name, "greedy") for name in ("salience", "facility-location", "saturated-coverage")),
        *((name, "greedy") for name in ("lin-bilmes", "feature-based", "mcdonald")),
        *(("concepts", name) for name in ("mmr", "lexrank")),
    ],
)
def test_a_query_steers_the_summary(objective, solver):
    """As an option or as the instance's own, and the option wins."""
    sentences = (NEWS[1], *NEWS[4:7], NEWS[8])

    def chosen(own="", **options):
        instance = optsum.Instance("news", sentences=sentences, query=own)
        summary = optsum.summarize(instance, 1, objective, solver, unit="sentences", **options)
        assert not summary.row["note"]
        return summary.selected

    assert chosen() != [4] == chosen(query="school buses") == chosen("Are schools open?")
    assert chosen("Are schools open?", query="cargo delays") == [3]


def test_a_query_without_effect_is_reported():
    """The summary is then the generic one."""
    missed = optsum.summarize(NEWS, 30, query="zebras")
    assert missed.selected == optsum.summarize(NEWS, 30).selected and "key words" in missed.row["note"]
    assert "take none" in optsum.summarize(NEWS, 30, "concepts", query="schools").row["note"]


FACTS = ["Rain fell all night.", "Heavy rain fell all night.", "Schools closed.", "Ferries waited."]


@pytest.mark.parametrize("scores", [[0.9, 0.8, 0.01, 0.02], np.array([-1.0, -2, -9, -8])])
def test_own_scores_give_no_repeats(scores):
    """A near copy loses even to a far lower score, and scores may be negative."""
    assert optsum.summarize(FACTS, 2, scores=scores, unit="sentences").selected == [0, 3]


def test_own_scores_add_up_where_nothing_is_shared():
    """From a named field too; a copy stands in where the better sentence does not fit."""
    instance = optsum.Instance("facts", sentences=tuple(FACTS), extra={"p": [4, 5, 3, 2]})
    assert optsum.summarize(instance, 9, "scores:field=p").value == pytest.approx(10)
    assert optsum.summarize(instance, 9, "scores:field=p:per=word").value == pytest.approx(35)
    assert optsum.summarize(FACTS, 4, scores=[4, 5, 1, 1]).selected == [0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [1, 2]}, "2 numbers for 4 sentences"),
        ({"scores": [1, 2, 3, np.nan]}, "scores"),
        ({"scores": [1, 2, 3, 4], "objective": "concepts"}, "takes no scores"),
        ({"objective": "scores"}, "no field 'scores'"),
        ({"objective": Additive([1, 2])}, "2 items, but there are 4 sentences"),
    ],
)
def test_scores_and_forms_must_fit_the_text(arguments, message):
    """Each mistake is named."""
    with pytest.raises(optsum.InputError, match=message):
        optsum.summarize(FACTS, **arguments)
