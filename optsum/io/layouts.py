"""Which files belong together, and what their instance is called."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from optsum.io.sources import File, Folder, files_below, tree

_SUMMARY_SUFFIXES = [f".{letter}" for letter in "ABCDEFGH"]  # X.txt.A summarizes X.txt


@dataclass(frozen=True)
class Group:
    """The files of one instance, or a single file that may hold many."""

    name: str
    origin: str
    documents: tuple[File, ...]
    references: tuple[File, ...] = ()
    background: tuple[File, ...] = ()
    layout: str = "file"  # "cluster", "topic" for one sentence a line, or "parallel"
    translation: File | None = None
    alignment: File | None = None


def groups_at(path: str | Path) -> list[Group]:
    """The groups at or below `path`. A file named on its own still finds its references."""
    node = tree(path)
    whole = Path(os.path.abspath(path))
    topics = whole if isinstance(node, Folder) else whole.parent
    gold = topics.parent / "summaries-gold"
    if topics.name == "topics" and os.path.isdir(gold):
        return list(_topics(node, tree(gold)))
    if isinstance(node, Folder):
        return list(_groups(node))
    summaries = (f"{path}{suffix}" for suffix in _SUMMARY_SUFFIXES)
    return [Group(node.stem, node.origin, (node,), tuple(map(File.at, filter(os.path.isfile, summaries))))]


def named_apart(groups: list[Group]) -> list[Group]:
    """Names that clash get their folder; if that is not enough, their extension, and then more folders."""
    for depth in range(1, 32):
        counts = Counter(group.name for group in groups)
        if len(counts) == len(groups):
            break
        groups = [replace(g, name=_longer_name(g, depth)) if counts[g.name] > 1 else g for g in groups]
    return groups


def _longer_name(group: Group, depth: int) -> str:
    path = Path(os.path.abspath(group.origin))
    return f"{path.parent.name}/{group.name}" if depth == 1 else "/".join(path.parts[1:][-depth:])


def _groups(folder: Folder) -> Iterator[Group]:
    topics, gold = folder.child("topics"), folder.child("summaries-gold")
    if folder.child("documents"):
        parts = (tuple(files_below(folder.child(name))) for name in ("documents", "references", "background"))
        yield Group(folder.name, folder.origin, next(parts), next(parts), next(parts), "cluster")
    elif parallel := _parallel(folder):
        yield parallel
    elif topics and gold:
        yield from _topics(topics, gold)
    else:
        entries = folder.entries
        for name in sorted(entries):
            entry = entries[name]
            if isinstance(entry, Folder):
                yield from _groups(entry)
            elif not (name[-2:] in _SUMMARY_SUFFIXES and isinstance(entries.get(name[:-2]), File)):
                beside = (entries.get(name + suffix) for suffix in _SUMMARY_SUFFIXES)
                yield Group(
                    entry.stem, entry.origin, (entry,), tuple(f for f in beside if isinstance(f, File))
                )


def _parallel(folder: Folder) -> Group | None:
    """A folder with files named `source`, `alignment` and perhaps `target`, of any extension."""
    files = {entry.stem.lower(): entry for entry in folder.sorted() if isinstance(entry, File)}
    target, links = files.get("target"), files.get("alignment")
    if "source" not in files or not links:
        return None
    references = tuple(files_below(folder.child("references")))
    return Group(folder.name, folder.origin, (files["source"],), references, (), "parallel", target, links)


def _topics(topics: File | Folder, gold: File | Folder) -> Iterator[Group]:
    references: dict[str, list[File]] = defaultdict(list)
    for entry in gold.sorted() if isinstance(gold, Folder) else ():
        references[entry.name.split(".")[0]] += files_below(entry)
    for file in files_below(topics):
        name = file.name.split(".")[0]
        yield Group(name, file.origin, (file,), tuple(references[name]), layout="topic")
