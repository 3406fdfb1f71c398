import subprocess
import sys

import pytest

from optsum.errors import InputError
from optsum.text.settings import TextSettings, parse_exceptions, parse_stopwords


def test_languages_by_code_or_name():
    """Spellings of one language give equal settings, and a slip gets a suggestion."""
    assert len({TextSettings(language=name) for name in ("de", "German", "de-AT")}) == 1
    with pytest.raises(InputError, match="'german'"):
        TextSettings(language="germen")
    with pytest.raises(InputError, match="'lines'"):
        TextSettings(split="line")


@pytest.mark.parametrize("text", ["the\nüber\n", "# mine\r\nThe\r\n\r\nU\u0308ber ", '"the", über;'])
def test_stop_word_files(text):
    """Separators, comments, case and composition do not matter."""
    assert parse_stopwords(text) == {"the", "über"}


def test_exception_files():
    """The first base of the last line for a form wins, and a line without one is named."""
    assert parse_exceptions(["best good\r\n\r\nMice mouse\n", "best well good"]) == (
        ("best", "well"),
        ("mice", "mouse"),
    )
    with pytest.raises(InputError, match="noun.exc:2"):
        parse_exceptions("mice mouse\ngeese\n", "noun.exc")


def test_imports_stay_light():
    """Settings need no NumPy, and English text no compiler or segmenter."""
    code = """
import sys, optsum.text.settings
assert "numpy" not in sys.modules
from optsum.text.document import Document, Instance
Document(Instance("x", documents=("Cafés close. Dogs bark.",))).similarity
assert not {"numba", "sklearn", "janome", "rjieba"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
