"""Spreads numbered jobs over threads, which stop promptly on Ctrl-C or an error."""

import contextvars
import math
import os
import threading
import time
from collections.abc import Callable

import numpy as np

from voxpath import _progress
from voxpath._lazy import imported
from voxpath._messages import brief

_MOST = 1024
_FIRST_SLICE, _MOST_GROWTH = 4, 64
_SLICE_SECONDS = 0.005


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked(threads: object) -> int:
    """Return the number of threads that a caller allows. None means one a core."""
    if threads is None:
        return core_count()
    if not isinstance(threads, int | np.integer) or threads < 1:
        raise ValueError(f"threads must be a whole number, 1 or more, not {brief(threads)}")
    return min(int(threads), _MOST)


def _run_in_turn(job: Callable[[slice], None], count: int, seconds: float, done: int = 0) -> int:
    """Work for about so long, and return how many jobs are done.

    Slices grow while they are quick, since a call may take longer than a query does.
    """
    size, now = _FIRST_SLICE, time.perf_counter()
    deadline = now + seconds
    while done < count and now < deadline:
        part, began = slice(done, min(done + size, count)), now
        # An empty context has no listener, so each search's own progress goes unheard.
        contextvars.Context().run(job, part)
        now = time.perf_counter()
        fitting = size * _SLICE_SECONDS / max(now - began, 1e-9)
        done, size = part.stop, int(min(max(fitting, 1), _MOST_GROWTH * size))
        _progress.report("Routing", done, count)
    return done


def spread(job: Callable[[slice], None], count: int, count_threads: Callable[[], int]) -> None:
    """Call `job` on slices that cover range(count). They are small, so threads end together.

    Many jobs begin on this thread, since quick ones are over before others could be started.
    """
    done = _run_in_turn(job, count, _SLICE_SECONDS if count >= 16 * _FIRST_SLICE else 0)
    if done == count:
        return
    if (threads := count_threads()) == 1:
        _run_in_turn(job, count, math.inf, done)
        return
    size = min(max(count // (64 * threads), 1), 4096)
    firsts = range(done, count, size)

    # Imported here, so that a script which asks for one route does not wait for them.
    futures, pools = imported("concurrent.futures"), imported("concurrent.futures.thread")

    stopping = threading.Event()

    def give_way(*_: object) -> None:
        if stopping.is_set():
            raise futures.CancelledError

    with pools.ThreadPoolExecutor(
        threads, initializer=_progress.listener.set, initargs=(give_way,)
    ) as pool:
        try:
            slices = (slice(first, first + size) for first in firsts)
            for first, _ in zip(firsts, pool.map(job, slices), strict=True):
                _progress.report("Routing", first + size, count)
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
