"""Stores and pickles that earlier releases wrote keep opening, and unfinished stores resume."""

import dataclasses
import pickle
import shutil
from pathlib import Path

import numpy as np
import oracle
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from released.make import COST, GOAL, PASSABLE, RULES, START, run_chunked, save_inputs

import voxpath
from voxpath import Grid, chunked

pytestmark = pytest.mark.usefixtures("workspace")
RELEASE = Path(__file__).with_name("released") / "a5ef8de"


def unpickled(name):
    return pickle.loads((RELEASE / f"{name}.pickle").read_bytes())


def unpacked(name):
    shutil.unpack_archive(RELEASE / f"{name}.zarr.zip")
    return f"{name}.zarr"


@pytest.mark.parametrize("name", RULES)
def test_a_pickled_grid(name):
    grid, rules = unpickled(f"grid-{name}"), RULES[name]
    assert repr(grid) == repr(Grid(PASSABLE, **rules))
    assert_array_equal(grid.passable, PASSABLE)
    expected = oracle.field(PASSABLE, START, **rules)
    assert_allclose(grid.field(START).distances, expected, rtol=1e-6)
    assert grid.distance(START, GOAL) == pytest.approx(expected[GOAL], rel=1e-12)


def test_a_pickled_grid_with_sides_of_one_cell():
    assert_array_equal(unpickled("grid-flat").passable, PASSABLE[:1, :, :1])


def test_a_pickled_route():
    route, rules = unpickled("route"), RULES["diagonal"]
    assert type(route) is voxpath.Route
    length = oracle.field(PASSABLE, START, **rules)[GOAL]
    oracle.check_route(route, START, GOAL, length, PASSABLE, **rules)


def test_a_pickled_tortuosity():
    old, new = unpickled("tortuosity"), Grid(PASSABLE, **RULES["diagonal"]).tortuosity(2)
    assert type(old) is voxpath.Tortuosity
    assert_allclose(dataclasses.astuple(old), dataclasses.astuple(new), rtol=1e-12)


@pytest.mark.parametrize("name", ["finished", "in-memory"])
def test_a_finished_store(name):
    store, expected = unpacked(name), oracle.field(PASSABLE, START)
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
def test_an_unfinished_store_resumes(client, name, sources, rules, limit):
    store = unpacked(name)
    with pytest.raises(ValueError, match="did not finish"):
        chunked.route(store, GOAL)
    save_inputs()
    run_chunked(client, name)
    expected = oracle.field(PASSABLE, sources, **rules)
    expected[expected > limit] = np.inf
    assert_allclose(zarr.open_array(store)[:], expected, rtol=1e-6)
    for cell in np.argwhere(expected < np.inf)[::9]:
        assert chunked.route(store, cell).length == pytest.approx(expected[tuple(cell)], rel=1e-6)
