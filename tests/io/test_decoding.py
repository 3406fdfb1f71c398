import gzip
import unicodedata

import pytest

from optsum.errors import InputError
from optsum.io import decoding
from optsum.io.decoding import read_text

FRENCH = "Le café est fermé.\nL’été dernier, il coûtait 3 €.\n"


@pytest.mark.parametrize(
    "data",
    [
        *(FRENCH.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        FRENCH.replace("\n", "\r\n").encode(),
        unicodedata.normalize("NFD", FRENCH).encode(),
        gzip.compress(FRENCH.encode(), mtime=0),
    ],
)
def test_every_way_of_saving_gives_the_same_text(save, data):
    """Encodings, marks, line ends, decomposed accents and gzip leave no trace."""
    assert read_text(save("a.txt", data)) == FRENCH


def test_late_accent(save, read):
    """A long ASCII start does not make UTF-8 read as cp1252, whole or streamed."""
    assert read_text(save("a.txt", "word " * 70_000 + "café")).endswith("café")
    assert read("a.jsonl", '{"text": "%s"}\n{"text": "café"}' % ("word " * 70_000))[1].documents == ("café",)


def test_refusals_name_the_file(save, tmp_path, monkeypatch):
    """Missing, binary, wrongly declared and oversized files give a message."""
    with pytest.raises(InputError, match="none.txt: No such file"):
        read_text(tmp_path / "none.txt")
    with pytest.raises(InputError, match="a.bin: not a text file"):
        read_text(save("a.bin", b"\0\1\2" * 9))
    with pytest.raises(InputError, match="a.txt: .*--encoding"):
        read_text(save("a.txt", FRENCH), "ascii")
    monkeypatch.setattr(decoding, "MAX_TEXT_BYTES", 1 << 20)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read_text(save("a.txt.gz", gzip.compress(b"a" * (2 << 20))))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Шторм закрыл порт. Жители города остались дома, а школы откроются в понедельник.", "cp1251"),
        ("台風で港が閉鎖された。住民は家にとどまり、学校は月曜日に再開する。", "euc-jp"),
    ],
)
def test_other_encodings(save, text, encoding):
    """Detection is not limited to a short list."""
    assert read_text(save("a.txt", text.encode(encoding))) == text
