"""The package has no import cycle of any kind, and its layers hold for imports by string too."""

import ast
import re
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parent.parent
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in ROOT.glob("optsum/**/*.py")
}
# These take a package's name to find its data files, and run none of its modules.
DATA_READERS = {"files", "PackageLoader"}


def imported(module, source, modules):
    """What `source` imports anywhere in it. A string that names a package stands for all its modules."""
    nodes = list(ast.walk(ast.parse(source)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    data = {
        arg for call in calls if ast.unparse(call.func).split(".")[-1] in DATA_READERS for arg in call.args
    }
    for node in nodes:
        named = None
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in modules)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names:
                yield from [name for name in (f"{node.module}.{alias.name}", node.module) if name in modules][
                    :1
                ]
        elif isinstance(node, ast.JoinedStr) and ast.unparse(node)[2:].startswith("{__name__}."):
            named = module
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in data:
            match = re.fullmatch(r"(optsum(?:\.\w+)+)(\.|:[\w.]+)?", node.value)
            named = match and match[1]
        if named:
            yield from (name for name in modules if f"{name}.".startswith(f"{named}.") and name != module)


def graph_of(sources):
    edges = [(name, other) for name, source in sources.items() for other in imported(name, source, sources)]
    return nx.DiGraph(edges)


@cache
def graph():
    return graph_of(SOURCES)


def cycles(imports):
    groups = [group for group in nx.strongly_connected_components(imports) if len(group) > 1]
    return [nx.find_cycle(imports.subgraph(group)) for group in groups]


def test_there_is_no_cycle():
    assert not cycles(graph())


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    from optsum.a.one import x",
        "if TYPE_CHECKING:\n    from optsum.a import one",
        "import optsum.a.one",
        "import_module('optsum.a.one')",
        "import_module(f'optsum.a.{name}')",
        "TABLE = {'x': 'optsum.a.one:x'}",
        "Plugins('x', 'build', package='optsum.a')",
    ],
)
def test_each_way_to_import_is_seen(source):
    assert cycles(graph_of({"optsum.a": "", "optsum.a.one": "import optsum.b", "optsum.b": source}))


def test_the_contract_names_every_module_and_every_import_goes_down():
    (contract,) = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    depth = {name: level for level, layer in enumerate(contract["layers"]) for name in layer.split(" | ")}
    top = {module: module.split(".")[1] for module in SOURCES if module != "optsum"}
    assert set(top.values()) == set(depth)
    assert not graph().in_degree("optsum"), "only users import from the package's front"
    crossing = [(a, b) for a, b in graph().edges if a in top and top[a] != top[b]]
    assert not [(a, b) for a, b in crossing if depth[top[a]] >= depth[top[b]]]


def test_no_private_name_is_imported():
    found = [
        (module, alias.name)
        for module, source in SOURCES.items()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("optsum")
        for alias in node.names
        if re.match("_[^_]", alias.name) and f"{node.module}.{alias.name}" not in SOURCES
    ]
    assert not found


def test_help_and_the_kinds_of_solvers_load_no_numerical_library():
    code = """
import sys
from optsum.cli.main import main
from optsum.registry import solver_traits
main(["--help"], standalone_mode=False)
assert solver_traits("lexrank").kind == "baseline"
assert not {"numpy", "scipy", "numba", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT, stdout=subprocess.DEVNULL)
