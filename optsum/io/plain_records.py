"""A short cut for the commonest record: an id, a text and a reference, each a string with no marks.

`fields.to_instance` gives the same instance, in several times as long.
"""

import unicodedata
from functools import lru_cache

from optsum.instance import Instance
from optsum.io.decoding import check_text
from optsum.io.field_names import all_requested, find_fields
from optsum.io.options import ReadOptions
from optsum.io.parallel import translation_fields
from optsum.io.records import Record

_ROLES = ("id", "text", "references")


@lru_cache(maxsize=256)
def _layout(keys: tuple[str, ...], options: ReadOptions) -> tuple[list[str | None], list[str]] | None:
    """The field in each of the three roles, and the other fields; None if there is more to such records."""
    roles = find_fields(keys, options)
    simple = "text" in roles and all(role in _ROLES and len(own) == 1 for role, own in roles.items())
    if (
        not simple
        or not set(all_requested(options)) <= set(keys)
        or translation_fields(dict.fromkeys(keys, "x"))
    ):
        return None
    named = [roles[role][0] if role in roles else None for role in _ROLES]
    return None if "objective" in keys else (named, [key for key in keys if key not in named])


def plain_instance(record: Record, default_id: str, options: ReadOptions) -> Instance | None:
    """None if the record is not that plain."""
    fields = record.fields
    if not (layout := _layout(tuple(fields), options)):
        return None
    named, others = layout
    name, text, reference = [fields[key] if key else "" for key in named]
    name = str(name) if type(name) is int else name
    if (
        not (type(name) is type(text) is type(reference) is str)
        or "<" in reference
        or not text
        or text.isspace()
    ):
        return None
    if "@" in text or "|" in text or ("[" in text and ("[SEP]" in text or "]RESTBODY[" in text)):
        return None
    extra = {key: fields[key] for key in others}
    if extra and not reference.strip() and list in map(type, extra.values()):  # these may be queries
        return None
    if not (text.isascii() and reference.isascii() and name.isascii()):
        name, text, reference = (
            unicodedata.normalize("NFC", check_text(own)) for own in (name, text, reference)
        )
    references = (reference,) if reference.strip() else ()
    return Instance(name or default_id, record.origin, documents=(text,), references=references, extra=extra)
