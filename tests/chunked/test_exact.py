"""Chunk by chunk gives what one grid in memory gives."""

import dataclasses
import random
import shutil

import numpy as np
import oracle
import pytest
import tifffile
import zarr
from helpers import figures_of
from numpy.testing import assert_allclose

from voxpath import Grid, chunked, load
from voxpath.contest.dungeons import ROCK, make_cells

pytestmark = [pytest.mark.usefixtures("workspace"), pytest.mark.timeout(300)]


def saved(passable, options):
    """Write a case to files, and return the options that name them."""
    np.save("in.npy", passable)
    if options.get("cost") is None:
        return options
    np.save("cost.npy", options["cost"])
    return options | {"cost": "cost.npy"}


def check_field(client, passable, sources, chunk, goals, limit=None, **options):
    flags = saved(passable, options)
    chunked.field("in.npy", sources, "f.zarr", client=client, chunk=chunk, limit=limit, **flags)
    expected = oracle.field(passable, sources, **options)
    expected[expected > (np.inf if limit is None else limit) * (1 + 1e-11)] = np.inf
    assert_allclose(zarr.open_array("f.zarr")[:], expected, rtol=1e-6)
    for goal in goals:
        route, length = chunked.route("f.zarr", goal), expected[tuple(goal)]
        if route and options.get("cost") is not None:  # then only a float32 length is kept
            assert route.length == pytest.approx(length, rel=1e-6)
            route = dataclasses.replace(route, length=length)
        oracle.check_route(route, sources, goal, length, passable, **options)


@pytest.fixture
def cluster(request, seed):
    """The first six seeds, which have each rule of movement, run on Dask itself."""
    return request.getfixturevalue("client" if seed < 6 else "pool")


@pytest.mark.parametrize("seed", range(48))
def test_fields_and_routes(cluster, seed):
    rng, passable, options = oracle.random_case(seed, 10)
    sources, goals = oracle.open_cells(rng, passable, 2), oracle.open_cells(rng, passable, 3)
    whole = oracle.field(passable, sources, **options)
    limit = None if seed % 5 else rng.choice(whole[np.isfinite(whole)])
    chunk = int(np.cbrt(passable.size / 10)) + 1
    check_field(cluster, passable, sources, chunk, goals, limit, **options)


@pytest.mark.parametrize("seed", range(18))
def test_tortuosity(cluster, seed):
    _, passable, options = oracle.random_case(seed, 10)
    axis = int(np.argmax(passable.shape))
    found = chunked.tortuosity("in.npy", axis, client=cluster, chunk=4, **saved(passable, options))
    expected = Grid(passable, **options).tortuosity(axis)
    assert_allclose(figures_of(found), figures_of(expected), rtol=1e-9)


@pytest.mark.parametrize(
    ("neighbours", "step"), [(26, (1, 1, 1)), (18, (0, 1, 1)), (18, (1, 1, 0))]
)
def test_diagonal_steps_across_a_chunks_edge_or_corner(pool, neighbours, step):
    passable, line = np.zeros((7, 7, 7), bool), np.outer(range(7), step)
    passable[tuple(line.T)] = True
    check_field(pool, passable, line[0], 2, line[-1:], neighbours=neighbours, cut_corners=True)
    assert chunked.route("f.zarr", line[-1]).steps == 6


@pytest.mark.parametrize("neighbours", [6, 26])
def test_a_corridor_that_enters_the_same_chunk_many_times(pool, neighbours):
    cells = np.frombuffer(make_cells("corridor", (7, 9, 12), random.Random(0)), np.uint8)
    passable = cells.reshape(7, 9, 12) != ROCK
    check_field(pool, passable, (0, 0, 0), 7, np.argwhere(passable)[-2:], neighbours=neighbours)


@pytest.mark.parametrize("dearest", [1e13, 1e18, 1e30])
@pytest.mark.parametrize("seed", range(6))
def test_steps_lost_in_rounding_still_leave_a_way_back(pool, seed, dearest):
    passable = np.random.default_rng(seed).random((2, 6, 6)) > 0.3
    if seed == 0:
        passable = np.array([[[1, 1, 1, 1], [0, 0, 0, 1], [1, 1, 1, 1]]], bool)
    cost = np.ones(passable.shape)
    passable[0, 0, 0], cost[0, 0, 0] = True, dearest
    check_field(pool, passable, (0, 0, 0), 3, np.argwhere(passable)[::2], cost=cost)


@pytest.mark.parametrize(
    "cells",
    [
        np.s_[0, :, :],
        np.s_[1:, 2, ::3],
        [np.s_[-2:, 1:6:2, 8], (0, 0, 0)],
        np.s_[0, 3:3, :],
        np.arange(5 * 7 * 9).reshape(5, 7, 9) % 47 == 3,
    ],
)
def test_cells_are_named_as_for_a_grid(pool, cells):
    passable = np.random.default_rng(0).random((5, 7, 9)) > 0.3
    passable[0, 0, 0] = True
    grid = Grid(passable, **saved(passable, {}))
    for _ in range(2):  # the second call knows the store for its own
        chunked.field("in.npy", cells, "f.zarr", client=pool, chunk=4)
    assert np.array_equal(zarr.open_array("f.zarr")[:], grid.field(cells).distances)
    for others in (np.s_[1:, 2, ::2], ~passable):
        with pytest.raises(ValueError, match="other sources"):
            chunked.field("in.npy", others, "f.zarr", client=pool, chunk=4)
    corner = np.argwhere(passable)[-1]
    chunked.field("in.npy", corner, "g.zarr", client=pool, chunk=4)
    route = chunked.route("g.zarr", cells)
    assert (route.length if route else np.inf) == grid.distance(corner, cells)


