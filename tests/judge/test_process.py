"""The contest problem as a process: commands, streaming, signals and imports."""

import ast
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from subprocess import PIPE

import pytest
from helpers import EXAMPLES, VOXPATH, run_voxpath

import voxpath
from voxpath import judge

TOWER = EXAMPLES / "tower.txt"
ANSWERS = "Escaped in 18 minute(s).\nTrapped!\n"


def test_every_way_to_run_it():
    assert run_voxpath(stdin=TOWER.read_bytes()) == (0, ANSWERS, "")
    assert run_voxpath("solve", "-", stdin=TOWER.read_bytes()) == (0, ANSWERS, "")
    assert run_voxpath(TOWER) == (0, ANSWERS, "")
    assert run_voxpath("solve", TOWER, TOWER) == (0, ANSWERS * 2, "")
    assert run_voxpath("solve", "--", TOWER) == (0, ANSWERS, "")
    assert subprocess.check_output([sys.executable, "-m", "voxpath", TOWER], text=True) == ANSWERS


def test_real_judge_files(data):
    expected = (data / "dungeons/uva532.out").read_bytes().decode()
    assert run_voxpath(data / "dungeons/uva532.in") == (0, expected, "")
    assert run_voxpath(data.parent / "problem.txt")[1] == "Escaped in 11 minute(s).\nTrapped!\n"


def test_the_file_works_alone(tmp_path):
    """CI sets JUDGE_PYTHON to a Python 3.8."""
    alone = shutil.copy(judge.__file__, tmp_path / "Main.py")
    ast.parse(alone.read_text(), feature_version=(3, 8))
    command = [os.environ.get("JUDGE_PYTHON", sys.executable), "-I", "-S", alone]
    assert subprocess.check_output(command, input=TOWER.read_text(), text=True) == ANSWERS


def test_it_imports_nothing_heavy():
    _, _, log = run_voxpath(TOWER, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert {"voxpath.judge", "voxpath._core"} <= imported
    assert not imported & {"numpy", "psutil", "argparse", "click", "rich"}


def test_version_and_help():
    assert run_voxpath("--version") == (0, f"voxpath {voxpath.__version__}\n", "")
    assert "Usage: voxpath" in run_voxpath("--help")[1]
    assert run_voxpath("--nonsense")[0] == 2


def test_bare_at_a_terminal_it_shows_help():
    keyboard, terminal = os.openpty()
    with open(keyboard), open(terminal) as stdin:
        assert b"Usage" in subprocess.check_output([VOXPATH], stdin=stdin, timeout=60)


def test_an_error_is_one_line_and_earlier_answers_stand(tmp_path):
    (tmp_path / "bad.txt").write_text("1 1 2\nSE\n1 1 2\nS?\n")
    status, out, err = run_voxpath("bad.txt", cwd=tmp_path)
    assert (status, out, err.count("\n")) == (2, "Escaped in 1 minute(s).\n", 1)
    assert err.startswith("voxpath: bad.txt: line 4, dungeon 2: unknown character")
    assert run_voxpath("gone.txt") == (2, "", "voxpath: gone.txt: No such file or directory\n")


@pytest.mark.timeout(60)
@pytest.mark.parametrize("text", [b"1 2 2\nS.\n.E\n", b"1 2 2\rS.\r.E\r", b"1 2 2S..E1"])
def test_an_answer_comes_before_the_input_ends_and_ctrl_c_is_quiet(text):
    with subprocess.Popen([VOXPATH], stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        process.stdin.write(text)
        assert process.stdout.readline() == b"Escaped in 2 minute(s).\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([VOXPATH], stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert process.communicate(TOWER.read_bytes())[1] == b""


@pytest.mark.parametrize("line_end", ["\n", ""])
def test_memory_does_not_grow_with_the_number_of_dungeons(tmp_path, line_end):
    rows = ["1 30 30", "S" + "." * 29, *["." * 30] * 29, ""]
    (path := tmp_path / "many.txt").write_text(line_end.join(rows) * 3000)
    tracemalloc.start()
    with path.open("rb") as stream:
        assert sum(1 for _ in judge.read_dungeons(stream)) == 3000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4
