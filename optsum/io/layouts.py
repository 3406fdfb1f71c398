"""Which files belong together, and what their instance is called."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from optsum.errors import InputError
from optsum.io.pairing import Name, files_by_name, named_files
from optsum.io.records import RECORD_FORMATS
from optsum.io.references import is_document_folder
from optsum.io.sources import File, Folder, files_below, tree

_SUMMARY_SUFFIXES = [f".{letter}" for letter in "ABCDEFGH"]  # X.txt.A summarizes X.txt
TARGET_SUFFIXES = {
    "source": "target",
    "src": "tgt",
}  # test.target has the reference of each line of test.source
_REFERENCE_FOLDERS = {"references", "reference", "refs", "summaries", "summary", "gold", "abstracts"}


@dataclass(frozen=True)
class Group:
    """The files of one instance, or a single file that may hold many."""

    name: str
    origin: str
    documents: tuple[File, ...]
    references: tuple[File, ...] = ()
    background: tuple[File, ...] = ()
    layout: str = "file"  # "cluster", "topic" (a sentence a line), "lines" (a text a line) or "parallel"
    translation: File | None = None
    alignment: File | None = None


def groups_at(path: str | Path, *, cluster: bool = False) -> list[Group]:
    """The groups at or below `path`. A file named on its own still finds its references."""
    node = tree(path)
    whole = Path(os.path.abspath(path))
    topics = whole if isinstance(node, Folder) else whole.parent
    gold = topics.parent / "summaries-gold"
    if topics.name == "topics" and os.path.isdir(gold):
        return list(_topics(node, tree(gold)))
    if isinstance(node, Folder):
        return list(_groups(node, cluster))
    if (target := _target_of(str(path))) and os.path.isfile(target):
        return [Group(node.stem, node.origin, (node,), (File.at(target),), layout="lines")]
    summaries = (f"{path}{suffix}" for suffix in _SUMMARY_SUFFIXES)
    return [Group(node.stem, node.origin, (node,), tuple(map(File.at, filter(os.path.isfile, summaries))))]


def without_files(groups: list[Group], paths: tuple[str, ...]) -> list[Group]:
    """Without the documents at or below `paths`: references are no texts, even in the same folder."""
    if not paths:
        return groups
    places = tuple(os.path.join(os.path.abspath(path), "") for path in paths)

    def is_text(file: File) -> bool:
        return not os.path.join(os.path.abspath(file.origin), "").startswith(places)

    kept = (replace(group, documents=tuple(filter(is_text, group.documents))) for group in groups)
    return [group for group in kept if group.documents]


def clustered(groups: list[Group]) -> list[Group]:
    """With the single files of each folder as one cluster, named after the folder if they are several."""
    members: dict[str | int, list[Group]] = defaultdict(list)
    for index, group in enumerate(groups):
        members[os.path.dirname(group.origin) if group.layout == "file" else index].append(group)
    return [
        _cluster(own, str(folder) or ".", Path(os.path.abspath(str(folder))).name)
        if own[1:]
        else replace(own[0], layout="cluster" if own[0].layout == "file" else own[0].layout)
        for folder, own in members.items()
    ]


def _cluster(members: list[Group], origin: str, name: str) -> Group:
    documents = tuple(file for member in members for file in member.documents)
    references = tuple(dict.fromkeys(file for member in members for file in member.references))
    return Group(name, origin, documents, references, layout="cluster")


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


def _groups(folder: Folder, cluster: bool) -> Iterator[Group]:
    topics, gold = folder.child("topics"), folder.child("summaries-gold")
    if folder.child("documents"):
        parts = (tuple(files_below(folder.child(name))) for name in ("documents", "references", "background"))
        yield Group(folder.name, folder.origin, next(parts), next(parts), next(parts), "cluster")
    elif parallel := _parallel(folder):
        yield parallel
    elif topics and gold:
        yield from _topics(topics, gold)
    elif (kept := _reference_folder(folder)) and len(folder.entries) > 1:
        yield from _beside_references(folder, kept, cluster)
    else:
        yield from _entries(folder, cluster)


def _entries(folder: Folder, cluster: bool) -> Iterator[Group]:
    entries, members = folder.entries, []
    files = {name: entry for name, entry in entries.items() if isinstance(entry, File)}
    taken = {_target_of(name) for name in files} | {name + end for name in files for end in _SUMMARY_SUFFIXES}
    for name in sorted(entries):
        entry = entries[name]
        if isinstance(entry, Folder):
            yield from _groups(entry, cluster)
        elif target := files.get(_target_of(name)):
            yield Group(entry.stem, entry.origin, (entry,), (target,), layout="lines")
        elif name not in taken:
            beside = tuple(files[name + end] for end in _SUMMARY_SUFFIXES if name + end in files)
            group = Group(entry.stem, entry.origin, (entry,), beside)
            if cluster:
                members.append(group)
            else:
                yield group
    if members:
        yield _cluster(members, folder.origin, folder.name)


def _target_of(name: str) -> str:
    """The name of the file with the references of this one's lines, or "" if this is no such source."""
    found = re.fullmatch(r"(.+\.)(source|src)((?:\.txt)?(?:\.gz)?)", name)
    return found[1] + TARGET_SUFFIXES[found[2]] + found[3] if found else ""


def _reference_folder(folder: Folder) -> Folder | None:
    """A folder of texts that is named as one of references."""
    named = (
        own for own in folder.sorted() if isinstance(own, Folder) and own.name.lower() in _REFERENCE_FOLDERS
    )
    return next((own for own in named if any(f.suffix not in RECORD_FORMATS for f in files_below(own))), None)


def _beside_references(folder: Folder, references: Folder, cluster: bool) -> list[Group]:
    """All else in `folder`, with the references that are named after its files or after its folders."""
    rest = replace(
        folder, entries={name: own for name, own in folder.entries.items() if own is not references}
    )
    singles, clusters = (list(_entries(rest, together)) for together in (False, True))
    # With references all in one folder, documents in folders of their own are more likely clusters.
    nested = all(len(name) > 2 for name, _ in named_files(rest))
    flat = all(isinstance(own, File) for own in references.entries.values())
    try:
        for groups in (clusters, singles) if cluster or (nested and flat) else (singles, clusters):
            names = [_name_below(folder, group) for group in groups]
            if found := files_by_name(names, references):
                groups = [
                    replace(group, references=group.references or tuple(found.get(name, ())))
                    for group, name in zip(groups, names)
                ]
                return clustered(groups) if cluster else groups
        if cluster and len(clusters) == 1 and is_document_folder(clusters[0].name):
            return [replace(clusters[0], name=folder.name, references=tuple(files_below(references)))]
        raise InputError(
            "these look like references, but are named after no text; to read them, name this folder"
        )
    except InputError as error:
        stray = Group(references.name, references.origin, (File.failing(references.origin, error),))
        return [*(clusters if cluster else singles), stray]


def _name_below(folder: Folder, group: Group) -> Name:
    return (*Path(os.path.relpath(group.origin, folder.origin)).parent.parts, group.name)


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
