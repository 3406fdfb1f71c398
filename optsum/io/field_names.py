"""Which fields of a record hold its id, text and references."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from optsum.io.options import ReadOptions, names

# For each role, the first of these that a record has is taken.
USUAL_NAMES = {
    "id": "id paper_id article_id doc_id docid document_id gem_id group_id",
    "sentences": "sentences",
    "documents": "documents docs articles reviews rev[0-9]* review[0-9]* review_[0-9]* doc[0-9]*",
    "text": "text article document dialogue report email_body chapter article_text content body context "
    "transcript source src input description review",
    "references": "references reference summaries summary discussion highlights target tgt abstract "
    "abstract_text summary_text tldr subject_line headline output "
    "summ[0-9]* summary[0-9]* summary_[0-9]* ref[0-9]* reference[0-9]* reference_[0-9]*",
    "background": "background",
    "costs": "costs",
    "budget": "budget",
}
ITEM_ROLES = ("sentences", "documents", "text")
# A list under one of these names is the sentences of one reference; under any other, several references.
ONE_REFERENCE = {"reference", "summary", "highlights", "tgt", "abstract", "abstract_text", "summary_text"}


def plain(name: str) -> str:
    return re.sub(r"\s+", "_", name.strip().lower())


def requested(role: str, options: ReadOptions) -> list[str]:
    return names(getattr(options, f"{role}_field", ()))


def matching(pattern: str, keys: tuple[str, ...]) -> list[str]:
    return [pattern] if pattern in keys else [key for key in keys if fnmatchcase(plain(key), plain(pattern))]


@lru_cache(maxsize=256)
def find_fields(keys: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    """The fields for each role. Options come first, and a field that they name has no other role."""
    found = {
        role: list(dict.fromkeys(key for name in requested(role, options) for key in matching(name, keys)))
        for role in USUAL_NAMES
    }
    free = tuple(key for key in keys if not any(key in taken for taken in found.values()))
    for role, usual in USUAL_NAMES.items():
        rivals = ITEM_ROLES if role in ITEM_ROLES else (role,)
        if not any(found[rival] or requested(rival, options) for rival in rivals):
            found[role] = next(filter(None, (matching(name, free) for name in usual.split())), [])
    return found
