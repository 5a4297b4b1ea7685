"""Talking to Dask: starting or joining a cluster, and keeping just enough tasks on it."""

import gc
import importlib
import logging
import re
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any

from voxpath import _progress
from voxpath._extras import require
from voxpath._messages import option

require("distributed")

import dask.config  # noqa: E402
from distributed import Client as Client  # noqa: E402
from distributed import Future, KilledWorker, LocalCluster, as_completed  # noqa: E402
from distributed.client import ClosedClientError  # noqa: E402
from distributed.comm.core import CommClosedError  # noqa: E402

Task = tuple[Any, ...]  # a function, then its arguments
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_DRAIN_SECONDS = 3
_GROUPS_PER_THREAD, _MOST_IN_GROUP = 8, 4


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    """Start a cluster on loopback, or join one. Faults are raised, so Dask need not log them."""
    if scheduler is not None and not re.fullmatch(r"((tcp|tls)://)?[^/\s]+:\d{1,5}", scheduler):
        raise ValueError(
            f"--scheduler takes HOST:PORT, as in tcp://127.0.0.1:8786, not {scheduler!r}"
        )
    settings = {
        "logging.distributed": "critical",
        "distributed.worker.profile.enabled": False,
        # By default a worker hands each array's memory back, and then faults it in again.
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 27,
        "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
        "distributed.admin.system-monitor.gil.enabled": False,
        "distributed.admin.tick.interval": "1s",  # by default, Dask checks itself every 20 ms
    }
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(settings))
        logging.disable()
        stack.callback(logging.disable, logging.NOTSET)
        cluster: Any = scheduler
        if scheduler is None:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            with _holding_ctrl_c():
                cluster = stack.enter_context(_local_cluster(workers, folder))
        try:
            client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise ConnectionError(f"cannot reach a Dask scheduler at {scheduler}") from error
        stack.callback(client.close, _DRAIN_SECONDS)
        try:
            if scheduler is None:
                client.run(_prepare_worker, on_error="ignore")
            yield client
        except (CancelledError, CommClosedError, ClosedClientError, ConnectionError) as error:
            raise OSError("the Dask scheduler went away, or cancelled the work") from error


def _prepare_worker() -> None:
    # A worker writes to the user's terminal, and some libraries get round a filter of warnings.
    warnings.showwarning = lambda *_, **__: None
    sys.unraisablehook = lambda _: None
    # Hide the modules from the garbage collector, which takes 0.4 s over them as a worker ends.
    importlib.import_module("zarr")
    gc.freeze()


def _local_cluster(workers: int | None, folder: str) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=folder,
        memory_limit=0,  # the chunk bounds it, and Dask has nothing of ours to spill
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Workers started meanwhile never hear Ctrl-C, so we can stop them without tracebacks."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would let the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def wait_for_a_worker(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise OSError("the Dask scheduler has no workers; start `dask worker`") from None


class Running:
    """The tasks that are on the cluster. On leaving, none is left to write behind our back."""

    def __init__(self, client: Client) -> None:
        wait_for_a_worker(client)
        self.client, self.threads = client, max(sum(client.nthreads().values()), 1)
        self.tags: dict[Future[Any], Any] = {}
        self._finished = as_completed(loop=client.loop)

    def __enter__(self) -> "Running":
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + _DRAIN_SECONDS
        for future in self.tags:
            # The fault that brought us here matters more than one on the way out.
            with suppress(OSError, CancelledError, ClosedClientError):
                future.exception(timeout=max(deadline - time.monotonic(), 0.01))
        self.tags.clear()

    def submit(self, task: Task, tag: Any = None) -> None:
        future = self.client.submit(*task, pure=False)
        self.tags[future] = tag
        self._finished.add(future)

    def next(self) -> tuple[Any, Any]:
        """Wait for a task to end. Return its tag and its result."""
        future = next(self._finished)
        try:
            return self.tags.pop(future), future.result()
        except KilledWorker:
            advice = f"if they lack memory, try a smaller {option('chunk')}"
            raise OSError(f"workers keep dying; {advice}") from None


def run_all(client: Client, tasks: Iterator[Task], name: str, total: int) -> Iterator[Any]:
    """Yield the results of independent tasks, in any order."""
    with Running(client) as running:
        # Dask's own work is by the task, so send several as one, while each worker has enough.
        size = min(max(total // (_GROUPS_PER_THREAD * running.threads), 1), _MOST_IN_GROUP)
        groups = iter(lambda: list(islice(tasks, size)), [])
        results: list[Any] = []
        for done in range(total):
            _progress.report(name, done, total)
            for group in islice(groups, 2 * running.threads - len(running.tags)):
                running.submit((partial(_run_each, group),))  # or Dask would call the tuples itself
            results = results or running.next()[1]
            yield results.pop()


def _run_each(tasks: list[Task]) -> list[Any]:
    return [function(*arguments) for function, *arguments in tasks]
