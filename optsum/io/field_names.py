"""Which fields of a record hold its id, text and references."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from optsum.errors import InputError
from optsum.io.options import ReadOptions, names

Roles = dict[str, list[str]]  # the fields in each role

# For each role, the first of these that a record has is taken.
USUAL_NAMES = {
    "id": "id paper_id article_id doc_id docid document_id gem_id group_id",
    "sentences": "sentences",
    "documents": "documents docs articles reviews rev[0-9]* review[0-9]* review_[0-9]* doc[0-9]*",
    "text": "text article document dialogue report email_body chapter article_text content body context "
    "transcript source src input description review original_text source_text input_text full_text "
    "inputs dialog conversation conversations turns utterances paragraphs tokens",
    "references": "references reference summaries summary discussion highlights target tgt abstract "
    "abstract_text summary_text tldr subject_line headline output "
    "reference_summary reference_summaries gold_summary human_summary target_text "
    "summ[0-9]* summary[0-9]* summary_[0-9]* ref[0-9]* reference[0-9]* reference_[0-9]*",
    "background": "background",
    "query": "query",
    "costs": "costs",
    "budget": "budget",
}
ITEM_ROLES = ("sentences", "documents", "text")
# A list under one of these names is the sentences of one reference; under any other, several references.
ONE_REFERENCE = {"reference", "summary", "highlights", "tgt", "abstract", "abstract_text", "summary_text"}
ONE_REFERENCE |= {"reference_summary", "gold_summary", "human_summary", "target_text"}
_SUMMARY_NAMES = (
    "systems candidate prediction hypothesis generated_summary generated decoded pred hyp summary"
)


class MissingField(InputError):
    pass


def listed(keys: tuple[str, ...]) -> str:
    return ", ".join(f"{key!r:.30}" for key in keys[:25]) or "(none)"


def plain(name: str) -> str:
    return re.sub(r"\s+", "_", name.strip().lower())


def requested(role: str, options: ReadOptions) -> list[str]:
    return names(getattr(options, f"{role}_field", ()))


def matching(pattern: str, keys: tuple[str, ...]) -> list[str]:
    return [pattern] if pattern in keys else [key for key in keys if fnmatchcase(plain(key), plain(pattern))]


@lru_cache(maxsize=256)
def all_requested(options: ReadOptions) -> tuple[str, ...]:
    return tuple(name for role in USUAL_NAMES for name in requested(role, options))


@lru_cache(maxsize=1024)
def first_matching(usual: str, keys: tuple[str, ...]) -> list[str]:
    """The fields under the first of these names, separated by spaces, that has any."""
    return next(filter(None, (matching(name, keys) for name in usual.split())), [])


def _require(asked: Iterable[str], keys: tuple[str, ...]) -> None:
    for name in asked:
        if not matching(name, keys):
            raise MissingField(f"no field '{name}' among {listed(keys)}")


@lru_cache(maxsize=256)
def find_fields(keys: tuple[str, ...], options: ReadOptions) -> Roles:
    """The fields for each role. Options come first, and a field that they name has no other role."""
    found = {
        role: list(dict.fromkeys(key for name in requested(role, options) for key in matching(name, keys)))
        for role in USUAL_NAMES
    }
    free = tuple(key for key in keys if not any(key in taken for taken in found.values()))
    for role, usual in USUAL_NAMES.items():
        rivals = ITEM_ROLES if role in ITEM_ROLES else (role,)
        if not any(found[rival] or requested(rival, options) for rival in rivals):
            found[role] = first_matching(usual, free)
    return {role: own for role, own in found.items() if own}


@lru_cache(maxsize=256)
def instance_roles(keys: tuple[str, ...], options: ReadOptions) -> Roles:
    """As `find_fields`, for a record that must have each field that an option names."""
    _require(all_requested(options), keys)
    return find_fields(keys, options)


@lru_cache(maxsize=256)
def summary_roles(keys: tuple[str, ...], summary_field: tuple[str, ...], options: ReadOptions) -> Roles:
    """As `find_fields`, and `summary` and `system`, for a record that brings summaries to be scored."""
    _require(summary_field, keys)
    references = {key for name in requested("references", options) for key in matching(name, keys)}
    summary = [key for name in summary_field for key in matching(name, keys)]
    summary = summary or first_matching(_SUMMARY_NAMES, tuple(key for key in keys if key not in references))
    roles = find_fields(tuple(key for key in keys if key not in summary), options)
    roles = roles | {"summary": summary, "system": first_matching("system model", keys)}
    return {role: own for role, own in roles.items() if own}
