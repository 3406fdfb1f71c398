"""A document's vectors."""

import numpy as np
import pytest
from scipy import sparse

import optsum
from optsum.errors import InputError
from optsum.vectors import embed, text


@pytest.mark.parametrize(("shape", "most_dense"), [((12, 30), 99), ((30, 12), 99), ((30, 12), 0)])
def test_reduction_is_the_truncated_svd(shape, most_dense, monkeypatch):
    """Each route keeps the inner products that NumPy's SVD gives."""
    monkeypatch.setattr(text, "_MOST_DENSE", most_dense)
    matrix = np.random.default_rng(0).random(shape)
    left, values, _ = np.linalg.svd(matrix)
    rows, expected = text.reduced(sparse.csr_array(matrix), 4), left[:, :4] * values[:4]
    assert np.allclose(rows @ rows.T, expected @ expected.T)


def test_unknown_words_are_counted_and_reported():
    """They are left out of the sums and named in the note; knowing no word at all is an error."""
    table, sentences = {"cats": [3, 0], "dogs": [0, 2]}, ["Cats chase dogs, dogs.", "Zebras chase."]
    assert embed(sentences, table).tolist() == [[0.6, 0.8], [0, 0]]
    summary = optsum.summarize(sentences, 10, "docemb", "lead", embeddings=table)
    assert (summary.row["details"]["unknown_words"], summary.row["details"]["unknown_tokens"]) == (2, 3)
    assert summary.note == "2 of 4 words have no vector and were left out: chase, zebras."
    with pytest.raises(InputError, match="none of the 2 words"):
        embed(sentences[1:], table)
    with pytest.raises(InputError, match="3 rows for 2 sentences"):
        embed(sentences, np.eye(3))
