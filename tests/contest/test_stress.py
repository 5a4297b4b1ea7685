"""Right programs are cleared; each common mistake is caught, shrunk and explained."""

import functools
import math
import shutil
import subprocess
import sys

import pytest
from helpers import EXAMPLES, ROOT, run_voxpath

from voxpath.contest import stress
from voxpath.contest.dungeons import as_text
from voxpath.contest.suite import make_suite
from voxpath.contest.validation import find_faults
from voxpath.judge import Dungeon

PROGRAMS = ROOT / "tests/contest/programs"
AMPLE = 20  # seconds, so that a busy machine never turns a verdict into a time-out
TWO_DUNGEONS = [Dungeon((1, 1, 3), ["S.E"]), Dungeon((1, 1, 3), ["S#E"])]


@pytest.fixture(scope="module")
def files():
    return make_suite(0)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler, cc")

    @functools.cache
    def compiled(*mistakes):
        defines = [f"-D{mistake}" for mistake in mistakes]
        program = tmp_path_factory.mktemp("program") / "search"
        subprocess.run(["cc", "-O1", *defines, PROGRAMS / "search.c", "-o", program], check=True)
        return [str(program)]

    return compiled


def find(command, files, time_limit=AMPLE):
    return stress.find_failure(command, files, time_limit)


def cell_count(failure):
    return sum(math.prod(dungeon.shape) for dungeon in failure.dungeons)


def python(source):
    return [sys.executable, "-S", "-c", source]


def test_a_right_c_program_is_cleared(build, tmp_path):
    status, output, errors = run_voxpath("stress", "-o", tmp_path / "bad.in", "--", *build())
    assert (status, errors) == (0, "")
    assert output.startswith("Passed")
    assert not (tmp_path / "bad.in").exists()


def test_the_model_answer_is_cleared(files):
    """CI also runs `stress` on it with PyPy, and with the oldest Python that it can install."""
    assert find([sys.executable, "-I", "-S", str(EXAMPLES / "solution.py")], files) is None


ANSWER = "print('Escaped in 2 minute(s).\\nTrapped!')"


@pytest.mark.parametrize(
    "delay",
    ["if 'S.E' in sys.stdin.read(): time.sleep(0.4)", "while time.process_time() < 0.3: pass"],
    ids=["sleep", "start-up"],
)
def test_what_does_not_count_against_the_time_limit(delay):
    assert find(python(f"import sys, time\n{delay}\n{ANSWER}"), [TWO_DUNGEONS], 0.2) is None


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("spin = 'S.E' in open(0).read()\nwhile spin: pass", "0.1 s of CPU time, start-up aside"),
        ("while True: pass", "more than 0.4 s of CPU time."),
        ("import time; time.sleep(60)", "still running after"),
    ],
)
def test_a_time_out_names_the_flag(source, cause, monkeypatch):
    monkeypatch.setattr(stress, "_SHRINK_SECONDS", 0)
    monkeypatch.setattr(stress, "_MOST_START_UP", 0.3)
    monkeypatch.setattr(stress, "_LEAST_PATIENCE", 0 if "sleep" in source else AMPLE)
    failure = find(python(source), [TWO_DUNGEONS], 0.1)
    assert cause in failure.cause
    assert "--time-limit" in failure.cause


@pytest.mark.parametrize(
    ("mistake", "cause", "dungeons", "most_cells", "hint"),
    [
        ("DEPTH_FIRST", "Wrong answer for", 1, 12, "not the shortest"),
        ("DIRECTIONS=5", "Wrong answer for", 1, 2, "to the previous level"),
        ("STALE_MARKS", "Wrong answer for dungeon 2", 2, 8, "state is kept"),
        ("SWAPPED", "Wrong answer for", 1, 4, "None"),
        ('UNIT="minutes"', "only the wording differs", 1, 2, "wording"),
        ("SIDE=29", "Crash", 1, 30, "longest sides"),
        ("QUEUE=1024", "Wrong answer for", 1, 25_000, "open cells"),
        ("FAR=100", "Wrong answer for", 1, 2_500, "None"),
        ("FAR=9999", "Wrong answer for", 1, 27_000, "None"),
        ("MARK_WHEN_POPPED", "Time-out", 1, 1_000, "None"),
    ],
)
def test_mistakes_are_caught_and_shrunk(mistake, cause, dungeons, most_cells, hint, build, files):
    command, time_limit = build(mistake), 0.1 if cause == "Time-out" else AMPLE
    failure = find(command, files, time_limit)
    assert cause in failure.cause
    assert hint in str(failure.hint)
    assert len(failure.dungeons) == dungeons
    assert cell_count(failure) <= most_cells
    assert find_faults(as_text(failure.dungeons).encode()) == []


