"""The examples in the docs run, their links lead somewhere, and quoted source is the source."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from optsum.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("*/README.md"))]
pages = pytest.mark.parametrize(
    "page", [p for p in PAGES if p.parent.name[0] != "."], ids=lambda p: str(p.relative_to(ROOT))
)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pages
def test_examples_run(page, tmp_path, monkeypatch):
    for folder in ("instances", "solvers", "docs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), names)
    for command in re.findall(r"(?m)^\$ optsum (.*)", "".join(blocks(page, "console")).replace("\\\n", "")):
        result = CliRunner().invoke(main, shlex.split(command, comments=True), catch_exceptions=False)
        assert result.exit_code in ((0, 1) if command.startswith("check") else (0,)), (command, result.stderr)


@pages
def test_links_quotes_and_tables_are_in_place(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http|#)([^)#\s]+)", re.sub(r"(?s)```.*?```|`.*?`", "", text)):
        assert (page.parent / target).exists(), target
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#([^)\s]+)\)", text):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (target or page)).read_text(encoding="utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings], anchor
    for path, code in re.findall(r"(?s)<!-- source: (\S+) -->\n```python\n(.*?)```", text):
        assert code == (ROOT / path).read_text(encoding="utf-8"), path
    assert not re.search(r"<!-- (\S+) -->\s*<!-- /\1 -->", text), "a table was never filled in"
