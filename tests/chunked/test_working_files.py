"""Runs do not disturb each other, and no answer depends on which working files survive."""

import os
import shutil
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest
import tifffile
import zarr
from helpers import call_voxpath, figures_of
from numpy.testing import assert_allclose

from voxpath import Grid, _progress, chunked
from voxpath.chunked import _cluster, _scratch, _staging, _unpacking

pytestmark = pytest.mark.timeout(300)
VALUES = np.random.default_rng(0).integers(0, 10, (12, 8, 8), np.uint8)
GRID = Grid(VALUES < 6)
FIELD = GRID.field(np.s_[0, :, :]).distances


@pytest.fixture(autouse=True)
def files(workspace, monkeypatch):
    np.save("in.npy", VALUES)
    monkeypatch.setattr(tempfile, "tempdir", str(workspace))


class Stopped(Exception):
    pass


@contextmanager
def on_report(task, count, action):
    """Act once, when a task reports its progress for the count-th time."""
    seen = []

    def listen(name, *_):
        seen.append(name)
        if name == task and seen.count(task) == count:
            action()

    token = _progress.listener.set(listen)
    try:
        yield
    finally:
        _progress.listener.reset(token)


def stop():
    raise Stopped


def run_field(client):
    chunked.field("in.npy", np.s_[0, :, :], "f.zarr", client=client, open="<6", chunk=4)
    assert np.array_equal(zarr.open_array("f.zarr")[:], FIELD)


def run_tortuosity(client, below=6):
    found = chunked.tortuosity("in.npy", 0, client=client, open=f"<{below}", chunk=4, neighbours=6)
    expected = Grid(np.less(VALUES, below), neighbours=6).tortuosity(0)
    assert_allclose(figures_of(found), figures_of(expected), rtol=1e-12)


def spoil(pattern, how):
    spoiled = list(Path().glob(f"**/work-*/{pattern}"))
    assert spoiled
    for path in spoiled:
        path.unlink() if how == "missing" else os.truncate(path, 0 if how == "empty" else 130)


@pytest.mark.parametrize("how", ["missing", "empty", "cut"])
@pytest.mark.parametrize(
    ("run", "moment", "pattern"),
    [
        (run_field, ("Searching", 14), "border_0_*"),
        (run_field, ("Writing", 3), "border_1_*"),
        (run_field, ("Writing", 3), "open_2_0_0"),
        (run_tortuosity, ("Measuring", 1), "in0_1_*"),
        (run_tortuosity, ("Measuring", 1), "in0_2_*"),
        (run_tortuosity, ("Searching", 5), "*"),
    ],
)
def test_a_stopped_run_mends_its_spoiled_files(pool, run, moment, pattern, how):
    with pytest.raises(Stopped), on_report(*moment, stop):
        run(pool)
    spoil(pattern, how)
    run(pool)
    assert not any(Path().glob("**/work*"))


@pytest.mark.parametrize("how", ["missing", "empty"])
@pytest.mark.parametrize(
    ("run", "moment", "pattern"),
    [
        (run_field, ("Writing", 1), "border_*"),
        (run_field, ("Searching", 1), "open_*"),
        (run_tortuosity, ("Measuring", 1), "in0_*"),
    ],
)
def test_a_file_spoiled_during_a_run_is_an_error_and_no_answer(client, run, moment, pattern, how):
    with (
        pytest.raises(ValueError, match="a working file is missing or cut short"),
        on_report(*moment, lambda: spoil(pattern, how)),
    ):
        run(client)
    run(client)


def test_a_run_stopped_while_it_clears_up(client, monkeypatch):
    def clear_half(home):
        if home.name.startswith(".voxpath"):
            remove(next(home.glob("work*")))
            raise Stopped
        remove(home)

    remove = shutil.rmtree
    with monkeypatch.context() as patch, pytest.raises(Stopped):
        patch.setattr(shutil, "rmtree", clear_half)
        run_tortuosity(client)
    run_tortuosity(client)
    assert not any(Path().glob(".voxpath*"))


@pytest.mark.parametrize("below", [6, 8])
def test_a_second_tortuosity_leaves_the_first_alone(client, below):
    def another():
        with ThreadPoolExecutor(1) as pool:
            pool.submit(run_tortuosity, client, below).result()

    with on_report("Searching", 3, another):
        run_tortuosity(client)
    assert not any(Path().glob(".voxpath*"))


def test_leaving_waits_for_the_tasks_that_are_running(client):
    def slow(path):
        time.sleep(0.2)
        path.touch()

    with _cluster.Running(client) as running:
        running.submit((slow, Path("done").absolute()))
    assert Path("done").exists()


def test_no_border_is_mapped_and_a_busy_one_is_replaced_later(client, monkeypatch):
    """Windows can replace neither a file that is mapped nor one that is open."""
    replace, refused, lock = Path.replace, set(), threading.Lock()

    def replace_like_windows(draft, target):
        with lock:
            if target.name.startswith("border") and target.exists() and target not in refused:
                assert not [at for at in psutil.Process().memory_maps() if "/border_" in at.path]
                refused.add(target)
                raise PermissionError
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_like_windows)
    monkeypatch.setattr(_scratch, "_REPLACE_PAUSE_SECONDS", 0)
    run_field(client)
    assert refused


def test_each_compressed_page_is_decoded_once(pool, monkeypatch):
    values = np.random.default_rng(0).integers(1, 10, (6, 21, 27), np.uint8)
    cost = np.where(values == 1, np.inf, values).astype("f4")
    tifffile.imwrite("in.tif", values, compression="zlib")
    tifffile.imwrite("cost.tif", cost, compression="zlib")
    decoded, decode = [], tifffile.TiffPage.asarray

    def counted(page, **options):
        decoded.append(page.index)
        return decode(page, **options)

    monkeypatch.setattr(tifffile.TiffPage, "asarray", counted)
    monkeypatch.setattr(_staging, "_BAR_CELLS", 1)
    monkeypatch.setattr(_unpacking, "_SLAB_CELLS", 4 * 21 * 27)
    options = {"open": "<9", "cost": "cost.tif", "chunk": 5, "neighbours": 6}
    chunked.field("in.tif", np.s_[0, :, :], "f.zarr", client=pool, **options)
    assert sorted(decoded) == sorted([*range(6)] * 2)
    expected = Grid(values < 9, cost=cost).field(np.s_[0, :, :]).distances
    assert_allclose(zarr.open_array("f.zarr")[:], expected, rtol=1e-6)
    assert not any(Path().glob("**/.voxpath*"))


def test_a_chunked_field_with_another_value_for_inf(client):
    command = ["field", "in.npy", "--open", "<6", "--from", "0,:,:", "-o", "f.zarr", "--chunk", 4]
    command += ["--scheduler", client.scheduler.address]
    assert call_voxpath(*command, "--fill", -1)[0] == 0
    assert np.array_equal(zarr.open_array("f.zarr")[:], np.where(np.inf > FIELD, FIELD, -1))
    assert chunked.route("f.zarr", np.s_[11, :, :]).length == FIELD[11].min()
    assert "other fill" in call_voxpath(*command)[2]


def test_a_store_of_the_same_cells_in_another_place_is_refused(client):
    def run(origin):
        metadata = {"axes": "ZYX", "unit": "um", "xorigin": origin}
        tifffile.imwrite("in.tif", VALUES, imagej=True, metadata=metadata)
        chunked.field("in.tif", np.s_[0, :, :], "f.zarr", client=client, open="<6")

    run(1)
    run(1)
    with pytest.raises(ValueError, match="other axes, units or origin"):
        run(2)
