"""Language codes, and telling Chinese and Japanese from the rest by their script."""

import re

from optsum.errors import unknown_name

# A name is also that of the Snowball stemmer, where there is one.
_TABLE = """
    ar:arabic hy:armenian eu:basque ca:catalan cs:czech da:danish nl:dutch en:english eo:esperanto
    et:estonian fi:finnish fr:french de:german el:greek hi:hindi hu:hungarian id:indonesian ga:irish
    it:italian lt:lithuanian ne:nepali no:norwegian fa:persian pl:polish pt:portuguese ro:romanian
    ru:russian sr:serbian st:sesotho es:spanish sv:swedish ta:tamil tr:turkish yi:yiddish
    bg:bulgarian bn:bengali he:hebrew ko:korean sk:slovak th:thai uk:ukrainian vi:vietnamese
    ja:japanese zh:chinese
"""
NAMES = dict(entry.split(":") for entry in _TABLE.split())
_CODES = {name: code for code, name in NAMES.items()} | {code: code for code in NAMES}

SEGMENTED = ("ja", "zh")
KANA = "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
CJK = KANA + "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
CJK_RUN = re.compile(f"([{CJK}]+)")
_KANA_RUN = re.compile(f"[{KANA}]+")


def language_code(name: str) -> str:
    """The two-letter code for "de", "German" or "de-AT"."""
    key = re.split("[-_]", name.strip().lower())[0]
    if key not in _CODES:
        raise unknown_name("language", name, _CODES)
    return _CODES[key]


def cjk_language(text: str) -> str:
    """Japanese if kana are more than a trace among the Chinese and Japanese characters, else Chinese."""
    kana, both = (sum(map(len, run.findall(text))) for run in (_KANA_RUN, CJK_RUN))
    return "ja" if 20 * kana > both else "zh"


def script_language(text: str) -> str:
    """Japanese or Chinese where their characters outnumber other words, else "en" for any script."""
    if text.isascii() or not (characters := sum(map(len, CJK_RUN.findall(text)))):
        return "en"
    other_words = re.findall(r"[^\W\d]+", CJK_RUN.sub(" ", text))
    return cjk_language(text) if characters >= len(other_words) else "en"