def test_the_search_for_a_cause_stops_a_program_that_hangs(monkeypatch):
    monkeypatch.setattr(stress, "_SHRINK_SECONDS", 0)
    monkeypatch.setattr(stress, "_HINT_SECONDS", 0.2)
    source = "import time\nif len(open(0).read()) > 50: time.sleep(600)\nprint('2\\ntrapped')"
    failure = find(python(source), [TWO_DUNGEONS], 600)
    assert "only the wording" in failure.cause and failure.hint is None


def test_a_large_failure_shrinks_as_far_as_a_small_one(build, files):
    assert cell_count(find(build("DEPTH_FIRST"), files[-2:])) <= 12


def test_shrinking_out_of_time_gives_the_best_so_far(build, files, monkeypatch):
    monkeypatch.setattr(stress, "_SHRINK_SECONDS", 0)
    assert find(build("DIRECTIONS=5"), files).dungeons == files[0]


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Escaped in 2 minute(s).  \r\nTrapped!\r\n\r\n", None),
        ("Escaped in 2 minute(s).\nTrapped!", None),
        ("Escaped in 2 minute(s)\nTrapped!\n", "only the wording"),
        ("Escaped in 2 minute(s).\n\nTrapped!\n", "only the wording"),
        ("Case 1: 2\nCase 2: trapped\n", "only the wording"),
        ("Escaped in 3 minutes.\nTrapped!\n", "for dungeon 1"),
        ("Escaped in 2 minute(s).\nEscaped in -1 minute(s).\n", "for dungeon 2"),
        ("Escaped in 2 minute(s).\n", "number of lines is 1, not 2"),
        ("", "number of lines is 0, not 2"),
    ],
)
def test_what_counts_as_a_difference(output, cause, monkeypatch):
    monkeypatch.setattr(stress, "_SHRINK_SECONDS", 0)
    failure = find(python(f"print(end={output!r})"), [TWO_DUNGEONS])
    assert cause in failure.cause if cause else failure is None


def test_the_report_shows_input_route_and_both_answers(tmp_path):
    saved = tmp_path / "bad.in"
    command = [sys.executable, EXAMPLES / "wrong_solution.py"]
    status, output, errors = run_voxpath("stress", "-o", saved, "--time-limit", AMPLE, *command)
    assert (status, errors) == (1, "")
    printed = subprocess.run(command, input=saved.read_text(), capture_output=True, text=True)
    assert output.startswith(f"Input:\n{saved.read_text()}\nDungeon 1:\n")
    assert f"Right answer:\n{run_voxpath(saved)[1]}\nYour answer:\n{printed.stdout}" in output
    assert "\x1b" not in output
    assert output.splitlines()[-1].startswith("Likely cause: the search finds a route, but not")


def test_a_crash_shows_its_message_with_control_characters_spelt_out():
    command = python(r"input(); raise SystemExit('\x1b[2J no')")
    status, output, _ = run_voxpath("stress", "--time-limit", AMPLE, "--", *command)
    assert status == 1
    assert output.endswith("error:\n\\x1b[2J no\n\nCrash: the program exited with status 1.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-- ./absent", "cannot start './absent'"),
        ("-- ./plain.txt", "cannot start './plain.txt'"),
        ("-o absent/bad.in -- touch ran", "cannot write absent/bad.in"),
        ("-o . -- touch ran", "cannot write ."),
        ("--time-limit 0 -- touch ran", "above 0"),
        ("--time-limit nan -- touch ran", "above 0"),
        ("--", "COMMAND"),
    ],
)
def test_bad_requests_get_one_line_before_anything_runs(arguments, cause, tmp_path):
    (tmp_path / "plain.txt").touch()
    status, output, errors = run_voxpath("stress", *arguments.split(), cwd=tmp_path)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert not (tmp_path / "ran").exists()


def test_the_commands_start_without_numpy():
    source = "import sys, voxpath.cli.contest, voxpath.contest.report; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert "numpy" not in modules
