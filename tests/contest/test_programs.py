"""Unruly programs are stopped, with their children."""

import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from helpers import ROOT, VOXPATH

from voxpath.contest import programs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the test program forks")


@pytest.fixture
def listing(tmp_path):
    path = tmp_path / "pids"
    path.touch()
    return path


def unruly(habit, listing):
    return [
        sys.executable,
        "-S",
        str(ROOT / "tests/contest/programs/unruly.py"),
        habit,
        str(listing),
    ]


def run_program(command, text="", cpu_seconds=30, patience=30):
    return programs.run_program(command, text, programs.Limits(cpu_seconds, patience))


def python(source):
    return [sys.executable, "-S", "-c", source]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def all_ended(listing):
    pids = [int(pid) for pid in listing.read_text().split()]
    return len(pids) == 3 and eventually(lambda: not any(map(is_running, pids)))


def test_a_program_that_waits_for_ever_has_hung(listing):
    run = run_program(unruly("hang", listing), patience=1.5)
    assert (run.hung, run.too_slow) == (True, False)
    assert all_ended(listing)


def test_a_program_that_works_for_ever_is_too_slow(listing):
    run = run_program(unruly("complain", listing), cpu_seconds=0.3)
    assert (run.hung, run.too_slow) == (False, True)
    assert len(run.errors) < 2 << 20
    assert all_ended(listing)


WORK = (
    "import os, time\ndef work(seconds):\n while time.process_time() < seconds: pass\n return 0\n"
)
WAYS_TO_SHARE_WORK = {
    "a child": "os.wait() if os.fork() else work(60)",
    "many brief children": "for _ in range(99): os.wait() if os.fork() else os._exit(work(0.005))",
    "an orphan in its own session": (
        "time.sleep(60) if os.fork() else os.fork() or os.setsid() or work(60)"
    ),
    "a child with no environment": (
        "os.wait() if os.fork() else os.execve('/bin/sh', ['sh', '-c', 'while :; do :; done'], {})"
    ),
}


@pytest.mark.parametrize("way", WAYS_TO_SHARE_WORK)
def test_the_time_of_children_counts(way):
    run = run_program(python(WORK + WAYS_TO_SHARE_WORK[way]), cpu_seconds=0.15)
    assert (run.too_slow, run.hung) == (True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it depends on the file system")
@pytest.mark.parametrize(
    ("source", "ignored"),
    [
        ("open(os.__file__).read()", True),
        ("os.fstat(0); os.isatty(0)", True),
        ("input()", False),
        ("os.read(0, 9); os.lseek(0, 0, 0)", False),
        ("os.pread(0, 9, 0)", False),
        ("open('/dev/stdin').read()", False),
        ("mmap.mmap(0, 0, prot=mmap.PROT_READ)[0]", False),
        ("os.system('cat /dev/stdin')", False),
    ],
)
def test_every_way_to_read_the_input_is_noticed(source, ignored):
    run = run_program(python(f"import mmap, os; {source}"), "0 0 0\n")
    assert (run.mishap, run.ignored_input) == (None, ignored)


def test_the_end_of_a_flood_of_errors_is_kept():
    run = run_program(python("raise SystemExit('first' + ' ' * 3_000_000 + 'last')"))
    assert run.errors.split() == [b"first", b"last"]


def test_a_run_ends_at_its_deadline():
    with pytest.raises(TimeoutError):
        programs.run_program(["sleep", "60"], "", programs.Limits(30, 30, time.monotonic()))


def test_endless_output_is_cut_off(listing):
    run = run_program(unruly("print", listing))
    assert run.mishap.startswith("Too much output")
    assert len(run.output) < 2 << 20
    assert all_ended(listing)


def test_children_that_outlive_the_program_are_not_waited_for(listing):
    run = run_program(unruly("leave", listing), "unread" * 100_000)
    assert (run.timed_out, run.mishap) == (False, None)
    assert all_ended(listing)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("_MOST_PROCESSES", "Too many processes"), ("_MOST_MEMORY", "Too much memory")],
)
def test_a_greedy_program_is_stopped(limit, cause, listing, monkeypatch):
    monkeypatch.setattr(programs, limit, 2)
    assert run_program(unruly("hang", listing)).mishap.startswith(cause)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_interrupting_stress_stops_the_children(ending, listing):
    with subprocess.Popen(
        [VOXPATH, "stress", "--time-limit", "30", "--", *unruly("hang", listing)],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # may be ignored here
    ) as stress:
        assert eventually(listing.read_text)
        stress.send_signal(ending)
        _, errors = stress.communicate()
    assert (stress.returncode, errors.strip()) == (130, b"")
    assert all_ended(listing)
