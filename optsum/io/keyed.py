"""One object that holds many records: by id, or by column as pandas writes JSON."""

from collections.abc import Mapping
from typing import Any

from optsum.io.field_names import ITEM_ROLES, all_requested, find_fields
from optsum.io.nested import are_turns
from optsum.io.options import ReadOptions
from optsum.io.paths import first_name, with_paths


def as_fields(value: Any) -> dict[str, Any]:
    """What is no record is the text of one."""
    return dict(value) if isinstance(value, Mapping) else {"text": value}


def with_ids(by_id: Mapping[Any, Any]) -> list[dict[str, Any]]:
    return [{"id": key} | as_fields(value) for key, value in by_id.items()]


def keyed_records(value: Mapping[Any, Any], options: ReadOptions) -> list[dict[str, Any]]:
    """The records that `value` holds, or none if it is one itself.

    >>> keyed_records({"a": {"text": "Cats sleep."}}, ReadOptions())
    [{'id': 'a', 'text': 'Cats sleep.'}]
    """
    if not value or not all(isinstance(inner, dict) for inner in value.values()):
        return []
    first, asked = next(iter(value.values())), all_requested(options)
    named = find_fields(tuple(map(str, value)), options)
    # Numbered names, such as doc1, are as likely to be ids.
    if any(not key[-1].isdigit() for role in (*ITEM_ROLES, "references") for key in named.get(role, ())):
        by_column = all(str(row).isdigit() for row in first)
        return [{name: column.get(row) for name, column in value.items()} for row in first if by_column]
    if any(first_name(name) in value for name in asked):
        return []
    fields = with_paths({str(key): inner for key, inner in first.items()}, asked)
    roles = find_fields(tuple(fields), options)
    texts = [fields[key] for role in (*ITEM_ROLES, "references") for key in roles.get(role, ())]
    is_record = any(isinstance(text, str | list | dict) for text in texts) or any(
        map(are_turns, fields.values())
    )
    return with_ids(value) if is_record else []
