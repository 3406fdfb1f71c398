"""The prose of Markdown and of DUC/TAC SGML. A blank line separates blocks."""

import html
import re

from optsum.errors import InputError

_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n(---|\.\.\.)\n", re.DOTALL)
_SGML_START = re.compile(r"\s*(<[?!][^<>]*>\s*)*(<\w+>\s*)?<DOC[\s>]", re.IGNORECASE)
_SGML_BODY = re.compile(r"<(TEXT|LP|LEADPARA)\b[^<>]*>(.*?)(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"</?[A-Za-z!][^<>]*>")
_NOT_PROSE = re.compile(r"\s*<(script|style|pre|!--)", re.IGNORECASE)


def is_sgml(text: str) -> bool:
    """Whether this begins as news wires do. Other XML may have a <doc> too, but then no <TEXT>."""
    return bool(_SGML_START.match(text)) and ("<DOC" in text[:4096] or bool(_SGML_BODY.search(text)))


def sgml_texts(text: str) -> list[str]:
    documents = [_sgml(part) for part in re.split(r"</DOC>", text, flags=re.IGNORECASE)]
    if not any(documents):
        raise InputError("no <TEXT> in this SGML")
    return documents


def markdown_text(text: str) -> str:
    from markdown_it import MarkdownIt

    blocks = []
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(_FRONT_MATTER.sub("", text)):
        if token.type == "html_block" and not _NOT_PROSE.match(token.content):
            blocks.append(without_tags(token.content))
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
    return "\n\n".join(filter(None, map(without_tags, paragraphs)))


def without_tags(text: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", text)).split())
