"""The examples in the README, the docs and each --help are run as they stand."""

import doctest
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, VOXPATH, call_voxpath

from voxpath import Grid
from voxpath.__main__ import COMMANDS

pytestmark = pytest.mark.usefixtures("workspace")
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# The examples that end so must exit with 1, and all others with 0.
ANSWERS_NO = ("| voxpath validate", "examples/wrong_solution.py")
# A command that needs no shell and starts no process, and whose imports take longer than its work.
PLAIN_SEARCH = re.compile(r"voxpath (route|batch|field|tortuosity|show) (?!.*--workers)[\w .,:/-]+")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def shell(command):
    env = {**os.environ, "PATH": f"{Path(VOXPATH).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, capture_output=True, text=True, env=env | {"COLUMNS": "80"}
    )
    assert done.returncode == command.endswith(ANSWERS_NO), done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


def in_process(command):
    status, out, err = call_voxpath(*shlex.split(command)[1:])
    assert status == 0, err
    return out


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_commands_print_what_the_page_says(page, monkeypatch):
    """The README, like each --help, has all its commands run by a shell."""
    monkeypatch.setenv("COLUMNS", "80")
    for command, expected in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M
    ):
        is_plain = page.name != "README.md" and PLAIN_SEARCH.fullmatch(command)
        printed = in_process(command) if is_plain else shell(command)
        assert re.fullmatch(".*".join(map(re.escape, expected.split("..."))), printed, re.S), (
            printed
        )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python_prints_what_the_page_says(page):
    test = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(test).failed == 0


def test_the_examples_in_grids_docstrings():
    """pytest misses them, since Grid gives `voxpath` as its module."""
    tests = doctest.DocTestFinder().find(Grid, module=False, globs={"Grid": Grid})
    results = [doctest.DocTestRunner().run(test) for test in tests]
    assert sum(result.attempted for result in results) > 5
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_each_help_has_an_example_that_works(command):
    example = re.search(r"Example:\n +(voxpath .*)", call_voxpath(*command.split(), "--help")[1])[1]
    assert command in example
    shell(example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
