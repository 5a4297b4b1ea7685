"""Each usual mistake is named, and no other is. The solutions run in this process, for speed."""

import functools
import io
import re
import sys

import pytest
from helpers import EXAMPLES, ROOT

from voxpath.contest import probes, stress
from voxpath.contest.dungeons import as_text
from voxpath.contest.programs import Run
from voxpath.contest.suite import make_suite
from voxpath.contest.validation import find_faults

SOLUTION = (EXAMPLES / "solution.py").read_text()
HEADINGS = re.findall("^### (.*)", (ROOT / "docs/learn.md").read_text(encoding="utf-8"), re.M)
MOST_RUNS = 20

# Each change to the model answer is a dict of old text and new.
POP, PUSH = "(level, row, column), minutes = queue.popleft()", "queue.append(("
ANSWER, LOOP = "            return minutes", "        for up, south, east in STEPS:"
SEARCH = "        minutes = escape_time(dungeon, levels, rows, columns)"
STACK = {"popleft": "pop"}
STALE_MARKS = {"seen = {start}": "seen = kept.setdefault(0, set()); seen.add(start)"}
FLAT = {
    "dungeon[z][y][x] !=": "flat[(z * rows + y) * columns + x] !=",
    "dungeon[level][row][column]": "flat[(level * rows + row) * columns + column]",
    "    while queue": "    flat = ''.join(sum(dungeon, [])) + '#' * 999\n    while queue",
}
WRAPPED_MARKS = {
    "if inside and": "z, y, x = z % levels, y % rows, x % columns\n            if inside and"
}
LATE_MARKS = {"seen.add((z, y, x))": "pass", POP: f"{POP}; seen.add((level, row, column))"}
TINY_QUEUE = {PUSH: f"assert len(seen) < 40; {PUSH}"}
NO_WEST = {"(0, 0, -1), ": ""}
BOUNDS = [("z", "levels"), ("y", "rows"), ("x", "columns")]

NAMED = {
    "state is kept": [
        STALE_MARKS,
        {"deque([(start, 0)])": "kept.setdefault(0, deque()); queue.append((start, 0))"},
        {
            ANSWER: "            kept[0] = minutes; break",
            "    return None": "    return kept.get(0)",
        },
        {ANSWER: f"{ANSWER} + kept.get(0, 0)"}
        | {'            print("Esc': '            kept[0] = minutes; print("Esc'},
        {"deque([(start, 0)])": "kept.setdefault(0, deque()); queue.appendleft((start, 0))"},
        {"dungeon = []": "dungeon = kept.setdefault(0, [])"},
    ],
    "to the previous column": [NO_WEST],
    "to the next column": [{"(0, 0, 1)": "(0, 0, -1)"}],
    "to the previous row": [{"(0, -1, 0)": "(0, 0, 0)"}],
    "to the next row": [{"(0, 1, 0)": "(1, 0, 0)"}],
    "to the previous level": [{"in STEPS": "in STEPS[:5]"}],
    "to the next level": [{"(1, 0, 0)": "(-1, 0, 0)"}],
    "off an edge": [
        *({f"0 <= {index} <": f"{index} <"} for index, _ in BOUNDS),
        *({f"0 <= {index} <": f"{index} <"} | WRAPPED_MARKS for index, _ in BOUNDS),
        *({f"{index} < {side}": f"{index} <= {side}"} for index, side in BOUNDS),
        FLAT | {"0 <= x < columns": "0 <= x"},
        FLAT | {"0 <= y <": "-1 <= y <"},
    ],
    "too many": [{"(start, 0)": "(start, 1)"}],
    "too few": [
        {ANSWER: f"{ANSWER} - 1"},
        {ANSWER: f"{ANSWER} - 1", "minutes is None": "not minutes"},
    ],
    "not the shortest": [STACK, {PUSH: "queue.appendleft(("}],
    "wording": [
        {"minute(s).": "minute(s)"},
        {"minute(s)": "minutes"},
        {"in {} ": "in{}"},
        {"Trapped!": "trapped!"},
        {"Trapped!": "No way out"},
        {"Trapped!": "Trapped!\\n"},
        {"format(minutes))": "format(minutes), end='')"},
        {"Escaped in {} minute(s).": "{}", "Trapped!": "-1"},
    ],
    "longest sides": [{"    while queue": "    assert rows < 8\n    while queue"}],
    "open cells": [
        TINY_QUEUE,
        {"0)])": "0)], maxlen=16)"},
        {PUSH: f"len(seen) < 40 or hang(); {PUSH}"},
    ],
}
UNNAMED = {
    "swapped sides": {"(dungeon, levels, rows, columns)\n": "(dungeon, levels, columns, rows)\n"},
    "diagonals": {"STEPS = [": "STEPS = [(0, 1, 1), (0, -1, -1), (0, 1, -1), (0, -1, 1), "},
    "one level only": {"in STEPS": "in STEPS[:4]"},
    "never the first column": {"0 <= x": "0 < x"},
    "never the last row": {"y < rows": "y < rows - 1"},
    "through rock": {'!= "#"': '!= "?"'},
    "only on dots": {'!= "#"': '== "."'},
    "first dungeon only": {"    while True:": "    for _ in range(1):"},
    "stops at an escape": {"format(minutes))": "format(minutes)); break"},
    "misreads every header but the first": {SEARCH: f"{SEARCH}; next(words)"},
    "misreads after an escape": {"format(minutes))": "format(minutes)); next(words)"},
    "always trapped": {SEARCH: "        minutes = None"},
    "always two": {SEARCH: "        minutes = 2"},
    "random": {SEARCH: "        minutes = __import__('random').Random(str(dungeon)).randrange(4)"},
    "crash": {SEARCH: "        1 / 0"},
    "hang": {SEARCH: "        hang()"},
    "off by two": {"(start, 0)": "(start, 2)"},
    "counts cells": {ANSWER: "            return len(seen) - len(queue) - 1"},
    "slow stairs": {"minutes + 1": "minutes + 1 + 2 * abs(up)"},
    "no word for trapped": {"minutes is None": "False"},
    "low infinity": {ANSWER: f"{ANSWER} if minutes < 12 else None"},
    "sides of one digit": {"rows = int(next(words))": "rows = int(next(words)[0])"}
    | {'levels = int(next(words, "0"))': "levels = int(next(words)[0])"},
    "late marks fill the queue": LATE_MARKS | {PUSH: f"assert len(queue) < 500; {PUSH}"},
    "too slow": {LOOP: f"        spend(0.02)\n{LOOP}"},
    "too deep": {PUSH: f"len(seen) < 40 or (lambda f: f(f))(lambda f: f(f)); {PUSH}"},
    "two mistakes": NO_WEST | {"(start, 0)": "(start, 1)"},
}


