"""`optsum oracle` as a user runs it."""

import json

from click.testing import CliRunner

from optsum.cli.main import main


def record(number):
    return json.dumps(
        {"id": number, "article": f"Cats sleep. Dogs bark {number} times.", "highlights": "Dogs bark."}
    )


def run(*arguments):
    return CliRunner().invoke(main, ["oracle", *map(str, arguments), "--jobs", "1"])


def test_bad_records_are_reported_by_line_and_the_rest_labelled(tmp_path):
    """No reference, no sentences and broken JSON each cost one row, and the order stays."""
    lines = [
        record(1),
        '{"article": "Cats sleep."}',
        '{"article": " ", "highlights": "x"}',
        '{"art',
        record(2),
    ]
    (path := tmp_path / "corpus.jsonl").write_text("\n".join(lines))
    result = run(path)
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [(row["instance"], row["labels"]) for row in rows] == [("1", [0, 1]), ("2", [0, 1])]
    assert result.exit_code == 2
    for place in ("2: there are no references", "3: no sentences", "4: broken JSON"):
        assert f"corpus.jsonl:{place}" in result.stderr


def test_a_cut_file_is_resumed(tmp_path):
    """Finished rows stay, the rest are added once, and other settings are refused."""
    (path := tmp_path / "corpus.jsonl").write_text("\n".join(map(record, range(5))))
    out = tmp_path / "labels.jsonl"
    assert run(path, "--out", out).exit_code == 0
    lines = out.read_text().splitlines(keepends=True)
    out.write_text("".join(lines[:2]) + lines[2][:30])
    assert run(path, "--out", out, "--resume", "--top", 2).exit_code == 2
    assert "Labelled 5 documents" in run(path, "--out", out, "--resume").stderr
    resumed = out.read_text().splitlines(keepends=True)
    assert resumed[:2] == lines[:2] and [json.loads(line)["instance"] for line in resumed] == list("01234")
