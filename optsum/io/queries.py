"""A record that lists several queries, as an instance for each."""

from dataclasses import replace
from typing import Any

from optsum.errors import InputError
from optsum.instance import Instance
from optsum.io.field_names import all_requested, first_matching, instance_roles, requested
from optsum.io.fields import is_blank, joined, reference_texts, to_instance
from optsum.io.options import ReadOptions
from optsum.io.paths import paths_among_names, with_paths
from optsum.io.plain_records import plain_instance
from optsum.io.records import Record

_ANSWER_NAMES = "references reference answers answer summaries summary"
Asked = list[tuple[Any, list[Any]]]  # each query with the values that hold its references


def one_a_query(record: Record, default_id: str, options: ReadOptions) -> list[Instance]:
    """The record's instance or, if it lists queries, `ID/1`, `ID/2`, ... with their answers as references."""
    if plain := plain_instance(record, default_id, options):
        return [plain]
    fields = with_paths(record.fields, all_requested(options))
    whole = to_instance(fields, default_id, record.origin, options)
    asked: Asked = []
    if options.query_field:
        asked = _by_path(fields, tuple(record.fields), options)
    elif not (whole.references or whole.query or whole.numeric):
        lists = {key: value for key, value in whole.extra.items() if _lists_queries(value)}
        for item in (item for items in lists.values() for item in items):
            asked.append((item["query"], [item[key] for key in first_matching(_ANSWER_NAMES, tuple(item))]))
        if lists:
            whole = replace(whole, extra={key: own for key, own in whole.extra.items() if key not in lists})
    return [
        replace(
            whole,
            id=f"{whole.id}/{number}",
            query=joined(query, "query", " "),
            references=tuple(text for answer in answers for text in reference_texts(answer, "answers")),
        )
        for number, (query, answers) in enumerate(asked, 1)
    ] or [whole]


def _lists_queries(value: Any) -> bool:
    if not (isinstance(value, list) and value):
        return False
    return all(isinstance(item, dict) and isinstance(item.get("query"), str) for item in value)


def _by_path(fields: dict[str, Any], own_keys: tuple[str, ...], options: ReadOptions) -> Asked:
    paths = paths_among_names(tuple(requested("query", options)), own_keys)
    if not paths or not isinstance(queries := fields[paths[0]], list):
        return []
    keys = instance_roles(tuple(fields), options).get("references", [])
    columns = [fields[key] for key in keys if not is_blank(fields[key])]
    if any(not isinstance(column, list) or len(column) != len(queries) for column in columns):
        raise InputError(
            f"'{paths[0]}' has {len(queries)} queries; --references-field must give one entry for each"
        )
    return [(query, answers) for query, *answers in zip(queries, *columns)]
