"""Threads share a grid. CI runs these under the thread sanitizer too."""

import itertools
import math
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest
from oracle import ALL_RULES

from voxpath import Grid, _progress


@pytest.mark.parametrize("options", ALL_RULES)
def test_threads_share_a_grid(options):
    rng = np.random.default_rng(3)
    passable = rng.random((20, 20, 20)) > 0.6
    grid, (starts, goals) = Grid(passable, **options), rng.choice(np.argwhere(passable), (2, 400))
    alone = [Grid(passable, **options).distance(*pair) for pair in zip(starts, goals, strict=True)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(grid.distance, starts, goals)) == alone
    assert grid.distances(starts, goals, threads=3).tolist() == alone
    assert grid.distances(starts[:60], goals[:60], threads=3).tolist() == alone[:60]  # all shared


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


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("has_costs", [False, True])
def test_an_any_angle_field_is_the_same_on_any_number_of_threads(axis, has_costs, tuning):
    tuning.cells_per_piece, rng = 1000, np.random.default_rng(5)
    passable = np.moveaxis(rng.random((16, 50, 60)) > 0.03, 0, axis)
    cost = rng.uniform(1, 2, passable.shape) if has_costs else None
    grid, cells = Grid(passable, neighbours="any", cost=cost), np.argwhere(passable)
    face = (slice(None),) * axis + (0,) + (slice(None),) * (2 - axis)
    for sources in (face, cells[len(cells) // 2]):
        tuning.use_avx2 = False
        alone = grid.field(sources, threads=1)
        tuning.use_avx2 = True
        shared = grid.field(sources, threads=3)
        assert alone.distances.tobytes() == shared.distances.tobytes()
        assert np.array_equal(alone.next_cells(cells), shared.next_cells(cells))


@pytest.mark.parametrize("method", ["field", "route", "distance"])
def test_a_search_lets_other_threads_run(method, tuning):
    tuning.seconds_between_reports = math.inf
    passable = np.ones((90, 90, 90), bool)
    passable[45, 1:] = False
    grid, ends = Grid(passable, spacing=(1, 2, 3)), [(0, 89, 0), (89, 89, 0)]
    search = partial(getattr(grid, method), *ends[: 1 if method == "field" else 2])
    search()  # the first call may import, which releases the GIL too
    has_run = []

    def search_until_then():  # on a busy machine, one search may be over before we are woken
        for _ in itertools.takewhile(lambda _: not has_run, range(100)):
            search()

    thread, interval = threading.Thread(target=search_until_then), sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so this thread goes on only once the other gives way
    try:
        thread.start()
        assert thread.is_alive()
    finally:
        has_run.append(True)
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.parametrize("options", [*ALL_RULES, {"radius": 1}, {"cost": np.ones((9, 20, 20))}])
def test_a_search_sees_all_of_an_edit_or_none(options):
    """One of two doors is always open, and either way is as long as the other."""
    passable = np.ones((9, 20, 20), bool)
    passable[4] = False
    doors, is_first = [np.s_[4, 1:5, 8:12], np.s_[4, 15:19, 8:12]], np.arange(32) < 16
    grid, start, goal = Grid(passable, **options), np.s_[0, 9:11, 9], np.s_[8, 9:11, 9]
    grid.edit(doors, passable=is_first)
    length, is_done = grid.distance(start, goal), threading.Event()

    def search():
        lengths = []
        while not is_done.is_set():
            lengths += [grid.distance(start, goal), grid.field(start).distances[goal].min()]
            assert grid.passable[4].sum() == 16
        return lengths

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search) for _ in range(3)]
        try:
            for turn in range(100):
                grid.edit(
                    doors, passable=is_first ^ bool(turn % 2), cost=1 if "cost" in options else None
                )
                time.sleep(0.0001)
        finally:
            is_done.set()
    lengths = [length for search in searches for length in search.result()]
    assert len(lengths) > 0
    assert lengths == pytest.approx(
        [length] * len(lengths), rel=0.1 if grid.neighbours == "any" else 1e-6
    )


@pytest.mark.parametrize("tuned", ["eager", "tiled"], indirect=True)
@pytest.mark.parametrize(
    "options", [*ALL_RULES, {"cost": np.random.default_rng(0).integers(1, 4, (70, 60, 21))}]
)
def test_the_number_of_threads_changes_no_field(options, tuned):
    rng = np.random.default_rng(5)
    passable = rng.random((70, 60, 21)) > 0.25
    passable[35, 30, 10] = True
    grid = Grid(passable, **options)

    def answers(threads):
        fields = [
            grid.field(np.s_[0, :, :], threads=threads),
            grid.field((35, 30, 10), 33, threads=threads),
        ]
        steps = [
            (field.distances.tobytes(), field.next_cells(passable).tobytes()) for field in fields
        ]
        return steps, grid.tortuosity(1, threads=threads)

    assert answers(1) == answers(2) == answers(9)


@pytest.mark.parametrize("neighbours", [6, 26])
@pytest.mark.parametrize("tuned", ["eager"], indirect=True)
def test_stopping_a_shared_field_stops_its_threads(neighbours, tuned, tuning):
    def stop(_, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    tuning.seconds_between_reports, tuning.tile_allowance = 0, 10**5
    grid, token = (
        Grid(np.ones((64, 64, 64), bool), neighbours=neighbours),
        _progress.listener.set(stop),
    )
    threads_before = psutil.Process().num_threads()
    try:
        with pytest.raises(KeyboardInterrupt):
            grid.field(np.s_[0, :, :], threads=4)
    finally:
        _progress.listener.reset(token)
    assert psutil.Process().num_threads() <= threads_before + 1  # a sanitizer may start one
    assert grid.tortuosity(0, threads=4).mean == 1
