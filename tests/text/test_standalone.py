"""Which sentences can stand in a summary."""

import pytest

from optsum.instance import Instance
from optsum.text.document import Document
from optsum.text.settings import TextSettings
from optsum.text.standalone import DEBRIS, WHOLE, standing

PROSE = (
    "A storm closed the northern port on Monday after two cranes were damaged.",
    "Ferries will use the southern pier until the repairs are done next month.",
    "The harbour master said that nobody had been hurt during the long night.",
)


def judged(*sentences, language="en"):
    return standing(Document(Instance("text", sentences=sentences), TextSettings(language=language)))


@pytest.mark.parametrize(
    "line",
    [
        "Storm closes the northern port for the second time this year",
        "Why Did The Storm Close The Northern Port Again?",
        "LONDON, March 3 (Reuters) -",
        "Figure 2: Cranes at the northern port after the storm on Monday.",
        "Photo: A ferry waits at the southern pier during the storm.",
        "A ferry waits at the southern pier during the storm. (AP Photo/Port Office)",
        "The northern port is seen from a ferry on Monday, March 3, 2025.",
        "Copyright 2025 Harbour News, whose stories may not be copied or sold.",
        "© Harbour News and its partners in the northern region.",
        "The port lists the ships that wait like this, for example:",
        "ships = port.waiting(day=1); print(ships[0], len(ships)).",
        "Uh, hmm, yeah, okay.",
    ],
)
def test_debris(line):
    """Headings, datelines, captions, notices, code and fillers are told from the prose round them."""
    assert judged(PROSE[0], line, *PROSE[1:]).grades.tolist() == [WHOLE, DEBRIS, WHOLE, WHOLE]


@pytest.mark.parametrize(
    "line",
    [
        "Copyright law does not protect the timetables that the ferry companies publish.",
        "Table 2 shows that the southern pier can take only half of the ferries.",
        "Several mistakes contributed to this failure of the two northern cranes.",
        "$5 million will be needed to repair the two cranes at the northern port.",
        "Published in 1990, the harbour plan did not foresee storms of this size.",
        "The mayor said: “The port (and the pier) will reopen before the summer.”",
        "Repairs to such cranes usually take several months to finish.[12]",
    ],
)
def test_prose_that_looks_like_debris(line):
    """A word or sign that marks debris elsewhere does not condemn a real sentence."""
    assert judged(*PROSE, line).grades[-1] == WHOLE


def test_speakers():
    """A label is no content, and belongs to the sentences that follow it too."""
    found = judged(
        "Chair: Mm-hmm.",
        "Harbour Master:",
        PROSE[0],
        "Chair: Right, well, I think so.",
        "Harbour Master: Yes.",
    )
    assert found.grades.tolist() == [DEBRIS, DEBRIS, WHOLE, DEBRIS, DEBRIS]
    assert found.speakers[2] == "Harbour Master" and found.named_in("what did the chair say?") == {"Chair"}


def test_text_without_full_stops_has_no_headings():
    """A missing stop means nothing where all are missing."""
    assert (judged(*(line[:-1].lower() for line in PROSE)).grades == WHOLE).all()


@pytest.mark.parametrize(
    ("language", "leans", "stands"),
    [
        ("en", "But they will wait.", "Butter will wait."),
        ("en", "This is bad.", "This paper is short."),
        ("en", '"We will wait," she said.', '"We will wait," the mayor said.'),
        ("de", "Deshalb warten sie.", "Das Schiff wartet."),
        ("ja", "しかし港は閉鎖された。", "港は閉鎖された。"),
    ],
)
def test_leaning(language, leans, stands):
    """A pronoun or a conjunction needs the sentence before it."""
    assert judged(PROSE[0], leans, stands, language=language).leaning.tolist() == [False, True, False]
