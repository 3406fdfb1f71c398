"""Whatever state the compile cache is in, the answer is the same; and stale code is never loaded."""

import errno
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from optsum.jit import cache, clock
from optsum.jit.compiled import compiled
from optsum.jit.fingerprint import fingerprint

SOURCES = {
    "toy_constants": "FACTOR = 2\nSHIFT = 0\n",
    "toy_helper": "from optsum.jit.kernel import leaf\nimport toy_constants\n"
    "@leaf\ndef shifted(x):\n    return x + toy_constants.SHIFT\n",
    "toy_kernel": "from typing import NamedTuple\nclass Toy(NamedTuple):\n    size: int\n"
    "    def gain(self, state, item):\n        return self.size + item\n",
    "toy": "from toy_constants import FACTOR\nfrom toy_helper import shifted\nfrom toy_kernel import Toy\n"
    "def total(number, nest):\n    return FACTOR * shifted(nest[0].gain(0, number))\n",
}


def write(folder, old="", new=""):
    folder.mkdir()
    for name, source in SOURCES.items():
        (folder / f"{name}.py").write_text(source.replace(old, new))
    return folder


def run(folder):
    """The answer of freshly imported sources, and whether it came from the cache."""
    sys.path.insert(0, str(folder))
    try:
        toy = importlib.import_module("toy")
        total = compiled(toy.total)
        return total(1, (toy.Toy(20), 0.5)), bool(total.stats.cache_hits)
    finally:
        sys.path.pop(0)
        for name in SOURCES:
            del sys.modules[name]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "optsum"


@pytest.fixture
def sources(tmp_path):
    return write(tmp_path / "sources")


def test_a_cache_serves_the_same_sources_at_another_path(store, sources, tmp_path, monkeypatch):
    assert run(sources) == (42, False)
    shutil.move(store.parent, tmp_path / "moved")
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "moved"))
    assert run(write(tmp_path / "copy", "def total", "# A comment.\ndef total")) == (42, True)


@pytest.mark.parametrize(
    ("old", "new", "answer"),
    [
        ("FACTOR = 2", "FACTOR = 3", 63),
        ("SHIFT = 0", "SHIFT = 1", 44),
        ("return x +", "return -x +", -42),
        ("size + item", "size - item", 38),
    ],
)
def test_an_edit_in_any_module_is_seen(store, sources, tmp_path, old, new, answer):
    run(sources)
    assert run(write(tmp_path / "edited", old, new)) == (answer, False)


def test_another_numba_compiles_again(store, sources, monkeypatch):
    run(sources)
    monkeypatch.setattr(numba, "__version__", "99")
    assert run(sources) == (42, False)


@pytest.mark.parametrize(
    "damage", [lambda code: b"", lambda code: code[:1000], lambda code: code[:999] + b"wrong" + code[1004:]]
)
def test_a_damaged_file_is_replaced(store, sources, damage):
    run(sources)
    (path,) = store.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [run(sources), run(sources)] == [(42, False), (42, True)]


def test_a_full_disk_leaves_nothing_behind(store, sources, monkeypatch):
    def fill(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert run(sources) == (42, False)
    assert not list(store.iterdir())


def test_a_read_only_install_uses_the_home_or_else_nothing(sources, tmp_path, monkeypatch):
    blocked = sources / "toy.py"  # no folder can be made below a file
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(cache, "_HERE", blocked)
    monkeypatch.chdir(tmp_path)
    for home, kept in [(blocked / "home", False), ("~/.cache", False), (tmp_path / "home", True)]:
        monkeypatch.setattr(cache, "user_cache_dir", lambda *_, home=home, **__: str(home))
        assert [run(sources), run(sources)] == [(42, False), (42, kept)]


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_a_read_only_cache_is_loaded_by_another_user(store, sources, tmp_path, monkeypatch):
    run(sources)
    monkeypatch.chdir(store.parent)  # the folders above may be closed to others
    monkeypatch.setattr(numba.config, "CACHE_DIR", ".")
    monkeypatch.syspath_prepend(sources)
    toy = importlib.import_module("toy")
    total, user = compiled(toy.total), os.geteuid()
    store.chmod(0o555)
    try:
        if user == 0:
            os.seteuid(65534)
        assert total(1, (toy.Toy(20), 0.5)) == 42 and total.stats.cache_hits
    finally:
        os.seteuid(user)
        store.chmod(0o755)
        for name in SOURCES:
            del sys.modules[name]


def test_writers_at_the_same_time_leave_one_good_file(store, sources):
    script = "from optsum.jit.compiled import compiled; from toy import *\n"
    script += "print(compiled(total)(1, (Toy(20), 0.5)))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(store.parent)}
    writers = [
        subprocess.Popen([sys.executable, "-c", script], cwd=sources, env=environment, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    assert [int(writer.communicate()[0]) for writer in writers] == [42, 42]
    assert len(list(store.iterdir())) == 1
    assert run(sources) == (42, True)


def test_loading_leaves_the_compiler_out_unless_the_code_links_to_it(store, tmp_path):
    """A new process loads code that allocates, and then code that hashes a string."""
    (tmp_path / "both.py").write_text(
        "import sys, numpy\n"
        "from optsum.jit.compiled import compiled\n"
        "print(len(compiled(lambda n: numpy.empty(n))(2)), 'numba.np.linalg' in sys.modules)\n"
        "print(compiled(lambda n: hash('ab') == hash('ba'))(2))\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(store.parent)}
    runs = [subprocess.check_output([sys.executable, tmp_path / "both.py"], env=environment) for _ in "12"]
    assert [printed.split() for printed in runs] == [[b"2", b"True", b"False"], [b"2", b"False", b"False"]]


def test_the_tests_clock_changes_no_hash(set_clock):
    """Or every kernel that a test of time limits uses would be compiled twice."""
    real = fingerprint(clock.now)
    set_clock(lambda: 0.0)
    assert fingerprint(clock.now) == real
