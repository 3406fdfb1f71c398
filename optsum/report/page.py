"""The report as one HTML page, or as Markdown with its figures beside it."""

import base64
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from optsum.errors import InputError, unknown_name
from optsum.io.output import check_new, choose_format, write_file
from optsum.io.table_formats import escaped, table
from optsum.report.blocks import Picture, Section, Table
from optsum.report.cases import case_section
from optsum.report.finding import finding, scope, signature_section, trouble_section
from optsum.report.proofs import bound_section, exact_section
from optsum.report.ratios import ratio_section
from optsum.report.results import leading_solver, load
from optsum.report.rouge_gains import paired_with_optima, rouge_section, rouge_verdict
from optsum.report.style import encoded, look
from optsum.report.targets import FIGURE_FORMATS, FORMATS
from optsum.report.trends import trend_section
from optsum.version import __version__

TITLE = "How far is greedy from the optimum?"


def _markdown_text(value: object) -> str:
    """Whatever a template prints stays text, unless it is marked as markup."""
    return value if isinstance(value, Markup) else escaped(str(value), "markdown")


def _markdown_table(block: Table) -> str:
    return Markup(table(block.header, block.rows, left=block.left, format="markdown"))


def _rendered(format: str, **content: Any) -> str:
    environment = Environment(
        loader=PackageLoader("optsum.report"),
        autoescape=format == "html",
        finalize=None if format == "html" else _markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["markdown_table"] = _markdown_table
    return environment.get_template(f"{format}.jinja").render(version=__version__, **content)


def _content(frame: pd.DataFrame, text: bool) -> tuple[list[str], list[Section]]:
    leader = leading_solver(frame)
    paired = paired_with_optima(frame)
    sections = [
        ratio_section(frame),
        trend_section(frame),
        exact_section(frame),
        bound_section(frame, leader),
        case_section(frame, leader, text),
        rouge_section(paired, leader),
        trouble_section(frame),
        signature_section(frame),
    ]
    return finding(frame, leader, rouge_verdict(paired, leader)), [part for part in sections if part.blocks]


def _numbered(sections: list[Section], kind: type) -> list[Any]:
    blocks: list[Any] = [block for section in sections for block in section.blocks if isinstance(block, kind)]
    for number, block in enumerate(blocks, 1):
        block.number = number
    return blocks


def write_report(
    results: Any,
    out: str | Path | None = None,
    *,
    format: str | None = None,
    figures: str | None = None,
    title: str | None = None,
    text: bool = True,
    overwrite: bool = False,
) -> str:
    """The report on `results` (rows, or result files), which is also written to `out` if that is given.

    `format` is "html" or "markdown", by default as `out` ends. `figures` ("svg", "pdf" or "png") writes each
    figure beside `out`, as Markdown always does. `text=False` quotes no sentences, `title` is the
    heading, and `overwrite` lets existing files be replaced.

    For example, `write_report(optsum.compare("corpus/"), "report.html")`.
    """
    format = choose_format(out, format, FORMATS)
    figures = figures or ("svg" if format == "markdown" else None)
    if figures and figures not in FIGURE_FORMATS:
        raise unknown_name("figure format", figures, FIGURE_FORMATS)
    if figures and out is None:
        raise InputError("figure files go beside the report, so name its file with --out")
    frame, files, links = load(results), dict[Path, bytes](), {}
    with look():
        paragraphs, sections = _content(frame, text)
        _numbered(sections, Table)
        for picture in _numbered(sections, Picture):
            if figures:
                path = Path(str(out)).with_name(f"{Path(str(out)).stem}-{picture.name}.{figures}")
                files[path], links[picture.name] = encoded(picture.figure, figures), Markup(quote(path.name))
            if format == "html":
                svg = base64.b64encode(encoded(picture.figure, "svg")).decode()
                links[picture.name] = Markup(f"data:image/svg+xml;base64,{svg}")
    content = {"finding": paragraphs, "sections": sections, "links": links, "figures": figures}
    page = _rendered(format, title=title or TITLE, scope=scope(frame), alarm=frame.violated.any(), **content)
    if out is not None:
        files[Path(out)] = page.encode(errors="backslashreplace")
    for path in files:
        check_new(path, overwrite)
    for path, data in files.items():
        write_file(path, data, overwrite)
    return page
