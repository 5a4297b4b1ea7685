"""Any-angle fields and tortuosity in chunks: legal, near those in memory, and repeatable."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import oracle
import pytest
import sight_oracle
import solid_oracle
import zarr
from helpers import call_voxpath
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from test_working_files import Stopped, on_report, stop

from voxpath import Grid, chunked, load
from voxpath.chunked._any_angle import rounds, search

pytestmark = [pytest.mark.usefixtures("workspace"), pytest.mark.timeout(300)]


def smooth(shape):
    noise = gaussian_filter(np.random.default_rng(0).random(shape), 2)
    return (noise - noise.mean()) / noise.std()


PORES = smooth((36, 36)) < 0.6


def field(client, passable, sources, chunk, output="f.zarr", **options):
    chunked.field(
        passable, sources, output, client=client, chunk=chunk, neighbours="any", **options
    )
    return zarr.open_array(output)[:]


def contents(store):
    return {
        path.relative_to(store): path.read_bytes()
        for path in Path(store).rglob("*")
        if path.is_file()
    }


@pytest.mark.parametrize("seed", range(12))
def test_each_length_is_a_legal_routes_and_no_longer_than_by_steps(pool, seed):
    rng, passable, options = oracle.random_case(seed, 9)
    del options["neighbours"]
    sources = oracle.open_cells(rng, passable, 1 + seed % 3)
    by_steps = oracle.field(passable, sources, neighbours=26, **options)
    limit = np.inf if seed % 5 else rng.choice(by_steps[by_steps < np.inf]) * 1.01
    found = field(pool, passable, sources, 4, limit=limit, **options)
    assert (found <= by_steps * (1 + 1e-6))[by_steps <= limit].all()
    assert (found[found < np.inf] <= limit * (1 + 1e-6)).all()
    for cell in oracle.open_cells(rng, found < np.inf, 5):
        route = chunked.route("f.zarr", cell)
        assert route.cells[0].tolist() in sources.tolist()
        assert_array_equal(route.cells[-1], cell)
        length = sight_oracle.length_of(route, passable, **options)
        assert_allclose([route.length, found[tuple(cell)]], length, rtol=1e-6)


def test_a_length_follows_a_parent_whose_gain_woke_no_search(pool, monkeypatch):
    monkeypatch.setattr(search, "_STEP_SAVED", -3)
    found = field(pool, PORES, 0, 9)
    parents = zarr.open_array("f.zarr/voxpath/anchors")[:][found < np.inf]
    legs = np.linalg.norm(np.argwhere(found < np.inf) - parents, axis=1)
    assert_allclose(found[tuple(parents.T)] + legs, found[found < np.inf], rtol=1e-6)


@pytest.mark.parametrize(
    ("shape", "source", "options"),
    [
        ((80, 48), (13, 18), {}),
        ((96, 32), (13, 18), {"spacing": (1, 3)}),
        ((64, 48), [(13, 18), (20, 30)], {}),
        ((60, 16, 20), (13, 2, 5), {}),
    ],
)
def test_open_space_is_within_half_a_percent_at_every_cell(pool, shape, source, options):
    passable = np.ones(shape, bool)
    expected = Grid(passable, neighbours="any", **options).field(source).distances
    assert_allclose(field(pool, passable, source, 16, **options), expected, rtol=0.005)


def test_costs_leave_nearly_every_cell_within_half_a_percent(pool):
    passable, cost = np.ones((64, 32), bool), np.exp(smooth((64, 32)) / 4)
    expected = Grid(passable, neighbours="any", cost=cost).field((13, 18)).distances
    found = field(pool, passable, (13, 18), 16, cost=cost)
    assert np.isclose(found, expected, rtol=0.005).mean() > 0.99


def test_a_source_is_seen_through_a_gap_from_another_chunk(pool):
    passable = np.random.default_rng(1).random((32, 32)) > 0.1
    passable[14, 14] = True
    cells = np.argwhere(passable)
    seen = cells[Grid(passable).sees((14, 14), cells)]
    found = field(pool, passable, (14, 14), 16)
    assert_allclose(found[tuple(seen.T)], np.linalg.norm(seen - 14, axis=1), rtol=1e-6)


def test_berea_is_within_half_a_percent_after_a_few_searches(pool, data, caplog):
    rock = load(data / "volumes/berea.npz").grid.passable[:96, :64, :64]
    with caplog.at_level(logging.INFO, "voxpath.chunked"):
        found = field(pool, rock, 0, 32)
    searches, chunks, _ = caplog.records[-1].args
    assert searches < 4 * chunks
    expected = Grid(rock, neighbours="any").field(0).distances
    assert_array_equal(found < np.inf, is_reached := expected < np.inf)
    is_reached[0] = False
    assert np.quantile(abs(found[is_reached] / expected[is_reached] - 1), 0.999) < 0.005


@pytest.mark.parametrize("options", [{}, {"cost": np.exp(smooth(PORES.shape))}, {"radius": 1}])
def test_tortuosity_takes_any_angle_by_default(pool, options):
    rows = chunked.load(PORES, chunk=16, **options).tortuosity(client=pool)
    for row, expected in zip(rows, load(PORES, **options).tortuosity(), strict=True):
        assert row["neighbours"] == "any"
        assert row["mean"] == pytest.approx(expected["mean"], rel=0.005)
        assert all(row[key] == expected[key] for key in ("porosity", "through_fraction", "count"))
    one = chunked.tortuosity(PORES, 1, client=pool, chunk=16, **options)
    assert one.mean == rows[1]["mean"] < np.inf


def test_a_ball_never_overlaps_rock(pool):
    found = field(pool, PORES, 0, 12, radius=1.2, cut_corners=True)
    expected = Grid(PORES, neighbours="any", radius=1.2).field(0).distances
    assert_array_equal(found < np.inf, expected < np.inf)
    parents = zarr.open_array("f.zarr/voxpath/anchors")[:]
    for cell in np.argwhere((found > 0) & (found < np.inf)):
        assert solid_oracle.sees_widely(found < np.inf, parents[tuple(cell)], cell)


def test_the_store_is_the_same_on_any_number_of_workers(pool):
    with ThreadPoolExecutor(1) as alone:
        field(type(pool)(alone), PORES, 0, 12, "one.zarr")
    field(pool, PORES, 0, 12, "two.zarr")
    assert contents("one.zarr") == contents("two.zarr")


@pytest.mark.parametrize(
    ("moment", "pattern"),
    [
        (("Searching", 8), None),
        (("Searching", 8), "border-[0-9]*_0_*"),
        (("Searching", 8), "border-rounds"),
        (("Writing", 1), "links_*"),
        (("Writing", 5), "legs-*_1_*"),
    ],
)
def test_a_stopped_run_ends_with_the_very_same_store(pool, monkeypatch, moment, pattern):
    field(pool, PORES, 0, 12, "whole.zarr")
    with pytest.raises(Stopped), on_report(*moment, stop):
        field(pool, PORES, 0, 12)
    if pattern:
        os.truncate(next(Path().glob(f"f.zarr/voxpath/work*/{pattern}")), 130)
    numbers = []
    take = rounds._Rounds.take
    monkeypatch.setattr(
        rounds._Rounds, "take", lambda at, found: (numbers.append(at.number), take(at, found))
    )
    field(pool, PORES, 0, 12)
    assert contents("f.zarr") == contents("whole.zarr")
    assert (0 in numbers) == (pattern not in (None, "links_*"))  # whether it began again


def test_an_image_takes_any_angle_by_default_on_a_cluster(client):
    flags = ["examples/pores.tif", "--open", 0, "--from", "0,:,:", "-o", "f.zarr", "--chunk", 32]
    assert call_voxpath("field", *flags, "--scheduler", client.scheduler.address)[0] == 0
    assert zarr.open_array("f.zarr").attrs["voxpath"]["neighbours"] == "any"
    expected = load("examples/pores.tif", open=0).field(0).distances
    assert_allclose(zarr.open_array("f.zarr")[-1], expected[-1], rtol=0.005)
