import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from optsum.errors import InputError
from optsum.io.tables import read_table, table_rows

CLEAN = 'id,text\na,"One, two; three."\nb,"Say ""no"".\nThen go."\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        "Export of Monday,\n\n" + CLEAN + ",\n\n",
        'sep=;\nID;Text\na;"One, two; three."\nb;"Say ""no"".\nThen go."\n',
        'id\ttext\na\tOne, two; three.\nb\t"Say ""no"".\nThen go."',
        ',id,text\n0,a,"One, two; three."\n1,b,"Say ""no"".\nThen go."\n',
    ],
)
def test_tables_as_people_save_them(read, content):
    """Separators, case, titles, empty rows and an index column change nothing."""
    found = [(instance.id, instance.documents, instance.extra) for instance in read("a.csv", content)]
    assert found == [("a", ("One, two; three.",), {}), ("b", ('Say "no".\nThen go.',), {})]


def test_a_bad_row_costs_only_itself(read):
    """An open quote or an unquoted comma is reported by line, and later rows survive."""
    found = read("a.csv", 'id,text\na,"open\nb,fine\nc,one,two\nd,fine\ne,fine\n')
    assert found[0].startswith("a.csv:2: a quoted cell") and found[2].startswith("a.csv:4: 3 cells")
    assert [found[i].origin[-7:] for i in (1, 3)] == ["a.csv:3", "a.csv:5"]


def test_unquoted_tsv_keeps_its_quotes(read):
    """Rows of a raw TSV are not merged from one stray quote to the next."""
    found = read(
        "a.tsv", 'id\ttext\na\t"Hi," it said.\nb\t"Never closed\nc\tA 5" screen"\nd\t"Open\ne\tIt is 5"\n'
    )
    assert [x.documents[0] for x in found] == [
        '"Hi," it said.',
        '"Never closed',
        'A 5" screen"',
        '"Open',
        'It is 5"',
    ]


def test_one_column_and_no_header(read):
    """Semicolons in a lone column are text; a table without a header needs its columns named."""
    assert [x.documents for x in read("a.csv", "text\none; two\nthree\n")] == [
        ("one; two",),
        ("three",),
    ]
    (message,) = read("b.tsv", "a\tCats sleep.\nb\tDogs bark.\nc\tFish swim.\n")
    assert "--columns" in message
    assert [x.id for x in read("b.tsv", columns="id,text")] == ["a", "b", "c"]


@pytest.mark.parametrize("cell", ['[""a, b"", ""c\'s""]', '[\'a, b\', ""c\'s""]', '[\'a, b\'\n ""c\'s""]'])
def test_lists_in_cells(read, cell):
    """JSON, pandas and NumPy spellings of a list give the same sentences."""
    assert read("a.csv", f'id,sentences\n1,"{cell}"\n')[0].sentences == ("a, b", "c's")


def test_lexicon(save):
    """Comments are skipped without changing line numbers, and a broken row raises."""
    path = save("a.txt", "# a, b, c\ngood\t1.5\t[1, 2]\n\nbad\t-2\t[3, 4]\n")
    assert list(read_table(path, comment="#")) == [
        (2, ["good", "1.5", "[1, 2]"]),
        (4, ["bad", "-2", "[3, 4]"]),
    ]
    with pytest.raises(InputError, match="b.csv:2: a quoted cell"):
        list(read_table(save("b.csv", 'a,1\n"b,2\nc,3\n')))


CELLS = st.text('ab ,;"\n', max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_reads_what_the_csv_module_writes(rows, delimiter):
    """The separator is found whatever punctuation the cells hold."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([("id", "text"), *rows])
    assert [tuple(cells) for _, cells in table_rows(iter(io.StringIO(text.getvalue())), None)][1:] == rows


def test_a_cell_over_the_limit(read, monkeypatch):
    """The message blames its size, and the other rows are read."""
    monkeypatch.setattr("optsum.io.tables.MAX_TEXT_BYTES", 1 << 20)
    before = csv.field_size_limit(1)
    error, good = read("a.csv", f"id,text\n1,{'a' * (2 << 20)}\n2,Fine.\n")
    csv.field_size_limit(before)
    assert error == "a.csv:2: a cell is over the limit of 1 MB" and good.documents == ("Fine.",)
