def test_markdown(read):
    """Markup, code, images and front matter go; headings and list items stay apart."""
    text = "---\ntitle: x\n---\n# Head\nA **bold** [link](u) &amp; `x`.\n![pic](p)\n\n"
    text += "- one\n- two\n\n```\ncode\n```\n"
    assert read("a.md", text)[0].documents == ("Head\n\nA bold link & x.\n\none\n\ntwo",)


def test_sgml(read):
    """Only the text of each document is kept, with tagged or indented paragraphs unwrapped."""
    text = """<DOC>\n<DOCNO> A1 </DOCNO>\n<HEADLINE>Head</HEADLINE>\n<TEXT>\n<P>\nSalt &amp;\n  pepper.\n</P>
<P>Two.</P>\n</TEXT>\n</DOC>\n<DOC id="2">\n<TEXT>\n   First\nline.\n   Second.\n</TEXT>\n</DOC>\n"""
    assert read("APW1998.0240", text)[0].documents == ("Salt & pepper.\n\nTwo.", "First line.\n\nSecond.")
    assert read("b", "<DOC></DOC>") == ["b: no <TEXT> in this SGML"]
