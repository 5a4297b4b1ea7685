"""Nothing is lost: real processes on loopback, killed midway."""

import contextlib
import os
import resource
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import zarr
from helpers import VOXPATH, call_voxpath, run_voxpath

from voxpath import Grid, chunked

pytestmark = pytest.mark.timeout(300)
FIELD = ["field", "in.npy", "--from", "0,:,:", "-o", "f.zarr", "--chunk", "12"]
PASSABLE = np.random.default_rng(0).random((60, 60, 24)) > 0.4
SEARCHING, WRITING = "f.zarr/voxpath/work-*/border_1_*", "f.zarr/c/1/*"


@pytest.fixture
def start(workspace):
    """Start processes, each leading its own group, and end whatever is left of them."""
    np.save("in.npy", PASSABLE)
    started = []

    def start(*command):
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stderr.close()


@pytest.fixture
def cluster(start):
    """Return the address of a separate scheduler, the scheduler, and its two workers."""
    dask, port = (sys.executable, "-m", "dask"), free_port()
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    address = f"tcp://127.0.0.1:{port}"
    scheduler = start(*dask, "scheduler", "--port", str(port), *local)
    workers = [start(*dask, "worker", address, "--nthreads=1", "--no-nanny", *local) for _ in "ab"]
    for line in scheduler.stderr:
        if "Register worker" in line:
            return address, scheduler, workers
    pytest.fail("the scheduler did not start")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(pattern, process):
    while not any(Path().glob(pattern)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def resume(client):
    """Finish the field from this process, which spares starting one more cluster."""
    assert call_voxpath(*FIELD, "--scheduler", client.scheduler.address)[0] == 0


def check_result():
    expected = Grid(PASSABLE).field(np.indices(PASSABLE.shape)[0] == 0).distances
    assert np.array_equal(zarr.open_array("f.zarr")[:], expected)
    assert zarr.open_array("f.zarr").attrs["voxpath"]["finished"]
    assert os.listdir("f.zarr/voxpath") == ["moves"]
    assert not any(Path("f.zarr").rglob("*.partial"))


def check_unfinished():
    assert not zarr.open_array("f.zarr").attrs["voxpath"]["finished"]
    status, _, err = call_voxpath("route", "f.zarr", "--to", "1,1,1")
    assert (status, "did not finish" in err) == (2, True)


def test_a_local_cluster_stays_on_loopback_and_outlives_a_worker(start):
    run = start(VOXPATH, *FIELD, "--workers", "2")
    wait_for(SEARCHING, run)
    family = [psutil.Process(run.pid), *psutil.Process(run.pid).children()]
    assert {link.laddr.ip for each in family for link in each.net_connections()} == {"127.0.0.1"}
    next(each for each in family[1:] if each.net_connections()).kill()
    assert run.wait() == 0
    check_result()


def test_a_command_killed_while_searching_and_again_while_writing_resumes(start, client):
    for moment in (SEARCHING, WRITING):
        run = start(VOXPATH, *FIELD, "--workers", "2")
        wait_for(moment, run)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        check_unfinished()
    early = next(Path("f.zarr/c/0/0").glob("0"))
    written_at = early.stat().st_mtime_ns
    resume(client)
    assert early.stat().st_mtime_ns == written_at
    check_result()


def test_an_any_angle_field_that_is_killed_resumes_to_the_same_routes(start, pool):
    np.save("in.npy", PASSABLE[:, :24, :12])
    run = start(VOXPATH, *FIELD, "--neighbours", "any", "--workers", "2")
    wait_for("f.zarr/voxpath/work-*/border-*_1_?_?", run)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    check_unfinished()
    for store in ("f.zarr", "whole.zarr"):
        chunked.field("in.npy", 0, store, client=pool, chunk=12, neighbours="any")
    for array in ("", "/voxpath/anchors"):
        found, whole = (zarr.open_array(f"{name}.zarr{array}")[:] for name in ("f", "whole"))
        assert np.array_equal(found, whole)


def test_tortuosity_resumes_too_and_then_leaves_nothing(start, monkeypatch, workspace):
    (workspace / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(workspace / "tmp"))
    flags = ("tortuosity", "in.npy", "--axis", "1", "--neighbours", "6")
    command = (VOXPATH, *flags, "--workers", "2", "--chunk", "12")
    staged_at = set()
    for moment in ("in1_*_2_*", "back1_*_2_*"):
        run = start(*command)
        wait_for(f"tmp/.voxpath-*/work-*/{moment}", run)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        staged_at |= {file.stat().st_mtime_ns for file in Path().glob("tmp/.vox*/*/open_0_0_0")}
    assert len(staged_at) == 1
    assert run_voxpath(*command[1:])[:2] == call_voxpath(*flags)[:2]
    assert not any(Path().glob("tmp/.voxpath-*"))


def test_ctrl_c_is_quiet_and_leaves_no_process(start):
    run = start(VOXPATH, *FIELD, "--workers", "2")
    wait_for(SEARCHING, run)
    children = psutil.Process(run.pid).children()
    os.killpg(run.pid, signal.SIGINT)
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == 130
    psutil.wait_procs(children, timeout=5)
    assert all(not child.is_running() or child.status() == "zombie" for child in children)
    check_unfinished()


def test_a_separate_scheduler_with_the_command_killed_and_then_a_worker(start, cluster):
    address, _, workers = cluster
    run = start(VOXPATH, *FIELD, "--scheduler", address)
    wait_for(SEARCHING, run)
    run.kill()
    run = start(VOXPATH, *FIELD, "--scheduler", address)
    wait_for("f.zarr/voxpath/work-*/border_3_*", run)
    workers[0].kill()
    assert run.wait() == 0
    check_result()
    flags = ("tortuosity", "in.npy", "--axis", 1, "--neighbours", 6)
    assert (
        run_voxpath(*flags, "--scheduler", address, "--chunk", 32)[:2] == call_voxpath(*flags)[:2]
    )


def test_a_scheduler_that_dies_is_one_line(start, cluster):
    address, scheduler, _ = cluster
    run = start(VOXPATH, *FIELD, "--scheduler", address)
    wait_for(SEARCHING, run)
    scheduler.kill()
    last_words = run.communicate()[1].splitlines()
    assert run.returncode == 2
    assert last_words == ["voxpath: the Dask scheduler went away, or cancelled the work"]
    check_unfinished()


def test_an_unreachable_scheduler_is_one_line(start, monkeypatch):
    monkeypatch.setattr("voxpath.cli.dask_cluster._CONNECT_SECONDS", 1)
    address = f"tcp://127.0.0.1:{free_port()}"
    status, _, err = call_voxpath(*FIELD, "--scheduler", address)
    assert (status, err) == (2, f"voxpath: cannot reach a Dask scheduler at {address}\n")
    assert not Path("f.zarr").exists()


def test_a_disk_with_no_room_is_one_line_and_the_run_resumes(start, client):
    def cap_files():  # enough for the staged input, but not for a border
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    status, _, err = run_voxpath(*FIELD, "--workers", 2, preexec_fn=cap_files)
    assert (status, err) == (2, "voxpath: f.zarr: File too large\n")
    check_unfinished()
    resume(client)
    check_result()
