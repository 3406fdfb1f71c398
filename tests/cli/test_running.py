"""What all commands share: the --out rule, resuming, exit statuses and failed writes."""

import json
import os
import subprocess
import sys

import pandas
import pytest
from click.testing import CliRunner

from optsum.cli.main import main
from optsum.io.rows import read_rows

COMMANDS = {
    "compare": ["--objective", "rouge", "--solver", "greedy"],
    "summarize": ["--solver", "greedy"],
    "oracle": ["--objective", "rouge", "--solver", "greedy"],
    "check": ["--objective", "rouge"],
}


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def corpus(tmp_path):
    records = [
        {"id": name, "sentences": ["Cats sleep.", "Dogs bark."], "references": ["Dogs bark."]}
        for name in "abc"
    ]
    (path := tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


def interrupt_at(patch, name):
    """Ctrl-C arrives when work starts on the instance `name`. Gives the names that work started on."""
    from optsum.task import Task

    start, seen = Task.__init__, []

    def interrupted(self, instance, *more):
        seen.append(instance.id)
        if instance.id == name:
            raise KeyboardInterrupt
        start(self, instance, *more)

    patch.setattr(Task, "__init__", interrupted)
    return seen


@pytest.mark.parametrize("command", COMMANDS)
def test_the_extension_chooses_the_format(command, corpus, tmp_path):
    """pandas opens each file as what its name says, and a name that would lie is refused."""
    arguments = [command, corpus, *COMMANDS[command], "--jobs", 1, "--out"]
    readers = {"a.jsonl": lambda path: pandas.read_json(path, lines=True), "a.CSV": pandas.read_csv}
    for name, read in (readers | {"a.parquet": pandas.read_parquet}).items():
        assert run(*arguments, tmp_path / name).exit_code == 0
        assert list(read(tmp_path / name).instance) == list("abc")
    for name, *more in (["b.xlsx"], ["b.json"], ["b.jsonl.gz"], ["b.parquet", "--format", "jsonl"]):
        result = run(*arguments, tmp_path / name, *more)
        assert result.exit_code == 2 and ".jsonl" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"corpus.jsonl", "a.parquet", *readers}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_every_command_resumes(command, name, corpus, tmp_path, monkeypatch):
    """Only what is missing runs again, nothing once the file is whole, and other settings are refused."""
    arguments = [command, corpus, *COMMANDS[command], "--jobs", 1, "--out", tmp_path / name]
    with monkeypatch.context() as patch:
        interrupt_at(patch, "c")
        assert run(*arguments).exit_code == 130
    assert run(*arguments).exit_code == 2
    seen = interrupt_at(monkeypatch, None)
    for _ in range(2):
        assert run(*arguments, "--resume").exit_code == 0
    assert run(*arguments, "--resume", "--budget", 1).exit_code == 2
    assert seen == ["c"] and [row["instance"] for row in read_rows(tmp_path / name)] == list("abc")
    assert {path.name for path in tmp_path.iterdir()} == {"corpus.jsonl", name}


def test_a_text_is_resumed_too(corpus, tmp_path, monkeypatch):
    """A run that starts with --resume keeps its rows beside the text, until that is whole."""
    arguments = ["summarize", corpus, "--solver", "greedy", "--resume", "--out", tmp_path / "a.txt"]
    with monkeypatch.context() as patch:
        interrupt_at(patch, "c")
        assert run(*arguments).exit_code == 130
    seen = interrupt_at(monkeypatch, None)
    assert run(*arguments).exit_code == 0 and seen == ["c"]
    assert (tmp_path / "a.txt").read_text() == run(*arguments[:4]).stdout
    assert {path.name for path in tmp_path.iterdir()} == {"corpus.jsonl", "a.txt"}
    assert run(*arguments).exit_code == 2


def test_generate_resumes_a_folder(tmp_path):
    """Files that are as they would be written stay, missing ones are added, and others are not replaced."""
    arguments = ["generate", "coverage", "--size", 5, "--count", 2, "--out"]
    assert run(*arguments, tmp_path / "set-0.3").exit_code == 0
    first, second = sorted((tmp_path / "set-0.3").iterdir())
    second.unlink()
    assert run(*arguments, first.parent, "--resume").stderr == f"wrote {second}\n"
    assert run(*arguments, first.parent, "--resume", "--budget", 1).exit_code == 2
    assert run(*arguments, tmp_path / "all.jsonl").exit_code == 0
    assert [row["sets"] for row in read_rows(tmp_path / "all.jsonl")][1] == json.loads(second.read_text())[
        "sets"
    ]
    assert run(*arguments, tmp_path / "all.csv").exit_code == 2


@pytest.mark.parametrize("command", ["compare", "summarize", "oracle"])
def test_a_result_cut_short_says_so(command, corpus, monkeypatch):
    """In every form in which it is printed."""
    from optsum.task import Task

    solve = Task.solve

    def cut_short(*arguments):
        result = solve(*arguments)
        result.timed_out, result.note = True, "The time limit cut this short."
        return result

    monkeypatch.setattr(Task, "solve", cut_short)
    assert "time limit cut" in run(command, corpus, *COMMANDS[command]).output
    result = run(command, corpus, *COMMANDS[command], "--format", "jsonl")
    assert "time limit cut" in result.stderr and json.loads(result.stdout.splitlines()[0])["timed_out"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["list"], ["--version"], ["oracle", "--help"]])
def test_a_full_disk_is_one_message(arguments):
    """With no traceback, and no second complaint when Python exits."""
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "optsum", *arguments], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1 and b"No space left" in done.stderr


def test_a_closed_pipe_ends_a_command_quietly():
    """As after `| head -1`."""
    command = [sys.executable, "-m", "optsum", "generate", "coverage", "--count", "1000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
