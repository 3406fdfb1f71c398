"""Which reference files belong to which text, by their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from optsum.errors import InputError
from optsum.io.sources import File, Folder

Name = tuple[str, ...]  # folders, then a name without its extension
_Key = tuple[str, ...]
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_DEEPEST = 4  # parts of a text's name that are compared


def named_files(folder: Folder, above: Name = ()) -> Iterator[tuple[Name, File]]:
    for entry in folder.sorted():
        if isinstance(entry, Folder):
            yield from named_files(entry, (*above, entry.name))
        else:
            yield (*above, entry.stem), entry


def files_by_name(names: Sequence[Name], references: Folder) -> dict[Name, list[File]]:
    """The references of each of `names` that has any.

    A reference goes to the longest name with which its own name, or that of a folder of it, begins. Case,
    punctuation and leading zeros do not count. If that pairs nothing, the first number in each name may.
    """
    files, distinct = list(named_files(references)), list(dict.fromkeys(names))
    return _by_beginning(distinct, files) or _by_number(distinct, files)


def _key(parts: Name) -> _Key:
    pieces = _PIECE.findall("/".join(parts).casefold())
    return tuple(piece.lstrip("0") or "0" for piece in pieces)


def _by_beginning(names: list[Name], files: list[tuple[Name, File]]) -> dict[Name, list[File]]:
    owners: dict[_Key, dict[Name, int]] = defaultdict(dict)  # with how many parts of the name make the key
    for name in names:
        for depth in range(1, min(len(name), _DEEPEST) + 1):
            owners[_key(name[-depth:])].setdefault(name, depth)
    matches = []
    for path, file in files:
        keys = (_key(path[start:]) for start in range(len(path)))
        beginnings = (key[:end] for key in keys for end in range(len(key), 0, -1))
        if key := next((key for key in beginnings if key in owners), None):
            matches.append((path, file, owners[key]))
    # Where folders are part of the names, sport/1 is no reference of business/1.
    deepest = max((depth for _, _, own in matches for depth in own.values()), default=0)
    found: dict[Name, list[tuple[Name, File]]] = defaultdict(list)
    for path, file, own in matches:
        fitting = [name for name, depth in own.items() if depth >= min(len(path), deepest)]
        if len(fitting) > 1:
            fitting = [name for name in fitting if name[-1] == path[-1]] or fitting
        if len(fitting) > 1:
            both = " and ".join("/".join(name[-2:]) for name in fitting[:2])
            raise InputError(f"{file.origin} fits both {both}; put the references in folders of those names")
        for name in fitting:
            found[name].append((path, file))
    if len(names) == 1:  # storm-2 may be the reference of a text that is not being read
        for name, own_files in found.items():
            exact = [(path, file) for path, file in own_files if path[-1].split(".")[0] == name[-1]]
            if exact and all(name[-1] not in path[:-1] for path, _ in own_files):
                found[name] = exact
    return {name: [file for _, file in own_files] for name, own_files in found.items()}


def _by_number(names: list[Name], files: list[tuple[Name, File]]) -> dict[Name, list[File]]:
    """As for `1` and `Task1_reference2`, or `000_decoded` and `000_reference`. It pairs all or nothing."""

    def numbered(key: _Key) -> tuple[_Key, str]:
        at = next((at for at, piece in enumerate(key) if piece.isdigit()), None)
        return (key, "") if at is None else (key[:at], key[at])

    texts = {numbered(_key(name[-1:])): name for name in names}
    references = defaultdict(list)
    for path, file in files:
        references[numbered(_key(path))].append(file)
    if len(texts) < len(names) or any(len({start for start, _ in side}) != 1 for side in (texts, references)):
        return {}
    by_number = {number: own for (_, number), own in references.items() if number}
    found = {name: by_number.get(number, []) for (_, number), name in texts.items()}
    return found if all(found.values()) else {}
