"""JMESPath expressions, such as `turns[].content`, in place of the names of fields."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from optsum.io.field_names import MissingField, matching

_PATH_SIGN = re.compile(r"[.\[(|]")
_FIRST_NAME = re.compile(r'"([^"]*)"|\w*')
_DEEPEST = 4  # levels at which texts are looked for


def search(path: str, value: Any) -> Any:
    """What `path` leads to in `value`, or None.

    >>> search("turns[].content", {"turns": [{"content": "Hello."}]})
    ['Hello.']
    """
    import jmespath

    try:
        return jmespath.search(path, value)
    except (ValueError, TypeError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise MissingField(f"'{path}' is neither a field nor a JMESPath expression ({cause})") from None


def first_name(path: str) -> str:
    """The field at which a path starts."""
    found = _FIRST_NAME.match(path)
    return (found[1] or found[0]) if found else ""


@lru_cache(maxsize=256)
def paths_among_names(asked: tuple[str, ...], keys: tuple[str, ...]) -> list[str]:
    """A name that matches a field, even as a glob, is no path."""
    return [name for name in asked if _PATH_SIGN.search(name) and not matching(name, keys)]


def with_paths(fields: dict[str, Any], asked: tuple[str, ...]) -> dict[str, Any]:
    """`fields`, and the value of each path among `asked` as a field of that name.

    The field at which a path starts is left out unless it is asked for, so that it takes no second role.
    """
    paths = paths_among_names(asked, tuple(fields)) if asked else ()
    if not paths:
        return fields
    found = {path: value for path in paths if (value := search(path, fields)) is not None}
    starts = {start for start in map(first_name, found) if not any(fnmatchcase(start, n) for n in asked)}
    return {key: value for key, value in fields.items() if key not in starts} | found


def nested_texts(fields: dict[str, Any]) -> list[str]:
    """The paths to texts below the top level, with the most text first."""
    sizes: dict[str, int] = {}
    for path, size in _texts_below(fields.items(), "", 0):
        sizes[path] = sizes.get(path, 0) + size
    return sorted(sizes, key=lambda path: -sizes[path])


def _texts_below(items: Iterable[tuple[str, Any]], prefix: str, depth: int) -> Iterator[tuple[str, int]]:
    for key, value in items:
        path = prefix + (key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else f'"{key}"')
        path += "[]" if isinstance(value, list) else ""
        for item in value[:20] if isinstance(value, list) else [value]:
            if isinstance(item, str) and depth:
                yield path, len(item)
            elif isinstance(item, dict) and depth < _DEEPEST:
                yield from _texts_below(item.items(), f"{path}.", depth + 1)
