"""Instances from files, folders, archives and stdin."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BufferedReader
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from optsum.errors import InputError, unknown_name
from optsum.instance import Instance
from optsum.io.decoding import decode
from optsum.io.fields import converted, lines_of
from optsum.io.layouts import Group, groups_at, named_apart
from optsum.io.markup import documents_in
from optsum.io.options import DEFAULTS, ReadOptions, one_or_many, path_list
from optsum.io.parallel import Lines, from_lines, is_parallel
from optsum.io.queries import one_a_query
from optsum.io.records import PARQUET, TABLES, Record, Records, records_in
from optsum.io.sources import File, reading

__all__ = ["FORMATS", "ReadOptions", "read_instances"]

Sources = str | PathLike | Instance | Iterable[str | PathLike | Instance]
FORMATS = ("txt", "md", "sgml", "json", "jsonl", "csv", "tsv", "parquet", "npy", "npz")
_UNSUPPORTED = {"pdf", "doc", "docx", "odt", "rtf", "xls", "xlsx", "ods", "html", "htm", "epub"}
_UNSUPPORTED |= {"pkl", "pickle", "pt", "arrow", "tar", "tgz", "bz2", "xz", "zst", "7z", "zip"}


def read_instances(paths: Sources, options: ReadOptions = DEFAULTS) -> Iterator[Instance | InputError]:
    """Stream instances in a stable order. A bad record or file gives an InputError, and reading goes on.

    Instances among `paths` come first, as they are.

    >>> [instance.id for instance in read_instances("instances/article.txt")]
    ['article']
    """
    given = one_or_many(paths)
    yield from (entry for entry in given if isinstance(entry, Instance))
    if files := path_list(entry for entry in given if not isinstance(entry, Instance)):
        yield from _read(files, options)


def _read(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Instance | InputError]:
    if options.format and options.format not in FORMATS:
        yield unknown_name("input format", options.format, FORMATS)
        return
    groups = []
    for path in paths:
        groups += (found := groups_at(path))
        if not found:
            yield InputError(f"{path}: holds no instances")
    if options.translation or options.alignment:
        if [group.layout for group in groups] != ["file"]:
            yield InputError("--translation and --alignment go with one source file; for more, use folders")
            return
        target, links = (
            File.at(str(path)) if path else None for path in (options.translation, options.alignment)
        )
        groups = [replace(groups[0], layout="parallel", translation=target, alignment=links)]
    for group in named_apart(groups):
        try:
            if group.layout == "parallel":
                yield _parallel_instance(group, options)
            elif group.layout == "file" and not group.references:
                yield from _file_instances(group, options)
            else:
                yield _text_instance(group, _texts(group.documents, options), options)
        except InputError as error:
            yield error


def _file_instances(group: Group, options: ReadOptions) -> Iterator[Instance | InputError]:
    (file,) = group.documents
    with reading(file) as stream:
        kind = options.format or file.suffix
        if kind in ("npy", "npz"):
            from optsum.io.arrays import read_arrays

            records: Records | None = iter([Record(file.origin, read_arrays(stream))])
        else:
            records = records_in(file, stream, options)
        if records is not None:
            yield from record_instances(records, group.name, options, same_fields=kind in TABLES + PARQUET)
            return
        documents = _documents(file, stream, options)
    yield _text_instance(group, tuple(documents), options)


def record_instances(
    records: Records, name: str, options: ReadOptions, *, same_fields: bool = False
) -> Iterator[Instance | InputError]:
    """Records with no id are numbered from 1, after the `name` of their file; a lone one has just that."""
    head = list(islice(records, 2))

    def instances(record: Record, number: int) -> list[Instance]:
        numbered = f"{name}:{number}" if head[1:] else name
        return one_a_query(record, numbered if name else str(number), options)

    for found in converted(chain(head, records), instances, patience=1 if same_fields else None):
        yield from [found] if isinstance(found, InputError) else found


def _text_instance(group: Group, documents: tuple[str, ...], options: ReadOptions) -> Instance:
    if not documents:
        raise InputError(f"{group.origin}: holds no text")
    by_line = group.layout == "topic"
    instance = Instance(
        id=group.name,
        origin=group.origin,
        sentences=tuple(lines_of("\n".join(documents))) if by_line else (),
        documents=() if by_line else documents,
        references=tuple("\n".join(lines_of(text)) for text in _texts(group.references, options)),
        background=_texts(group.background, options),
    )
    if group.layout == "file" and len(documents) == 1 and is_parallel(documents[0]):
        return from_lines(instance, Lines(group.origin, documents[0]), None, None, options)
    return instance


def _parallel_instance(group: Group, options: ReadOptions) -> Instance:
    def lines(file: File) -> Lines:
        with reading(file) as stream:
            return Lines(file.origin, decode(stream, options.encoding))

    source = lines(group.documents[0])
    target, links = (lines(file) if file else None for file in (group.translation, group.alignment))
    return from_lines(_text_instance(group, (source.text,), options), source, target, links, options)


def _texts(files: tuple[File, ...], options: ReadOptions) -> tuple[str, ...]:
    texts = []
    for file in files:
        with reading(file) as stream:
            texts += _documents(file, stream, options)
    return tuple(texts)


def _documents(file: File, stream: BufferedReader, options: ReadOptions) -> list[str]:
    kind = options.format or file.suffix
    if kind in _UNSUPPORTED:
        raise InputError(f".{kind} files are not read; unpack it, or save it as text, CSV or JSON Lines")
    return documents_in(decode(stream, options.encoding), kind)
