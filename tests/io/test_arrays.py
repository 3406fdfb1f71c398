import numpy as np
import pytest
import scipy.sparse

MATRIX = np.array([[1, 0.5], [0, 2]])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", np.save),
        ("a.npy", lambda path, matrix: np.save(path, np.asfortranarray(matrix, dtype=">f4"))),
        ("a.npz", np.savez_compressed),
        ("a.npz", lambda path, matrix: scipy.sparse.save_npz(path, scipy.sparse.coo_matrix(matrix))),
    ],
)
def test_a_matrix_is_facility_location(read, tmp_path, name, write):
    """Dense or sparse, in any order of bytes, the numbers arrive unchanged."""
    write(tmp_path / name, MATRIX)
    numeric = read(name)[0].numeric
    assert numeric["objective"] == "facility-location"
    assert (scipy.sparse.csr_array(numeric["similarity"]).toarray() == MATRIX).all()


@pytest.mark.parametrize(
    ("matrix", "doubt"),
    [(np.ones((4, 3)), "embeddings"), ([[1, -2], [3, 4]], "embeddings"), (1 - np.eye(3), "distances")],
)
def test_only_a_plain_similarity_goes_without_its_name(read, tmp_path, matrix, doubt):
    """Embeddings and distances are not taken for similarities unless the file says so."""
    np.save(tmp_path / "a.npy", matrix)
    np.savez(tmp_path / "b.npz", numbers=matrix)
    np.savez(tmp_path / "c.npz", similarity=matrix)
    bare, misnamed, named = read("")
    assert doubt in bare and doubt in misnamed and (named.numeric["similarity"] == matrix).all()


def test_named_arrays(read, tmp_path):
    """An archive may carry the keys of numeric JSON."""
    np.savez(tmp_path / "a.npz", objective="saturated-coverage", similarity=MATRIX, costs=[1, 2], budget=2)
    (found,) = read("a.npz")
    assert (found.numeric["objective"], found.costs, found.budget) == ("saturated-coverage", (1, 2), 2)


def test_refusals(read, tmp_path):
    """Pickles, NaN, wrong shapes and a header that claims a huge array are refused."""
    np.save(tmp_path / "pickle.npy", np.array([{}]))
    np.save(tmp_path / "flat.npy", np.ones(3))
    scipy.sparse.save_npz(tmp_path / "nan.npz", scipy.sparse.csr_array([[1, 0], [0, np.nan]]))
    with open(tmp_path / "huge.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 2}
        )
    flat, huge, nan, pickle = read("")
    assert "rows of numbers" in flat and "over the limit" in huge
    assert "similarity[1][1]" in nan and "pickled" in pickle


def test_sparse_indices_out_of_range(read, tmp_path):
    """Indices that point outside the matrix never reach compiled code."""
    np.savez(tmp_path / "a.npz", format="csr", shape=[1, 2], data=[1.0], indices=[7], indptr=[0, 1])
    assert read("a.npz")[0].startswith("a.npz: ")
