"""However searches are grouped into tasks, the answer is the same."""

import itertools
import random
from types import SimpleNamespace

import numpy as np
import oracle
import pytest
import zarr
from helpers import figures_of
from numpy.testing import assert_allclose
from test_exact import check_field, saved
from test_working_files import Stopped, on_report, stop

from voxpath import Grid, chunked
from voxpath.chunked import _batches, _settling
from voxpath.contest.dungeons import ROCK, make_cells

pytestmark = pytest.mark.timeout(300)
SHAPE = (11, 11, 11)
MAZE = np.frombuffer(make_cells("maze", SHAPE, random.Random(0)), np.uint8).reshape(SHAPE) != ROCK


@pytest.fixture(autouse=True)
def always_winding(workspace, monkeypatch):
    """Follow passages from the start, by a clock that ticks at each reading."""
    monkeypatch.setattr(_settling, "_TASKS_BEFORE_WINDING", 0)
    monkeypatch.setattr(_settling, "_WINDING_SECONDS", 12)
    monkeypatch.setattr(_batches, "time", SimpleNamespace(monotonic=itertools.count().__next__))


def check_maze(client):
    np.save("in.npy", MAZE)
    chunked.field("in.npy", (0, 0, 0), "f.zarr", client=client, chunk=6)
    assert np.array_equal(zarr.open_array("f.zarr")[:], Grid(MAZE).field((0, 0, 0)).distances)


@pytest.mark.parametrize("seed", range(8))
def test_fields_and_tortuosity(pool, monkeypatch, seed):
    monkeypatch.setattr(_settling, "_MOST_CHUNKS_IN_BATCH", 3 if seed % 2 else 99)
    rng, passable, options = oracle.random_case(seed, 10)
    sources, goals = oracle.open_cells(rng, passable, 2), oracle.open_cells(rng, passable, 3)
    chunk, axis = int(np.cbrt(passable.size / 10)) + 1, int(np.argmax(passable.shape))
    check_field(pool, passable, sources, chunk, goals, None if seed % 3 else 6, **options)
    flags = saved(passable, options)
    found = chunked.tortuosity("in.npy", axis, client=pool, chunk=chunk, **flags)
    expected = Grid(passable, **options).tortuosity(axis)
    assert_allclose(figures_of(found), figures_of(expected), rtol=1e-9)


def test_a_task_that_dask_runs_twice_loses_nothing(client, monkeypatch):
    def twice(batch):
        _batches.search_batch(batch)
        return _batches.search_batch(batch)

    monkeypatch.setattr(_settling, "search_batch", twice)
    check_maze(client)


def test_a_maze_resumes(client):
    with pytest.raises(Stopped), on_report("Searching", 9, stop):
        check_maze(client)
    check_maze(client)


def test_a_batch_keeps_within_its_memory(client, monkeypatch):
    sizes, take = [], _settling._Settling._take

    def measured(settling, batch, findings):
        sizes.append(len(batch.chunks))
        take(settling, batch, findings)

    monkeypatch.setattr(_settling._Settling, "_take", measured)
    monkeypatch.setattr(_settling, "_BATCH_BYTES", 22_000)  # four chunks of 6 x 6 x 6
    check_maze(client)
    assert max(sizes) == 4
