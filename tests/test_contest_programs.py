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
    return [sys.executable, "-S", str(ROOT / "tests/programs/unruly.py"), habit, str(listing)]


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


@pytest.mark.parametrize("habit", ["hang", "complain"])
def test_a_program_that_never_ends_times_out(habit, listing):
    run = programs.run_program(unruly(habit, listing), "", 1.5)
    assert run.timed_out
    assert len(run.errors) < 2 << 20
    assert all_ended(listing)


def test_endless_output_is_cut_off(listing):
    run = programs.run_program(unruly("print", listing), "", 30)
    assert run.mishap.startswith("Too much output")
    assert len(run.output) < 2 << 20
    assert all_ended(listing)


def test_children_that_outlive_the_program_are_not_waited_for(listing):
    run = programs.run_program(unruly("leave", listing), "unread" * 100_000, 30)
    assert (run.timed_out, run.mishap) == (False, None)
    assert all_ended(listing)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("_MOST_PROCESSES", "Too many processes"), ("_MOST_MEMORY", "Too much memory")],
)
def test_a_greedy_program_is_stopped(limit, cause, listing, monkeypatch):
    monkeypatch.setattr(programs, limit, 2)
    assert programs.run_program(unruly("hang", listing), "", 30).mishap.startswith(cause)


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
