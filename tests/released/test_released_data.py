"""Stores and pickles that earlier releases wrote keep opening, and unfinished stores resume."""

import dataclasses
import pickle
import shutil
from pathlib import Path

import numpy as np
import oracle
import pytest
import zarr
from helpers import figures_of
from numpy.testing import assert_allclose, assert_array_equal
from released.make import COST, GOAL, PASSABLE, ROOM, RULES, START, run_chunked, save_inputs
from scipy import ndimage

import voxpath
from voxpath import Grid, chunked

pytestmark = pytest.mark.usefixtures("workspace")
FIRST, SECOND = "a5ef8de", "3ccdf31"
each_release = pytest.mark.parametrize("release", [FIRST, SECOND])


def unpickled(release, name):
    return pickle.loads((Path(__file__).parent / release / f"{name}.pickle").read_bytes())


def unpacked(release, name):
    shutil.unpack_archive(Path(__file__).parent / release / f"{name}.zarr.zip")
    return f"{name}.zarr"


@pytest.mark.parametrize("name", RULES)
@each_release
def test_a_pickled_grid(release, name):
    grid, rules = unpickled(release, f"grid-{name}"), RULES[name]
    assert repr(grid) == repr(Grid(PASSABLE, **rules))
    assert_array_equal(grid.passable, PASSABLE)
    expected = oracle.field(PASSABLE, START, **rules)
    assert_allclose(grid.field(START).distances, expected, rtol=1e-6)
    assert grid.distance(START, GOAL) == pytest.approx(expected[GOAL], rel=1e-12)


@each_release
def test_a_pickled_grid_with_sides_of_one_cell(release):
    assert_array_equal(unpickled(release, "grid-flat").passable, PASSABLE[:1, :, :1])


@each_release
def test_a_pickled_route(release):
    route, rules = unpickled(release, "route"), RULES["diagonal"]
    assert type(route) is voxpath.Route
    length = oracle.field(PASSABLE, START, **rules)[GOAL]
    oracle.check_route(route, START, GOAL, length, PASSABLE, **rules)


@each_release
def test_a_pickled_tortuosity(release):
    old, new = unpickled(release, "tortuosity"), Grid(PASSABLE, **RULES["diagonal"]).tortuosity(2)
    assert type(old) is voxpath.Tortuosity
    assert_allclose(figures_of(old), figures_of(new), rtol=1e-12)
    old = dataclasses.replace(old)
    assert (old.count, old.values.size) == ((0, 0) if release == FIRST else (new.count, 35))


@pytest.mark.parametrize("name", ["finished", "in-memory"])
@each_release
def test_a_finished_store(release, name):
    store, expected = unpacked(release, name), oracle.field(PASSABLE, START)
    assert_array_equal(voxpath.load(store, open="<inf").grid.passable, expected < np.inf)
    assert expected[GOAL] < np.inf
    oracle.check_route(chunked.route(store, GOAL), START, GOAL, expected[GOAL], PASSABLE)


@pytest.mark.parametrize(
    ("name", "sources", "rules", "limit"),
    [
        ("searching", [*np.argwhere(PASSABLE[:1]), GOAL], {"neighbours": 26, "cost": COST}, np.inf),
        ("writing", START, {"spacing": (2, 2, 2)}, 30),
    ],
)
@each_release
def test_an_unfinished_store_resumes(release, client, name, sources, rules, limit):
    store = unpacked(release, name)
    with pytest.raises(ValueError, match="did not finish"):
        chunked.route(store, GOAL)
    save_inputs()
    run_chunked(client, name)
    expected = oracle.field(PASSABLE, sources, **rules)
    expected[expected > limit] = np.inf
    assert_allclose(zarr.open_array(store)[:], expected, rtol=1e-6)
    for cell in np.argwhere(expected < np.inf)[::9]:
        assert chunked.route(store, cell).length == pytest.approx(expected[tuple(cell)], rel=1e-6)


def test_a_pickled_grid_with_a_radius():
    assert repr(unpickled(SECOND, "grid-radius")) == repr(Grid(ROOM, neighbours="any", radius=1))


@pytest.mark.parametrize(
    ("name", "goal"), [("any-angle", GOAL), ("flat", (4, 10)), ("placed", GOAL)]
)
def test_the_second_releases_stores_give_the_lengths_that_they_hold(name, goal):
    store = unpacked(SECOND, name)
    assert chunked.StoredField(store).route(goal).length == pytest.approx(
        zarr.open_array(store)[goal]
    )
    assert zarr.open_array(store)[goal] > 0


@pytest.mark.parametrize(
    ("name", "passable", "source", "rules", "notice"),
    [
        (
            "radius",
            ndimage.binary_erosion(ROOM, border_value=True),
            (4, 4),
            {},
            "older rule for a radius",
        ),
        (
            "sheared",
            PASSABLE,
            START,
            {"neighbours": 26, "spacing": (1, 1.25**0.5, 2)},
            "right angles",
        ),
        ("scan", PASSABLE, START, {"spacing": (1, 1.25**0.5, 2)}, "6 neighbours and right angles"),
    ],
)
@pytest.mark.parametrize("has_working_files", [True, False])
def test_the_second_releases_stores_resume_under_their_own_rules(
    pool, name, passable, source, rules, notice, has_working_files
):
    store = unpacked(SECOND, name)
    if not has_working_files:
        shutil.rmtree(next(Path(store).glob("voxpath/work*")))
    save_inputs()
    with pytest.warns(UserWarning, match=f"goes on with the {notice} that it began with"):
        run_chunked(pool, name)
    expected = Grid(passable, **rules).field(source).distances
    assert_allclose(zarr.open_array(store)[:], expected, rtol=1e-6)
    # Once it is finished, the same call asks for a field that this is not.
    with pytest.raises(ValueError, match="was made with"):
        run_chunked(pool, name)


def test_an_older_store_is_not_resumed_under_a_rule_that_the_user_names(pool):
    store = unpacked(SECOND, "scan")
    save_inputs()
    with pytest.raises(ValueError, match="other neighbours"):
        chunked.field("sheared.nii", START, store, client=pool, chunk=4, open=1, neighbours="any")


def test_an_older_store_snaps_in_a_straight_line_as_it_did():
    stored = chunked.StoredField(unpacked(SECOND, "flat"))
    usable = np.argwhere(ndimage.binary_erosion(ROOM, border_value=True))
    for point in [(2, 7.2), (5.6, 6.9), (0, 6), (-4, 8)]:
        nearest = usable[np.linalg.norm(usable - point, axis=1).argmin()]
        assert stored.cell_at(point, snap=9, world=False) == tuple(nearest)
