"""Threads share a grid. CI runs these under the thread sanitizer too."""

import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from oracle import ALL_RULES

from voxpath import Grid


@pytest.mark.parametrize("options", ALL_RULES)
def test_threads_share_a_grid(options):
    rng = np.random.default_rng(3)
    passable = rng.random((20, 20, 20)) > 0.6
    grid, (starts, goals) = Grid(passable, **options), rng.choice(np.argwhere(passable), (2, 400))
    alone = [Grid(passable, **options).distance(*pair) for pair in zip(starts, goals, strict=True)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(grid.distance, starts, goals)) == alone
    assert grid.distances(starts, goals, threads=3).tolist() == alone


@pytest.mark.parametrize("options", [*ALL_RULES, {"cost": np.arange(1, 8001).reshape(20, 20, 20)}])
def test_threads_make_fields_and_share_one(options, reports):
    rng = np.random.default_rng(4)
    passable = rng.random((20, 20, 20)) > 0.3
    grid, cells = Grid(passable, **options), rng.choice(np.argwhere(passable), 12)
    shared = grid.field(cells[0])

    def answers(cell):
        route = shared.route_to(cell)
        return grid.field(cell).distances.tobytes(), grid.tortuosity(0), route and route.length

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, cells)) == list(map(answers, cells))


@pytest.mark.parametrize("method", ["field", "route", "distance"])
def test_a_search_lets_other_threads_run(method, tuning):
    tuning.seconds_between_reports = math.inf
    passable = np.ones((90, 90, 90), bool)
    passable[45, 1:] = False
    grid, ends = Grid(passable, spacing=(1, 2, 3)), [(0, 89, 0), (89, 89, 0)]
    search = partial(getattr(grid, method), *ends[: 1 if method == "field" else 2])
    search()  # the first call may import, which releases the GIL too
    thread, interval = threading.Thread(target=search), sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so this thread goes on only once the other gives way
    try:
        thread.start()
        assert thread.is_alive()
    finally:
        sys.setswitchinterval(interval)
        thread.join()
