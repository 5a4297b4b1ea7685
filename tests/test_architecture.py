"""Imports run one way, and no package reaches into another. docs/architecture.md has the map."""

import ast
import importlib.metadata
import re
import subprocess
import sys

import pytest
from helpers import ROOT

import voxpath

SOURCE = ROOT / "src"
# A part may import those in later layers, but none in its own layer or an earlier one.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"pictures", "contest", "chunked"},
    {"scene"},
    {"formats"},
    {"results"},
    {"grid", "frame", "_solve"},
    {"_core", "_extras", "_limits", "_messages", "_progress", "judge"},
    {"_lazy"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
USERS_OF_THE_CORE = {"grid", "_solve"}
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in sorted(SOURCE.rglob("*.py"))
    if path != SOURCE / "voxpath/__init__.py"  # it only gathers the public names
}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def imports_in(source):
    """Yield the full name of all that is imported, as a list, even inside functions."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def breaches(module, source):
    part = module.split(".")[1]
    for package, *names in imports_in(source):
        other = names[0] if names else "all of voxpath"
        if package != "voxpath" or other in (part, "__version__"):
            continue
        if part == "cli" and other not in DEPTH:
            continue  # a public name
        if DEPTH.get(other, -1) <= DEPTH[part]:
            yield f"{part} imports {other}"
        if other == "_core" and part not in USERS_OF_THE_CORE:
            yield f"{part} goes round Grid"
        yield from (f"{part} imports {name}" for name in names[1:] if is_private(name))
    if part != "grid":  # whose classes are each other's friends
        for node in ast.walk(ast.parse(source)):
            is_own = not isinstance(node, ast.Attribute) or ast.unparse(node.value) == "self"
            if not is_own and is_private(node.attr) and node.attr not in ("_replace", "_asdict"):
                yield f"{part} reads {node.attr}"


def test_no_module_breaks_the_rules():
    assert len(MODULES) > 50
    assert [fault for module in MODULES.items() for fault in breaches(*module)] == []


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("voxpath.grid.boxes", "def f():\n from voxpath.formats import load"),
        ("voxpath.contest.report", "from voxpath import pictures"),
        ("voxpath.formats.text", "from voxpath import Grid"),
        ("voxpath.chunked._field", "import voxpath._core"),
        ("voxpath.cli.cluster", "from voxpath.chunked import _cluster"),
        ("voxpath.cli.route", "grid._engine"),
    ],
)
def test_a_breach_is_found(module, source):
    assert len(list(breaches(module, source))) == 1


def test_the_contest_solution_needs_only_the_standard_library():
    assert {name[0] for name in imports_in(MODULES["voxpath.judge"])} <= sys.stdlib_module_names


def test_only_the_bindings_know_of_python():
    knowing = [
        path.name
        for path in (ROOT / "core").rglob("*.*")
        if re.search(r"#include <(nanobind|Python)", path.read_text())
    ]
    assert knowing == ["bindings.cpp"]


def test_the_package_and_its_metadata_have_one_version():
    assert voxpath.__version__ == importlib.metadata.version("voxpath")


def test_nothing_in_formats_searches():
    searches = re.compile(r"\bGrid\b|\.(route|distance|field|tortuosity|flood|clearance)\(")
    assert searches.search(MODULES["voxpath.scene.loaded"])
    assert not [
        name for name, text in MODULES.items() if ".formats." in name and searches.search(text)
    ]


def test_the_commands_start_without_numpy():
    code = "import sys, voxpath.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
