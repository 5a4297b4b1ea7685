"""Chunked work and stored fields with two axes, or with a radius, answer as a Grid does."""

import itertools
import json

import numpy as np
import pytest
import tifffile
import zarr
from helpers import call_voxpath, figures_of
from numpy.testing import assert_allclose, assert_array_equal
from test_exact import saved

from voxpath import Grid, _limits, chunked
from voxpath.chunked import _field, _staging
from voxpath.grid import reach

pytestmark = [pytest.mark.usefixtures("workspace"), pytest.mark.timeout(300)]


def random_case(seed, axes, radius):
    """Rock is sparse under a radius, so that some cells stay usable."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(9, 14, 2) if axes == 2 else rng.integers(6, 10, 3)
    options = {
        "neighbours": [4, 8][seed % 2] if axes == 2 else [6, 18, 26][seed % 3],
        "cut_corners": bool(rng.integers(2)),
        "spacing": [0.7, tuple(rng.choice([0.3, 0.5, 1, 2], axes))][rng.integers(2)],
        "radius": radius,
    }
    passable = rng.random(shape) > (2 / shape.prod() if radius else 0.25)
    passable[tuple(rng.integers(shape))] = False
    if rng.integers(2):
        options["cost"] = rng.uniform(1, 5, shape)
        options["cost"][tuple(rng.integers(shape))] = np.inf
    return passable, options


def check_routes(store, grid, sources):
    field, between = grid.field(sources), reach.between(grid, sources, sources)
    for cell in np.argwhere(field.distances < np.inf)[::25]:
        route = chunked.route(store, cell)
        assert route.length == pytest.approx(field.distances[tuple(cell)], rel=1e-6)
        assert (field.distances[tuple(route.cells[0])], *route.cells[-1]) == (0, *cell)
        legs = [between.distance(*leg) for leg in itertools.pairwise(route.cells)]
        assert sum(legs) == pytest.approx(route.length, rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("axes", "radius"), [(2, 0), (2, 1.4), (3, 1.4)])
def test_fields_routes_and_tortuosity(pool, seed, axes, radius):
    passable, options = random_case(seed, axes, radius)
    grid, flags = Grid(passable, **options), saved(passable, options) | {"chunk": 6}
    sources = (0, *[slice(None)] * (axes - 1))
    chunked.field("in.npy", sources, "f.zarr", client=pool, **flags)
    field = grid.field(sources)
    assert_allclose(zarr.open_array("f.zarr")[:], field.distances, rtol=1e-6)
    assert zarr.open_array("f.zarr").attrs["voxpath"]["format"] == 3
    check_routes("f.zarr", grid, sources)

    found = chunked.tortuosity("in.npy", seed % axes, client=pool, **flags)
    expected = grid.tortuosity(seed % axes)
    assert_allclose(figures_of(found), figures_of(expected), rtol=1e-9)
    assert_allclose(found.values, expected.values, rtol=1e-6)


@pytest.mark.parametrize("name", ["in.npy", "in.npz", "in.zarr", "in.tif"])
@pytest.mark.parametrize("shape", [(14, 17), (1, 14, 17)])
def test_a_radius_wider_than_a_chunk(pool, monkeypatch, name, shape):
    monkeypatch.setattr(_staging, "_BAR_CELLS", 1)
    values = np.zeros(shape, np.uint8)
    values[..., 12, 12] = 1
    np.save("in.npy", values)
    np.savez("in.npz", values)
    zarr.create_array("in.zarr", data=values, chunks=(5,) * len(shape))
    tifffile.imwrite("in.tif", values, compression="lzw", photometric="minisblack")
    face, rules = np.s_[..., 0, :], {"radius": 5.5, "neighbours": 2 * len(shape)}
    chunked.field(name, face, "f.zarr", client=pool, open=0, chunk=4, **rules)
    expected = Grid(values == 0, **rules).field(face).distances
    assert (expected[..., 6, 11] == 6).all()  # the ball touches a wall, and nearly the rock
    assert np.isinf(expected[..., 7, 11]).all()
    assert_array_equal(zarr.open_array("f.zarr")[:], expected)


@pytest.fixture
def pillar():
    passable = np.ones((7, 7), bool)
    passable[3, 3] = False
    np.save("in.npy", passable)
    return passable


def test_an_end_too_near_rock_is_told_so(client, pillar, workspace):
    for source, fault in [((3, 4), "is too near rock for a radius of 1"), ((3, 3), "is in rock")]:
        with pytest.raises(ValueError, match=rf"in.npy: source \(3, {source[1]}\) {fault}"):
            chunked.field("in.npy", source, "f.zarr", client=client, radius=1, chunk=4)
        assert not (workspace / "f.zarr").exists()
        chunked.field("in.npy", (1, 1), "g.zarr", client=client, radius=1, chunk=4)
        with pytest.raises(ValueError, match=rf"g.zarr: goal \(3, {source[1]}\) {fault}"):
            chunked.route("g.zarr", source)
    assert chunked.route("g.zarr", np.s_[3, 2:]).cells[-1].tolist() == [3, 5]


def test_a_stopped_run_resumes_only_with_the_same_radius(client, pillar, workspace, monkeypatch):
    def run(**options):
        chunked.field("in.npy", (1, 1), "f.zarr", client=client, chunk=4, **options)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(_field, "_write", lambda *_: 1 / 0)
        run(radius=1)
    for other in (0, 2):
        with pytest.raises(ValueError, match="other radius"):
            run(radius=other)
    next(workspace.glob("f.zarr/voxpath/work*/near_0_0")).unlink()
    run(radius=1)
    assert_array_equal(zarr.open_array("f.zarr")[:], Grid(pillar, radius=1).field((1, 1)).distances)


def test_a_stopped_tortuosity_is_no_start_for_another_radius(client, pillar, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("voxpath.chunked._tortuosity.summarise", lambda *_: 1 / 0)
        chunked.tortuosity("in.npy", 0, client=client, chunk=4, radius=0.6)
    found = chunked.tortuosity("in.npy", 0, client=client, chunk=4, radius=1)
    assert_allclose(figures_of(found), figures_of(Grid(pillar, radius=1).tortuosity(0)), rtol=0.005)
    assert found.through_fraction == (35 - 9) / 48


def test_a_radius_that_closes_everything(client, pillar):
    found = chunked.tortuosity("in.npy", 0, client=client, chunk=4, radius=1e30)
    assert figures_of(found) == (np.inf, np.inf, 48 / 49, 0)


def test_a_radius_too_wide_for_memory_is_refused(client, monkeypatch):
    zarr.create_array("in.zarr", shape=(900, 900, 900), dtype=bool)
    monkeypatch.setattr(_limits, "free_memory", lambda: 10**9)
    with pytest.raises(ValueError, match=r"within radius=300 of it, .* past the limit"):
        chunked.field("in.zarr", (0, 0, 0), "f.zarr", client=client, radius=300)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ((0, 0, 0), {}, "two integers"),
        ((0, 0), {"neighbours": 6}, "4, 8"),
        ((0, 0), {"radius": -1}, "radius must be"),
        ((0, 0), {"wrap": 1}, "chunked work takes no wrap"),
    ],
)
def test_bad_options(client, pillar, source, options, message):
    with pytest.raises(ValueError, match=message):
        chunked.field("in.npy", source, "f.zarr", client=client, **options)


@pytest.mark.parametrize("neighbours", [8, "any"])
def test_a_field_that_was_made_in_memory(pillar, neighbours):
    flags = ["--from", "1,1", "--radius", 1, "--neighbours", neighbours, "--fill", -1]
    assert call_voxpath("field", "in.npy", *flags, "-o", "f.zarr")[0] == 0
    grid = Grid(pillar, neighbours=neighbours, radius=1)
    check_routes("f.zarr", grid, (1, 1))
    status, out, _ = call_voxpath("route", "f.zarr", "--to", "5,1", "--json")
    assert json.loads(out)["length"] == pytest.approx(grid.field((1, 1)).distances[5, 1])
    status, _, err = call_voxpath("route", "f.zarr", "--to", "3,4")
    assert (status, "too near rock" in err) == (2, True)
    assert call_voxpath("route", "f.zarr", "--to", "3,4", "--snap", 1)[0] == 0
