"""Porter's stemmer as ROUGE-1.5.5 has it.

It departs from the published algorithm, which PyStemmer follows, in three ways: it shortens "bli" and "logi";
it undoubles any consonant but l, s and z; and it tries "ment", "ent" and "ion" again after another suffix.
"""

import re
from collections.abc import Callable

import Stemmer

# Only a published stem with one of these endings can differ from the official one.
_MAY_DIFFER = ("bli", "logi", "ent", "sion", "tion", *(2 * letter for letter in "chjkqvwx0123456789"))


def _rules(table: str) -> dict[str, str]:
    return {suffix: new for suffix, _, new in (entry.partition(">") for entry in table.split())}


_PLURALS = _rules("sses>ss ies>i ss>ss s")
# Each step: the measure that must remain, and what replaces each suffix. The longest suffix decides.
_STEPS = (
    (1, _rules("""ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e
        ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al
        iviti>ive biliti>ble logi>log""")),
    (1, _rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")),
    (2, _rules("al ance ence er ic able ible ant ement ou ism ate iti ous ive ize")),
    (2, _rules("ment")),
    (2, _rules("ent sion>s tion>t")),
)  # fmt: skip
_VOWEL = re.compile("[aeiou]|(?<=[^aeiou])y")
_SYLLABLE = re.compile("(?:[aeiou]|(?<=[^aeiou])y)[^aeiou]")
_SHORT = re.compile("[^aeiou][^aeiouy]*[aeiouy][^aeiouwxy]")


def official_porter() -> Callable[[str], str]:
    """`step_by_step`, but leaving to the much faster library the words on which the two agree."""
    published = Stemmer.Stemmer("porter", 0).stemWord
    return lambda word: step_by_step(word) if (stem := published(word)).endswith(_MAY_DIFFER) else stem


def step_by_step(word: str) -> str:
    """The official stem of a lower-case word."""
    word = _without_ed_or_ing(_replace_suffix(word, 0, _PLURALS))
    if word.endswith("y") and _VOWEL.search(word[:-1]):
        word = word[:-1] + "i"
    for least, rules in _STEPS:
        word = _replace_suffix(word, least, rules)
    if word.endswith("e") and _measure(word[:-1]) > bool(_SHORT.fullmatch(word[:-1])):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _measure(stem: str) -> int:
    """Porter's m: how often a consonant follows a vowel."""
    return len(_SYLLABLE.findall(stem))


def _replace_suffix(word: str, least: int, rules: dict[str, str]) -> str:
    for start in range(max(len(word) - 7, 0), len(word)):
        if (suffix := word[start:]) in rules:
            kept = word[: start + (suffix in ("sion", "tion"))]
            return word[:start] + rules[suffix] if _measure(kept) >= least else word
    return word


def _without_ed_or_ing(word: str) -> str:
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    stem = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if stem == word or not _VOWEL.search(stem):
        return word
    if stem.endswith(("at", "bl", "iz")) or _SHORT.fullmatch(stem):
        return stem + "e"
    return stem[:-1] if stem[-2:-1] == stem[-1] and stem[-1] not in "aeiouylsz" else stem
