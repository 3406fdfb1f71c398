import csv
import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from optsum.errors import InputError
from optsum.io.output import write_file
from optsum.io.rows import Output, fingerprint, open_rows, read_rows

TEXT = st.text(max_size=5) | st.sampled_from(["12", "true", "null", "[1]", "=1+1", "'a", "a\r\nb", '"', "-1"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


def write(path, rows):
    with open_rows(Output(path, overwrite=True)) as writer:
        for row in rows:
            writer.write([row])
    return path


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
@given(st.lists(st.fixed_dictionaries({"id": VALUES, "x": VALUES}, optional={"other": VALUES}), max_size=4))
def test_round_trip(tmp_path, name, rows):
    """Values come back with their types, and so do fields that the first row lacks."""
    rows = [{"id": "a", "x": 1}, *rows]
    found = list(read_rows(write(tmp_path / name, rows)))
    assert json.dumps(found, sort_keys=True) == json.dumps(rows, sort_keys=True)


def test_strict_json(tmp_path):
    """NumPy values become plain ones, and NaN and infinity null."""
    path = write(tmp_path / "a.jsonl", [{"a": np.array([1.5, np.nan]), "b": np.int64(2), "c": float("inf")}])
    assert path.read_text() == '{"a": [1.5, null], "b": 2, "c": null}\n'


def test_formulas_stay_text(tmp_path):
    """Text that a spreadsheet would run is marked; numbers and numeric ids are not."""
    path = write(tmp_path / "a.csv", [{"id": "52", "=a": "=1+1", "b": " @x", "c": -1.5}])
    header, cells = csv.reader(path.read_text().splitlines())
    assert (header[1], cells) == ("'=a", ["52", "'=1+1", "' @x", "-1.5", ""])


def test_nothing_is_overwritten(save):
    """A file that exists is left as it was, even by --resume, unless --overwrite is given."""
    for content in ("notes\n", '{"a": 1}', "a,b\n1,2\n"):
        path = save("a.jsonl", content)
        with pytest.raises(InputError, match="--resume.*--overwrite"), open_rows(Output(path)):
            pass
        with pytest.raises(InputError, match="--overwrite"), open_rows(Output(path, resume=True), "r1"):
            pass
        with pytest.raises(InputError, match="--overwrite"):
            write_file(path, "new")
        assert path.read_text() == content
    write_file(path, "new", overwrite=True)
    assert path.read_text() == "new"


def test_one_writer_at_a_time(tmp_path):
    """A second run cannot join a file that is being written."""
    output = Output(tmp_path / "a.jsonl", resume=True)
    with open_rows(output, "r1"), pytest.raises(InputError, match="another run"), open_rows(output, "r1"):
        pass


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_full_disk():
    """A full disk gives a message that says how to go on."""
    with (
        pytest.raises(InputError, match="No space left.*--resume"),
        open_rows(Output("/dev/full"), "r1") as rows,
    ):
        rows.write([{"a": 1}])


def test_fingerprint(save):
    """It follows settings and contents, not the order of keys or where the folder lies."""
    first = fingerprint({"a": 1, "b": 2}, save("x/in.txt", "one").parent)
    assert first == fingerprint({"b": 2, "a": 1}, save("y/in.txt", "one").parent)
    assert first != fingerprint({"a": 1, "b": 3}, save("y/in.txt", "one").parent)
    assert first != fingerprint({"a": 1, "b": 2}, save("y/in.txt", "two").parent)
