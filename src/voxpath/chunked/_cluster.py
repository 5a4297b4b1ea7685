"""Talking to Dask: keeping just enough tasks on a cluster."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from voxpath import _progress
from voxpath._extras import require
from voxpath._messages import option

require("distributed")

from distributed import Client as Client  # noqa: E402
from distributed import Future, KilledWorker, as_completed  # noqa: E402
from distributed.client import ClosedClientError  # noqa: E402

Task = tuple[Any, ...]  # a function, then its arguments
_WORKER_SECONDS = 60
_DRAIN_SECONDS = 3
_GROUPS_PER_THREAD, _MOST_IN_GROUP = 8, 4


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
