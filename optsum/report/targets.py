"""Where a report may go. Light to import, so that a refusal comes before any work."""

import os
from collections.abc import Iterable
from pathlib import Path

from optsum.errors import InputError, unknown_name
from optsum.io.output import check_new

FORMATS, FIGURE_FORMATS = ("html", "markdown"), ("svg", "pdf", "png")


def report_format(out: str | Path | None, format: str | None) -> str:
    suffix = Path(out or "").suffix.lower().lstrip(".")
    if format and format not in FORMATS:
        raise unknown_name("report format", format, FORMATS)
    if not format and suffix in FIGURE_FORMATS:
        raise InputError(
            f"{out}: a report is .html or .md; optsum report --figures {suffix} adds its figures"
        )
    return format or ("markdown" if suffix in ("md", "markdown") else "html")


def check_target(out: str, format: str | None, others: Iterable[str | None], overwrite: bool) -> None:
    """`others` are the files that the same command reads or writes."""
    report_format(out, format)
    if os.path.isdir(out) or out in ("", "-"):
        raise InputError(f"'{out}' is no file name; give the report one, such as report.html")
    if any(other and os.path.realpath(other) == os.path.realpath(out) for other in others):
        raise InputError(f"{out} is also an input or output of this command; give the report its own file")
    check_new(out, overwrite)
