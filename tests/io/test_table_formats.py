"""The one table writer."""

from markdown_it import MarkdownIt

from optsum.io.table_formats import Markup, table


def test_wide_characters_line_up():
    """Text goes to the left and numbers to the right, by the columns that a terminal gives them."""
    assert table(["name", "n"], [["台風", "10"], ["a\nb", "2"]]) == "name   n\n----  --\n台風  10\na b    2"


def test_text_stays_text():
    """A Markdown parser finds the cells as they were given, and LaTeX gets no command but in `Markup`."""
    cell = "a|b *c* <i> [d](e) `f`"
    tokens = MarkdownIt().enable("table").parse(table(["x", "y"], [[cell, "1"]], format="markdown"))
    found = [[(part.type, part.content) for part in token.children] for token in tokens if token.children]
    assert found[2:] == [[("text", cell)], [("text", "1")]]
    latex = table(["x", "y"], [["[\\a_%", Markup("$^*$")]], format="latex")
    assert r"{[}\textbackslash{}a\_\% & $^*$ \\" in latex