def test_a_line_behind_one_very_dear_cell_does_not_drift(client):
    passable, cost = np.ones((1, 1, 3000), bool), np.ones((1, 1, 3000))
    cost[0, 0, 0] = 1e30
    flags = saved(passable, {"cost": cost})
    found = chunked.tortuosity("in.npy", 2, client=client, chunk=1024, **flags)
    assert found.mean == 5e29 / 2999


@pytest.mark.parametrize("name", ["in.zarr", "in.tif"])
def test_the_inputs_own_chunks_do_not_matter(client, name):
    values = tifffile.imread("examples/pores.tif")
    zarr.create_array("in.zarr", data=values, chunks=(5, 33, 7), zarr_format=2)
    tifffile.imwrite("in.tif", values, compression="lzw")
    chunked.field(name, np.s_[:, 0, :], "f.zarr", client=client, open=0, chunk=19, neighbours=6)
    expected = Grid(values == 0).field(np.indices(values.shape)[1] == 0).distances
    assert np.array_equal(zarr.open_array("f.zarr")[:], expected)


def test_berea_in_chunks_of_64(client, data):
    path = data / "volumes/berea.npz"
    grid = load(path, neighbours=6).grid
    chunked.field(path, np.s_[0, :, :], "f.zarr", client=client, chunk=64)
    first_face = np.zeros(grid.shape, bool)
    first_face[0] = True
    expected = grid.field(first_face).distances
    assert np.array_equal(zarr.open_array("f.zarr")[:], expected)
    found = chunked.tortuosity(path, 0, client=client, chunk=64, neighbours=6)
    assert_allclose(figures_of(found), figures_of(grid.tortuosity(0)), rtol=1e-12)


def test_a_route_reads_only_the_chunks_that_it_crosses(client, workspace):
    passable = np.ones((8, 8, 8), bool)
    passable[7, 7, 7] = False
    chunked.field("in.npy", (0, 0, 0), "f.zarr", client=client, chunk=4, **saved(passable, {}))
    with pytest.raises(ValueError, match=r"\(7, 7, 7\) is in rock"):
        chunked.route("f.zarr", (7, 7, 7))
    for file in (*workspace.glob("f.zarr/**/c/1/*/*"), *workspace.glob("f.zarr/**/c/0/1/*")):
        file.write_text("damaged")
    assert chunked.route("f.zarr", (0, 0, 7)).steps == 7
    with pytest.raises(ValueError, match="damaged"):
        chunked.route("f.zarr", (7, 0, 0))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ((0, 0, 1), {}, r"in.npy: source \(0, 0, 1\) is in rock"),
        ((0, 0, 9), {}, "outside"),
        (np.ones((3, 3, 2), bool), {}, "mask has shape"),
        ((0, 0, 0), {"cost": np.eye(3)[None].repeat(3, 0) + np.eye(3)[::-1]}, "cost of open cell"),
        (np.s_[0, :, :], {"open": 5}, "matches no cell"),
    ],
)
def test_bad_input_leaves_nothing(client, workspace, source, options, message):
    passable = np.ones((3, 3, 3), bool)
    passable[0, 0, 1] = False
    flags = saved(passable, options)
    before = set(workspace.iterdir())
    with pytest.raises(ValueError, match=message):
        chunked.field("in.npy", source, "f.zarr", client=client, chunk=2, **flags)
    assert set(workspace.iterdir()) == before


def test_a_store_from_anything_else_is_refused_and_left_untouched(client, workspace):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in workspace.rglob("*")}

    passable = np.ones((4, 4, 4), bool)
    np.save("cost.npy", passable * 2)
    np.save("in.npy", passable)
    passable[3, 3, 3] = False
    np.save("other.npy", passable)
    zarr.create_array("foreign.zarr", data=passable)
    same = {"path": "in.npy", "sources": (0, 0, 0), "output": "f.zarr", "chunk": 2}
    chunked.field(**same, client=client)
    shutil.copytree("f.zarr", "newer.zarr")
    zarr.open_array("newer.zarr").attrs["voxpath"] = {"format": 4, "finished": True}
    before = contents()
    for change, message in [
        ({"path": "other.npy"}, "other input"),
        ({"cost": "cost.npy"}, "other input"),
        ({"sources": (0, 0, 1)}, "other sources"),
        ({"neighbours": 26}, "other neighbours"),
        ({"spacing": (1, 1, 2)}, "other spacing"),
        ({"limit": 0}, "other limit"),
        ({"chunk": 3}, "other chunk"),
        ({"output": "foreign.zarr"}, "voxpath did not make it"),
        ({"output": "newer.zarr"}, "has format 4"),
    ]:
        with pytest.raises(ValueError, match=message):
            chunked.field(**same | change, client=client)
    chunked.field(**same, client=client)
    assert contents() == before


def test_a_store_of_format_1_keeps_opening():
    """It is written here by the rules in the docs, with none of our own code."""
    mark = {"format": 1, "finished": True, "costs": False}
    distances = np.array([[[0, 2, np.inf], [np.inf, 5, np.inf]]], np.float32)
    zarr.create_array(
        "old.zarr", data=distances, attributes={"spacing": [1, 3, 2], "voxpath": mark}
    )
    zarr.create_array("old.zarr/voxpath/moves", data=np.uint8([[[14, 15, 28], [28, 17, 0]]]))
    route = chunked.route("old.zarr", (0, 1, 1))
    assert (route.cells.tolist(), route.length) == ([[0, 0, 0], [0, 0, 1], [0, 1, 1]], 5)
    assert chunked.route("old.zarr", (0, 1, 2)) is None