@functools.cache
def files():
    return make_suite(0)[:-5]  # the largest are left to the tests that use C


@pytest.fixture
def find(monkeypatch):
    """Stress the model answer with a change. Return the failure, and the inputs run for a hint."""

    def outcome(change):
        source, extra_inputs, find_hint = SOLUTION, [], stress.find_hint
        for old, new in change.items():
            assert old in source
            source = source.replace(old, new)
        code = compile(source, "solution.py", "exec")

        def recording(dungeons, failed, run):
            return find_hint(dungeons, failed, lambda more: extra_inputs.append(more) or run(more))

        def run_program(_, text, limits):
            monkeypatch.setattr(sys, "stdin", io.StringIO(text))
            return simulate(code, limits.cpu_seconds)

        monkeypatch.setattr(stress, "find_hint", recording)
        monkeypatch.setattr(stress, "run_program", run_program)
        return stress.find_failure([], files(), 1), extra_inputs

    return outcome


def simulate(code, cpu_limit):
    """Run a solution, with a clock that moves only when it calls `spend` or `hang`."""
    output, errors, seconds = io.StringIO(), b"", 0

    def spend(more):
        nonlocal seconds
        seconds += more
        if seconds > cpu_limit:
            raise TimeoutError

    names = {"__name__": "__main__", "kept": {}, "spend": spend, "hang": lambda: spend(99)}
    try:
        exec(code, names | {"print": functools.partial(print, file=output)})
    except Exception as error:
        errors = repr(error).encode()
    too_slow = seconds > cpu_limit
    mishap = "Crash" if errors and not too_slow else None
    printed, seconds = output.getvalue().encode(), min(seconds, cpu_limit)
    return Run(printed, errors, seconds, seconds, too_slow, False, mishap, False)


@pytest.mark.parametrize(
    ("cause", "change"), [(cause, change) for cause in NAMED for change in NAMED[cause]]
)
def test_a_usual_mistake_is_named(cause, change, find):
    failure, extra_inputs = find(change)
    assert cause in str(failure.hint)
    assert failure.hint.section in HEADINGS
    assert len(extra_inputs) <= MOST_RUNS
    assert not any(find_faults(as_text(dungeons).encode()) for dungeons in extra_inputs)


@pytest.mark.parametrize("name", UNNAMED)
def test_another_mistake_gets_no_hint(name, find):
    failure, extra_inputs = find(UNNAMED[name])
    assert failure.hint is None
    assert len(extra_inputs) <= MOST_RUNS


def test_a_right_solution_gets_no_extra_runs(find):
    assert find({}) == (None, [])


def test_cells_left_beyond_an_edge_are_put_down_to_the_edge(find):
    fill = "    kept.update(((z, y, x), mark) for z, plan in enumerate(dungeon)"
    fill += " for y, line in enumerate(plan) for x, mark in enumerate(line))\n    while queue"
    change = {
        "    while queue": fill,
        "dungeon[z][y][x]": "kept.get((z, y, x), '#')",
        "dungeon[level][row][column]": "kept[level, row, column]",
        "y < rows": "y",
    }
    assert "off an edge, into cells left from an earlier" in find(change)[0].hint.cause


def test_the_survey_is_as_small_as_the_hints_assume():
    assert max(len(probes.marks_of(dungeon)) for dungeon in probes.survey()) <= 24
    assert max(max(dungeon.shape) for dungeon in probes.survey()) == 5
