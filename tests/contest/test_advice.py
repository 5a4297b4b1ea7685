"""What `stress` says is short, true, and can be followed."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, call_voxpath

from voxpath.contest.dungeons import as_text, from_cells
from voxpath.contest.programs import Limits, Run, run_program
from voxpath.contest.report import write_report
from voxpath.contest.starting import why_not_started
from voxpath.contest.stress import Failure

pytestmark = pytest.mark.usefixtures("workspace")
SMALL = from_cells((1, 1, 2), b"SE")
LARGE = from_cells((30, 30, 30), b"S" + b"." * 26_998 + b"E")
QUIET = Run(b"", b"", 0, 0, too_slow=False, hung=False, mishap=None, ignored_input=False)


def report(dungeons, run, output=None, culprit=0):
    return write_report(Failure(dungeons, run, "The verdict.", culprit), lambda _: "", output)


def run_python(source):
    return run_program([sys.executable, "-S", "-c", source], as_text([SMALL]), Limits(30, 30))


@pytest.mark.parametrize("output", [None, Path("it's mine.in"), Path("-x.in"), Path("/dev/null")])
def test_a_large_input_is_saved_and_not_printed(output, workspace, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(workspace))
    text = report([SMALL, LARGE], QUIET, output, culprit=1)
    assert len(text.splitlines()) < 15
    _, *arguments = shlex.split(re.search("To see it: (.*)", text)[1])
    assert Path(arguments[1]).read_text() == as_text([SMALL, LARGE])
    assert "87 minutes" in call_voxpath(*arguments)[1]


def test_a_brief_report_shows_the_answer_at_fault():
    run = QUIET._replace(output=b"".join(b"line %d\n" % number for number in range(1, 99)))
    text = report([SMALL] * 20, run, Path("failing.in"), culprit=11)
    assert "Your answer:\n(from line 11)\nline 11\nline 12\nline 13\n(and more)\n" in text
    assert len(text.splitlines()) <= 24


def test_an_input_that_cannot_be_saved_is_printed(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "absent")
    assert as_text([LARGE]) in report([LARGE], QUIET)


@pytest.mark.parametrize("dungeon", [SMALL, LARGE], ids=["small", "large"])
def test_a_long_traceback_keeps_both_ends(dungeon):
    run = run_python("def f(): g()\ndef g(): f()\ninput(); f()")
    text = report([dungeon], run, Path("failing.in"))
    assert re.search(r"error:\nTraceback .*\nRecursionError: [^\n]*\n\nThe verdict.$", text, re.S)
    assert len(text.splitlines()) < 40


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it depends on the file system")
@pytest.mark.parametrize(
    ("path", "is_said"), [("examples/tower.txt", True), ("absent", True), ("/dev/stdin", False)]
)
def test_a_program_that_opens_its_own_file_is_told(path, is_said):
    text = report([SMALL], run_python(f"open({path!r}).read()"))
    assert ("never read standard input" in text) == is_said
    assert ("may have failed before" in text) == (path == "absent")


def test_tabs_indent_an_error_but_are_spelt_out_in_an_answer():
    text = report([SMALL], QUIET._replace(output=b"\tTrapped!", errors=b"Error\n\tat Main.f"))
    assert "\n\\tTrapped!\n" in text and "\n    at Main.f\n" in text


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (["ok.cpp"], "first with `g++ -O2 ok.cpp -o ./ok`, then `voxpath stress -- ./ok`"),
        (["./ok.C"], "`g++ "),
        (["ok.rs"], "`rustc "),
        (["ok.py"], "`voxpath stress -- python3 ok.py`"),
        (["./OK.PY", "a b"], "-- python3 ./OK.PY 'a b'`"),
        (["-x.js"], "-- node ./-x.js`"),
        (["Main.java"], "-- java Main.java`"),
        (["examples/Main.class"], "-- java -cp examples Main`"),
        (["notes.txt"], "the file is not executable"),
    ],
)
def test_a_source_file_gets_the_command_that_runs_it(command, advice):
    Path(command[0]).touch()
    with pytest.raises(OSError, match=re.escape(advice)):
        run_program(command, "", Limits(30, 30))


def test_other_commands_that_cannot_start():
    error = FileNotFoundError(2, "No such file")
    Path("my solution").touch(mode=0o755)
    assert why_not_started(["my solution"], error).endswith("; try './my solution'")
    assert why_not_started(["sh ok.sh"], error).endswith("without quotes around it")
    assert why_not_started(["absent.cpp"], error) == "cannot start 'absent.cpp': No such file"


@pytest.mark.skipif(not shutil.which("gcc"), reason="there is no gcc")
def test_the_advice_works_in_a_shell_whatever_the_name():
    source = shutil.copy(ROOT / "tests/contest/programs/search.c", "it's {a} $HOME; b.c")
    build, run = re.findall("`(.*?)`", why_not_started([source], OSError()))
    script = f"{build} && {run.removeprefix('voxpath stress -- ')} < examples/tower.txt"
    assert subprocess.check_output(script, shell=True) == (EXAMPLES / "tower.out").read_bytes()
