"""Stemmers: that of ROUGE-1.5.5 for English, Snowball for other languages."""

from collections.abc import Callable, Collection
from importlib.resources import files

import Stemmer

from optsum.text.languages import NAMES, SEGMENTED
from optsum.text.porter import official_porter
from optsum.text.settings import EXCEPTION_FILES, parse_exceptions


def stemmer(language: str, exceptions: Collection[tuple[str, str]] | None) -> Callable[[str], str]:
    """A function from a word to its stem. Latin words in Chinese and Japanese are taken for English."""
    if language != "en" and language not in SEGMENTED:
        if NAMES[language] not in Stemmer.algorithms():
            return str
        snowball, given = Stemmer.Stemmer(NAMES[language], 0).stemWord, dict(exceptions or ())
        return lambda word: given.get(word) or snowball(word) or word
    if exceptions is None:
        folder = files("optsum.text") / "wordnet"
        exceptions = parse_exceptions((folder / name).read_text("utf-8") for name in EXCEPTION_FILES)
    bases, porter = dict(exceptions), official_porter()
    return lambda word: word if len(word) <= 3 else bases.get(word) or porter(word)
