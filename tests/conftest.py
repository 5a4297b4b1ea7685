import os
import queue
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import EXAMPLES
from hypothesis import HealthCheck, settings

from voxpath import _core, _progress

# Nothing here multiplies matrices, and idle BLAS threads spin in each process that a test starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell starts a background job with Ctrl-C ignored, which the tests' own processes would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.option.loadscopereorder = False  # or xdist would begin with the files of most tests


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that take every core from running beside those that have a time limit."""
    in_turn = ("test_failures", "test_programs", "test_stress", "test_browser")
    for item in items:
        group = "in-turn" if item.path.stem in in_turn else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    # The longest groups begin first, so that no core is left idle at the end.
    items.sort(key=lambda item: item.path.stem not in (*in_turn, "test_docs"))


@pytest.fixture(scope="session")
def data():
    """The public data with known answers, which lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty current folder, but for a copy of examples/."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def client():
    """A Dask cluster of two threads in this process."""
    import dask
    from distributed import Client

    # Dask's watch over itself would take more time than these small tasks do.
    quiet = {
        "distributed.worker.profile.enabled": False,
        "distributed.admin.system-monitor.gil.enabled": False,
        "distributed.admin.tick.interval": "1s",
    }
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        dask.config.set(quiet),
        Client(
            processes=False, n_workers=1, threads_per_worker=2, set_as_default=False, **loopback
        ) as client,
    ):
        yield client


class PoolClient:
    """Answers as Dask's client does, from two threads. Tasks and results are pickled on the way."""

    loop = None

    def __init__(self, executor):
        self._executor = executor

    def submit(self, *task, pure):
        from distributed.protocol.pickle import dumps, loads

        def run(sent):
            function, *arguments = loads(sent)
            return loads(dumps(function(*arguments)))

        return self._executor.submit(run, dumps(task))

    def run(self, function, *arguments):
        return {"worker": function(*arguments)}

    def nthreads(self):
        return {"worker": 2}

    def wait_for_workers(self, count, timeout):
        pass


class AsCompleted:
    """Yields a PoolClient's futures as they end."""

    def __init__(self, loop):
        self._ended = queue.SimpleQueue()

    def add(self, future):
        future.add_done_callback(self._ended.put)

    def __next__(self):
        return self._ended.get()


@pytest.fixture
def pool(monkeypatch):
    """In place of `client`, for many small cases in which Dask's messages would take longest."""
    monkeypatch.setattr("voxpath.chunked._cluster.as_completed", AsCompleted)
    with ThreadPoolExecutor(2) as executor:
        yield PoolClient(executor)


@pytest.fixture
def tuning():
    """The core's thresholds, which are put back afterwards."""
    names = [name for name in dir(_core.tuning) if not name.startswith("_")]
    usual = {name: getattr(_core.tuning, name) for name in names}
    yield _core.tuning
    for name, value in usual.items():
        setattr(_core.tuning, name, value)


@pytest.fixture
def reports(tuning):
    """Make searches report all their progress, and gather it as (task, done, total)."""
    tuning.cells_between_checks = tuning.seconds_between_reports = 0
    gathered = []
    token = _progress.listener.set(lambda *report: gathered.append(report))
    yield gathered
    _progress.listener.reset(token)


# Thresholds under which these small grids take the paths that otherwise only large ones do.
TUNINGS = {
    "usual": {},
    "eager": {
        "cells_between_checks": 5,
        "last_exact_level": 4,
        "first_slab": 1,
        "least_staggered_bytes": 0,
        "cells_per_piece": 50,
        "least_share": 1,
        "least_tiled_frontier": 200,
        "least_cells_per_tile": 3,
        "least_open_faces": 0.3,
        "tile_allowance": 0,
        "wide_bucket": 2,
        "last_swept_bucket": 70,
        "batch_size": 3,
        "cells_per_log_entry": 1000,
        "first_trial": 0,
        "least_last_budget": 0,
        "least_frontier_for_fill": 200,
        "least_whole_share": 0.99,
    },
    "tiled": {
        "least_tiled_frontier": 0,
        "least_cells_per_tile": 0,
        "least_open_faces": 0,
        "cells_per_piece": 9,
    },
    "plain": {
        "use_avx2": False,
        "least_tiled_frontier": 0,
        "least_cells_per_tile": 0,
        "least_open_faces": 0,
        "wide_bucket": 9,
        "cells_per_log_entry": 1,
        "first_trial": 0,
        "least_last_budget": 1000,
        "filled_per_settled_cell": 20,
        "least_frontier_for_fill": 0,
    },
}


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc):
    """Run a case under each tuning in a row, so that the oracle builds its graph just once."""
    named = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    if "tuned" in metafunc.fixturenames and "tuned" not in named:
        metafunc.parametrize("tuned", TUNINGS, indirect=True)


@pytest.fixture
def tuned(request, tuning, monkeypatch):
    for name, value in TUNINGS[request.param].items():
        setattr(tuning, name, value)
    if request.param == "eager":
        monkeypatch.setattr("voxpath.grid._blocks.BLOCK_CELLS", 70)
        monkeypatch.setattr("voxpath.grid._blocks.COST_BLOCK_CELLS", 70)
        monkeypatch.setattr("voxpath.grid._layers._ERODED_TILE", (2, 3, 5))
        monkeypatch.setattr("voxpath.grid._layers._CELLS_PER_BOX", 0)
        monkeypatch.setattr("voxpath.grid.radius._MOST_ROWS", 9)
