"""The model answer stays simple, and each mistake in docs/learn.md does what the page says."""

import ast
import collections
import io
import re
import sys

import pytest
from helpers import EXAMPLES, ROOT

import voxpath
from voxpath.contest.validation import find_faults
from voxpath.judge import verdict

SOLUTION = (EXAMPLES / "solution.py").read_text()
PAGE = (ROOT / "docs/learn.md").read_text(encoding="utf-8")
SECTIONS = PAGE.partition("\n## The next problems")[0].split("\n### ")[1:]


def block(section, language):
    return re.search(rf"^```{language}\n(.*?)^```", section, re.M | re.S)[1]


def patched(source, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a solution here. Return its lines, and how many cells joined its queue after S."""

    def outcome(source, text):
        joined = []

        class Queue(collections.deque):
            def append(self, cell):
                joined.append(cell)
                super().append(cell)

        program = {"__name__": "solution"}
        exec(source, program)
        program["deque"] = Queue
        monkeypatch.setattr(sys, "stdin", io.StringIO(text))
        try:
            program["main"]()
        except IndexError:
            print("IndexError")
        return capsys.readouterr().out.splitlines(), len(joined)

    return outcome


def test_the_model_answer_is_short_and_in_old_grammar():
    assert len(SOLUTION.splitlines()) <= 60
    nodes = ast.walk(ast.parse(SOLUTION, feature_version=(3, 5)))
    assert not any(isinstance(node, ast.JoinedStr) for node in nodes)  # parse lets f-strings by


def test_the_model_answer_on_a_real_judge_file(run, data):
    text, answers = ((data / f"dungeons/uva532.{end}").read_text() for end in ("in", "out"))
    assert run(SOLUTION, text)[0] == answers.splitlines()


def test_the_model_answer_forgives_layout(run):
    assert run(SOLUTION, "\n2 1 2 \r\nS.\r\n#E")[0] == ["Escaped in 2 minute(s)."]


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.splitlines()[0])
def test_each_input_exposes_its_mistake(section, run):
    text = block(section, "text")
    assert find_faults(text.encode()) == []
    right, right_count = run(SOLUTION, text)
    assert right == [verdict(minutes) for minutes in voxpath.solve(text)]
    wrong, wrong_count = run(patched(SOLUTION, block(section, "diff")), text)
    claimed = re.search(r"[Rr]ight: `(.*?)`.*Mistaken: `(.*?)`", section).groups()
    assert claimed[0] != claimed[1]
    if wrong == right:  # the mistake costs only time
        assert claimed == (str(right_count), str(wrong_count))
    else:
        assert claimed == (right[-1], wrong[-1])
