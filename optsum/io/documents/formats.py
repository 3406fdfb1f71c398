"""Which format a document is in, and its texts. A blank line separates paragraphs."""

import re
from io import BufferedReader

from optsum.errors import InputError
from optsum.io.decoding import decode
from optsum.io.documents.markup import is_sgml, markdown_text, sgml_texts
from optsum.io.documents.pdf import pdf_text
from optsum.io.documents.subtitles import subtitles_text
from optsum.io.documents.web import html_text, xml_text
from optsum.io.documents.word import word_text
from optsum.io.marks import Marked, unmarked
from optsum.io.options import ReadOptions
from optsum.io.sources import File

DOCUMENT_FORMATS = ("txt", "md", "sgml", "pdf", "docx", "html", "xml", "srt", "vtt")
_OTHER_SPELLINGS = {"markdown": "md", "sgm": "sgml", "htm": "html", "xhtml": "html", "nxml": "xml"}
_AS_IT_IS = "convert it to text, or read it with its markup by --input-format txt"
_NOT_READ = {
    kind: fix
    for kinds, fix in {
        "doc odt rtf pages epub ppt pptx odp mht mhtml": "save it as .docx, PDF or text",
        "pkl pickle pt xlsb": "save it as CSV, JSON Lines or Parquet",
        "tar tgz bz2 xz zst 7z rar zip": "unpack it",
        "tex ipynb eml mbox ass ssa conll conllu": _AS_IT_IS,
    }.items()
    for kind in kinds.split()
}
_BINARY_STARTS = {
    "pdf": rb"%PDF-\d",
    "docx": rb"PK\x03\x04.*word/",
    "zip": rb"PK\x03\x04",
    "rtf": rb"\{\\rtf",
}
_TEXT_STARTS = {
    "html": r"(?i)(<\?xml[^<>]*>\s*)?(<!--[^<>]*-->\s*)*<(!doctype html|(html|body|div|p|h1)[\s>])",
    "xml": r"<\?xml\s|<[A-Za-z][\w:-]+(\s[^<>]*)?>\s*<[A-Za-z]",
    "vtt": r"WEBVTT\b",
    "srt": r"\d+\s+[\d:]+[,.]\d+ *--> *\d",
    "tex": r"(%.*\s+)*\\documentclass\b",
}


def read_documents(file: File, stream: BufferedReader, options: ReadOptions) -> list[Marked]:
    """The documents of an open file that are not empty: one, unless SGML holds several."""
    kind = _by_name_or_magic(file, stream, options)
    _refuse_unread(kind)
    if kind == "pdf":
        documents = [Marked(pdf_text(stream, file.origin))]
    elif kind == "docx":
        documents = [Marked(word_text(stream))]
    else:
        text = decode(stream, options.encoding)
        kind = _by_content(text, kind, options)
        _refuse_unread(kind)
        documents = _parsed(text, kind)
    return [document for document in documents if document.text.strip()]


def is_plain(file: File, stream: BufferedReader, options: ReadOptions) -> bool:
    """Whether an open file is text with no markup, so that its lines may be texts of their own."""
    kind = _by_name_or_magic(file, stream, options)
    if kind in ("pdf", "docx", *_NOT_READ):
        return False
    return _by_content(stream.peek()[:4096].decode("utf-8-sig", "replace"), kind, options) == "txt"


def _by_name_or_magic(file: File, stream: BufferedReader, options: ReadOptions) -> str:
    kind = options.format or _OTHER_SPELLINGS.get(file.suffix, file.suffix)
    if options.format or kind in ("pdf", "docx", *_NOT_READ):
        return kind
    head = stream.peek()
    return next((own for own, start in _BINARY_STARTS.items() if re.match(start, head, re.DOTALL)), kind)


def _refuse_unread(kind: str) -> None:
    if kind in _NOT_READ:
        raise InputError(f".{kind} files are not read; {_NOT_READ[kind]}")


def _by_content(text: str, kind: str, options: ReadOptions) -> str:
    if kind != "md" and is_sgml(text):
        return "sgml"
    if options.format or kind in ("md", "html"):
        return kind
    head = text[:4096].lstrip()
    named = kind if kind in DOCUMENT_FORMATS else "txt"
    return next((own for own, start in _TEXT_STARTS.items() if re.match(start, head)), named)


def _parsed(text: str, kind: str) -> list[Marked]:
    if not text.strip():
        return []
    match kind:
        case "md":
            return [unmarked(markdown_text(text))]
        case "sgml":
            return list(map(Marked, sgml_texts(text)))
        case "html":
            return [Marked(html_text(text))]
        case "xml":
            return [xml_text(text)]
        case "srt" | "vtt":
            return [Marked(subtitles_text(text, kind))]
    return [unmarked(text)]
