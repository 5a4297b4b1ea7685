"""The core as part of a process: Ctrl-C, running out of memory, and exit."""

import signal
import subprocess
import sys
import textwrap

import pytest

SLOW_GRID = """
import os, signal, threading, time
import numpy as np, voxpath
cost = np.random.default_rng(0).random((250,) * 3, np.float32) ** 4 + 1e-6
grid = voxpath.Grid(cost > 0, cost=cost, neighbours=26)
start, goal = (0, 0, 0), (249, 249, 249)
"""


def run(*parts):
    program = "\n".join(map(textwrap.dedent, parts))
    return subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)


@pytest.mark.parametrize(
    "call",
    ["field(start)", "route(start, goal)", "tortuosity(0)", "distances([start] * 4, [goal] * 4)"],
)
def test_a_long_search_gives_way_to_ctrl_c(call):
    """The search itself must notice: it would go on to report all the cells."""
    done = run(
        SLOW_GRID,
        f"""
        from voxpath.grid._engine import Engine
        report = Engine.report
        def interrupt_once(self, cells):
            Engine.reports = getattr(Engine, "reports", 0) + 1
            if Engine.reports == 1:
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            if cells > 0.9 * cost.size:
                print("went on", flush=True)
            report(self, cells)
        Engine.report = interrupt_once
        grid.{call}
        print("finished")
        """,
    )
    assert (done.returncode, done.stdout) == (-signal.SIGINT, b"")


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_daemon_thread_may_be_searching_at_exit(is_busy):
    done = run(
        SLOW_GRID,
        f"""
        voxpath._core.tuning.seconds_between_reports = 0
        def search():
            while True:
                grid.field(start) if {is_busy} else grid.distance(start, (9, 9, 9))
        threading.Thread(target=search, daemon=True).start()
        time.sleep(0.3)
        """,
    )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_running_out_of_memory_is_a_memory_error_and_the_grid_lives_on():
    done = run(
        """
        import resource
        import numpy as np, psutil, voxpath
        from voxpath import _limits
        grids = [voxpath.Grid(np.ones((300,) * 3, bool), neighbours=n) for n in (6, 26)]
        _limits.free_memory = lambda: 10**12  # so that the guard lets the search begin
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**7, hard))
        for grid in grids:
            for search in (lambda: grid.field((0, 0, 0)), lambda: grid.route((0, 0, 0), (0, 0, 5))):
                try:
                    search()
                except MemoryError as error:
                    print(error)
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
        print([grid.distance((0, 0, 0), (0, 0, 5)) for grid in grids])
        """
    )
    assert done.stdout.decode().splitlines() == ["out of memory"] * 4 + ["[5.0, 5.0]"], done.stderr


def test_threads_work_after_a_fork():
    done = run(
        """
        import multiprocessing
        import numpy as np
        from voxpath import Grid
        grids = [Grid(np.ones((100, 100, 100), bool), neighbours=n) for n in (6, 26)]
        def farthest(at):
            return float(grids[at].field(np.s_[0, :, :], threads=3).distances.max())
        print(farthest(0), farthest(1))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(farthest, [0, 1]))
        """
    )
    assert done.stdout.split() == [b"99.0"] * 4


def test_a_fork_waits_for_another_threads_first_search():
    """That search imports modules, and the child would inherit their locks."""
    done = run(
        """
        import os, signal, sys, threading, time
        import numpy as np, voxpath

        class SlowImports:
            def find_spec(self, name, path, target=None):
                if threading.current_thread().name == "first":
                    is_importing.set()
                    time.sleep(0.02)

        def search():
            grid = voxpath.Grid(np.ones((3, 3, 3), bool))
            grid.field((0, 0, 0))
            return grid.distances([(0, 0, 0)] * 2, [(2, 2, 2)] * 2, threads=2)[0]

        import voxpath.grid
        is_importing = threading.Event()
        sys.meta_path.insert(0, SlowImports())
        threading.Thread(target=search, name="first").start()
        assert is_importing.wait(20)
        if not os.fork():
            signal.alarm(20)
            os._exit(int(search()))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        """
    )
    assert done.stdout == b"6\n", done.stderr
