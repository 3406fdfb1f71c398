"""The built-in stop words of each language."""

from functools import cache
from importlib.resources import files

from optsum.text.languages import SEGMENTED
from optsum.text.settings import fold, parse_stopwords


@cache
def builtin_stopwords(language: str) -> frozenset[str]:
    """A short list of our own where there is one, else that of Stopwords ISO, which may be empty."""
    path = files("optsum.text") / "stopwords" / f"{language}.txt"
    if not path.is_file():
        import stopwordsiso

        return frozenset(map(fold, stopwordsiso.stopwords(language)))
    own = parse_stopwords(path.read_text("utf-8"))
    return own | builtin_stopwords("en") if language in SEGMENTED else own
