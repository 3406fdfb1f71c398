"""Every format of word vectors gives the same vectors, and a broken file a message."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

from optsum.errors import InputError
from optsum.vectors import Embeddings
from optsum.vectors.fasttext import FastText

# In single precision 8.6e-33 holds a line feed, and 1.4e-19 a space.
WORDS = {"Cat": [9, 9], "cat": [1, -2.5], "PARIS": [3, 4], "Paris": [8, 8], "Café": [8.6e-33, 1.4e-19]}
TEXT = "".join(f"{word} {a} {b}\n" for word, (a, b) in WORDS.items())
PACKED = [word.encode() + b" " + struct.pack("<2f", *vector) for word, vector in WORDS.items()]
FILES = {
    "glove": TEXT.encode(),
    "glove with spaced words": f"{TEXT}dog name@example.com 1 2\n. . . 3 4".encode(),
    "word2vec text": f"5 2\n{TEXT}".replace("\n", " \n").encode(),
    "windows": f"5 2\n\n{TEXT}\n".replace("\n", "\r\n").replace(" ", "\t").encode("utf-8-sig"),
    "word2vec binary": b"5 2\n" + b"\n".join(PACKED) + b"\n",
    "binary without line ends": b"5 2\n" + b"".join(PACKED),
    "gzip": gzip.compress(b"5 2\n" + b"".join(PACKED)),
}
ASKED, EXPECTED = ["cat", "dog", "paris", "café"], [[1, -2.5], [0, 0], [3, 4], [8.6e-33, 1.4e-19]]
FASTTEXT = Path(__file__).with_name("fasttext.bin")  # trained by fastText 0.9.2 on three made-up lines


@pytest.mark.parametrize("name", FILES)
def test_formats_agree(name, tmp_path):
    """A word's own spelling wins, then the first in another case; an unknown word is zeros."""
    (tmp_path / "vectors").write_bytes(FILES[name])
    np.testing.assert_allclose(Embeddings.of(tmp_path / "vectors").encode(ASKED), EXPECTED, rtol=1e-6)


def test_a_matrix_with_its_vocabulary_and_a_mapping(tmp_path):
    """A .npy beside a .vocab, and a dictionary, are read by the same rules."""
    np.save(tmp_path / "v.npy", list(WORDS.values()))
    (tmp_path / "v.vocab").write_text("\n".join(WORDS), "utf-8")
    for source in (tmp_path / "v.npy", WORDS):
        np.testing.assert_allclose(Embeddings.of(source).encode(ASKED), EXPECTED)


def test_fasttext_models_match_fasttext():
    """The expected vectors are fastText's own, for two words that it saw and two that it did not."""
    expected = [
        [-0.029244, -0.042241, 0.045496],
        [0.091495, 0.047706, 0.071641],
        [0.031824, -0.045401, 0.06638],
        [0.041592, 0.008492, 0.04306],
    ]
    found = Embeddings.of(FASTTEXT).encode(["cat", "café", "cats", "台風"])
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_fasttext_falls_back_to_another_case(tmp_path):
    """A model that knows only "Cat" gives that word's vector, not a guess from the n-grams of "cat"."""
    for name, spelling in ("upper", b"Cat\0"), ("unknown", b"Xyz\0"):
        (tmp_path / name).write_bytes(FASTTEXT.read_bytes().replace(b"cat\0", spelling, 1))
    upper, unknown = (Embeddings.of(tmp_path / name).encode(["cat"])[0] for name in ("upper", "unknown"))
    model = FastText(tmp_path, (tmp_path / "upper").read_bytes())
    assert upper == pytest.approx(model.entry(model.words.index(b"Cat"))[1]) and upper != pytest.approx(
        unknown
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a 1 2\ncat 1\n", "v:2: expected a word and 2 numbers"),
        (b"a 1 2\n\ncat 1 2 3\n", "v:3: expected a word and 2 numbers"),
        (b"a 1 2\ncat 1 nan\n", "'cat' is not finite"),
        (b"cat,1,2\n", "v:1: expected word2vec"),
        (b"9 2\ncat 1 2\n", "promises 9 words"),
        (FILES["word2vec binary"][:-5], "cut short at word 5"),
        (FILES["gzip"][:-12], "v: "),
        (FASTTEXT.read_bytes()[:400], "cut short"),
        (b"\x80\x04\x95", "pickle"),
    ],
    ids=range(10),
)
def test_broken_files_are_named(content, message, tmp_path):
    """Each fault gives an input error with its place."""
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Embeddings.of(tmp_path / "v").encode(["cat"])
