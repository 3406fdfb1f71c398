"""A record as an instance."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.decoding import check_text
from optsum.io.field_names import ITEM_ROLES, ONE_REFERENCE, find_fields, matching, plain, requested
from optsum.io.numeric import DATA_KEYS, checked_budget, checked_costs, checked_numeric
from optsum.io.options import ReadOptions
from optsum.io.parallel import from_record, translation_fields

_SENTENCE_TAG = re.compile(r"</?[tS]>|<[nq]>")


class MissingField(InputError):
    pass


def to_instance(fields: dict[str, Any], default_id: str, origin: str, options: ReadOptions) -> Instance:
    """Raises InputError with the cause; the caller adds the place."""
    if keys := translation_fields(fields):
        instance = to_instance(
            {k: v for k, v in fields.items() if k not in keys}, default_id, origin, options
        )
        return from_record(instance, fields[keys[0]], keys[1] and fields[keys[1]], options)
    found = _roles(tuple(fields), options)
    empty = [key for role in ITEM_ROLES for key in found.get(role, ()) if _blank(fields[key])]
    if empty and not any(requested(role, options) for role in ITEM_ROLES):
        # In a table that mixes kinds of record, each leaves the columns of the others empty.
        rest = {key: value for key, value in fields.items() if key not in empty}
        if "objective" in rest or any(key in rest for key in ITEM_ROLES):
            return to_instance(rest, default_id, origin, options)
    given = {role: [key for key in keys if not _blank(fields[key])] for role, keys in found.items()}
    used = {key for keys in found.values() for key in keys}
    extra = {key: value for key, value in fields.items() if key not in used}
    items: dict[str, Any]
    if any(role in found for role in ITEM_ROLES) and not ("objective" in extra and DATA_KEYS & set(extra)):
        items = _text_items(fields, found)
        items["references"] = _references(fields, given.get("references", []), options)
        items["background"] = _documents(fields, given.get("background", []))
        count = len(items.get("sentences", ())) or None
    elif "objective" in extra:
        items = {}
        items["numeric"], count = checked_numeric(extra)
        extra = {key: value for key, value in extra.items() if key != "objective" and key not in DATA_KEYS}
    else:
        fix = "name it with --text-field (a table with no header also needs --columns)"
        fix = 'numeric data needs an "objective"' if DATA_KEYS & set(extra) else fix
        raise MissingField(f"no text among the fields {_listed(tuple(fields))}; {fix}")
    return Instance(
        id="/".join([_id(fields[key]) for key in given.get("id", ())]) or default_id,
        origin=origin,
        costs=checked_costs(fields[given["costs"][0]], count) if given.get("costs") else None,
        budget=checked_budget(fields[given["budget"][0]]) if given.get("budget") else None,
        extra=extra,
        **items,
    )


@lru_cache(maxsize=256)
def _roles(keys: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    found = find_fields(keys, options)
    for role in found:
        for name in requested(role, options):
            if not matching(name, keys):
                raise MissingField(f"no field '{name}' among {_listed(keys)}")
    return {role: keys for role, keys in found.items() if keys}


def _text_items(fields: dict[str, Any], found: dict[str, list[str]]) -> dict[str, Any]:
    role = next(role for role in ITEM_ROLES if role in found)
    keys = found[role]
    if role == "sentences" or (role == "text" and len(keys) == 1 and isinstance(fields[keys[0]], list)):
        kind, texts = "sentences", tuple(text for key in keys for text in _sentences(fields[key], key))
    else:
        kind, texts = "documents", _documents(fields, keys)
    if not any(map(str.strip, texts)):
        raise InputError(f"no sentences: '{keys[0]}' is empty")
    return {kind: texts}


def _sentences(value: Any, key: str) -> list[str]:
    """A list keeps its empty entries, so that indices refer to it as given; lists of lists are chained."""
    if not isinstance(value, list):
        return lines_of(_text(value, key))
    return [_text(text, key) for item in value for text in (item if isinstance(item, list) else [item])]


def _documents(fields: dict[str, Any], keys: list[str]) -> tuple[str, ...]:
    texts: list[str] = []
    for key in keys:
        value = fields[key]
        for item in value if isinstance(value, list) else [value]:
            text = _joined(item, key, "\n\n")
            if "|||||" in text:  # Multi-News
                texts += (part.strip() for part in text.replace("NEWLINE_CHAR", "\n").split("|||||"))
            else:
                texts.append(text)
    return tuple(filter(str.strip, texts))


def _references(fields: dict[str, Any], keys: list[str], options: ReadOptions) -> tuple[str, ...]:
    texts: list[str] = []
    for key in keys:
        value = fields[key]
        several = isinstance(value, list) and plain(key) not in ONE_REFERENCE
        try:
            texts += [_joined(item, key, "\n") for item in (value if several else [value])]
        except _NotText:  # a `target` may well be a class label
            if options.references_field or plain(key).startswith("reference"):
                raise
    texts = ["\n".join(lines_of(_SENTENCE_TAG.sub("\n", text))) if "<" in text else text for text in texts]
    return tuple(filter(str.strip, texts))


def lines_of(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line]


class _NotText(InputError):
    pass


def _joined(value: Any, key: str, separator: str) -> str:
    if isinstance(value, dict) and "text" in value:
        value = value["text"]
    return separator.join(_sentences(value, key)) if isinstance(value, list) else _text(value, key)


def _text(value: Any, key: str) -> str:
    if isinstance(value, str):
        return value if value.isascii() else unicodedata.normalize("NFC", check_text(value))
    if _blank(value):
        return ""
    raise _NotText(f"'{key}' must hold text, not {value!r:.40}")


def _blank(value: Any) -> bool:
    """pandas writes a missing value as NaN."""
    return value is None or (isinstance(value, str | float) and (value == "" or value != value))


def _id(value: Any) -> str:
    return _text(str(int(value) if isinstance(value, float) and value.is_integer() else value), "id")


def _listed(keys: tuple[str, ...]) -> str:
    return ", ".join(f"{key!r:.30}" for key in keys[:25]) or "(none)"
