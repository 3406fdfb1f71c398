"""Which language a text is in. A short or doubtful text is read as English."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from optsum.text.function_words import builtin_stopwords
from optsum.text.languages import NAMES, SEGMENTED, cjk_language, script_language

SHORTEST = 50  # characters
_SLICES, _SLICE = 8, 150  # a long text is sampled throughout, as it may open in another language
_ENGLISH = re.compile(
    r" (?:and|to|has|she|with|that|from|this|have|were|said|says|his|you|after|been|by|before|over|their) "
)
_ENGLISH_EVERY = 200  # characters; one of the commonest words comes about every 70 in English
_WORD, _LATIN = re.compile(r"[^\W\d_]+"), re.compile("[a-z\xe0-\u024f\u1e00-\u1eff]")
_ALIASES = {"iw": "he"}


def detect_language(text: str) -> str:
    """The text's two-letter code: Chinese and Japanese by their script, other languages by CLD3.

    >>> detect_language("Der Hafen bleibt geschlossen, weil der Sturm zwei Kräne beschädigt hat.")
    'de'
    >>> detect_language("Der Hafen")
    'en'
    """
    # Two quick tests settle most English, for which CLD3 would take many times as long as ROUGE does.
    if text.isascii() and len(text) < _SLICES * _SLICE and (" the " in text or _ENGLISH.search(text)):
        return "en"
    if (language := script_language(text)) in SEGMENTED:
        return language
    if (
        len(text) < SHORTEST
        or sum(map(text.count, (" the ", " and ", " with "))) > len(text) / _ENGLISH_EVERY
    ):
        return "en"
    text = " ".join(text.split())
    if len(text) > _SLICES * _SLICE:
        text = " ".join(text[at : at + _SLICE] for at in range(0, len(text), -(-len(text) // _SLICES)))
    return _classify(text.lower())


def scoring_language(summary: str, references: Sequence[str]) -> str:
    """The references' language. Only between Chinese and Japanese has the summary a say."""
    language = detect_language(" ".join(references))
    return cjk_language(" ".join([summary, *references])) if language in SEGMENTED else language


@lru_cache(maxsize=1024)
def _classify(sample: str) -> str:
    words = _WORD.findall(sample)
    english = builtin_stopwords("en")
    if len(english.intersection(words)) > len(words) / 4:
        return "en"
    found = _identifier().FindLanguage(sample.encode(errors="replace").decode())
    language: str = _ALIASES.get(found.language, found.language)
    if not found.is_reliable or language not in NAMES or language in ("en", *SEGMENTED):
        return "en"
    if 2 * sum(bool(_LATIN.match(word)) for word in words) < len(words):
        return language
    # CLD3 can be sure and wrong about names and headlines, so function words must bear it out.
    own = builtin_stopwords(language)
    votes = sum(word in own for word in words) - sum(word in english for word in words)
    return language if votes > 0 and len(own.intersection(words) - english) >= 2 else "en"


@cache
def _identifier() -> Any:
    import gcld3

    return gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * _SLICES * _SLICE)
