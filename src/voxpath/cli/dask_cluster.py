"""Starting a Dask cluster for one command, or joining one. Import this only if Dask is there."""

import gc
import importlib
import logging
import re
import signal
import sys
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

import dask.config
from distributed import Client, LocalCluster
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

_CONNECT_SECONDS, _CLOSE_SECONDS = 10, 3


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
        stack.callback(client.close, _CLOSE_SECONDS)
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
