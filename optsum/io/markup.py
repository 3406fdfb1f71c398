"""The prose of Markdown and of DUC/TAC SGML. A blank line separates blocks."""

import html
import re

from optsum.errors import InputError

_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n(---|\.\.\.)\n", re.DOTALL)
_SGML_START = re.compile(r"\s*(<[?!][^<>]*>\s*)*(<\w+>\s*)?<DOC[\s>]", re.IGNORECASE)
_SGML_BODY = re.compile(r"<(TEXT|LP|LEADPARA)\b[^<>]*>(.*?)(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"</?[A-Za-z!][^<>]*>")
_NOT_PROSE = re.compile(r"\s*<(script|style|pre|!--)", re.IGNORECASE)


def documents_in(text: str, kind: str) -> list[str]:
    """The documents of a file with this extension that are not empty: one, unless SGML holds several."""
    if kind in ("md", "markdown"):
        documents = [_markdown(text)]
    elif kind in ("sgml", "sgm") or _SGML_START.match(text):
        documents = [_sgml(part) for part in re.split(r"</DOC>", text, flags=re.IGNORECASE)]
        if not any(documents):
            raise InputError("no <TEXT> in this SGML")
    else:
        documents = [text]
    return [document for document in documents if document.strip()]


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    blocks = []
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(_FRONT_MATTER.sub("", text)):
        if token.type == "html_block" and not _NOT_PROSE.match(token.content):
            blocks.append(_untagged(token.content))
        pieces = (
            "\n" if part.type.endswith("break") else part.content
            for part in token.children or ()
            if part.type not in ("image", "html_inline")
        )
        blocks.append("".join(pieces).strip())
    return "\n\n".join(filter(None, blocks))


def _sgml(document: str) -> str:
    """Paragraphs are marked by tags or, in older news wires, by an indent."""
    bodies = "\n\n".join(body for _, body in _SGML_BODY.findall(document))
    tagged = re.search(r"<[ps]\b", bodies, re.IGNORECASE)
    paragraphs = re.split(r"</?[ps]\b[^<>]*>" if tagged else r"\n\n|\n(?=\t|  )", bodies, flags=re.IGNORECASE)
    return "\n\n".join(filter(None, map(_untagged, paragraphs)))


def _untagged(text: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", text)).split())
