"""After any edits, a grid answers as a new one would, and earlier results stay as they were."""

import copy
import math
import os
import pickle
import signal
import threading
import time

import numpy as np
import oracle
import pytest
from numpy.testing import assert_array_equal

from voxpath import Grid
from voxpath.grid import _blocks, reach
from voxpath.grid._engine import Engine
from voxpath.grid._layers import Layers

START, MIDDLE, END = (0, 0, 0), (2, 0, 0), (4, 0, 0)


def line(**options):
    return Grid(np.ones((5, 1, 1), bool), **options)


def told(route):
    return route and (route.cells.tolist(), route.length, route.geometric_length)


def all_about(field, cells):
    routes = [told(field.route_to(cell)) for cell in cells]
    return field.distances.tolist(), field.nearest_sources().tolist(), routes


def edit_at_random(rng, grid, passable, options):
    """Make the same change to a grid and to its arrays."""
    listed = rng.integers(grid.shape, size=(rng.integers(1, 6), passable.ndim))
    wall = [slice(None)] * passable.ndim
    axis = rng.integers(passable.ndim)
    wall[axis] = int(listed[0, axis])
    mask, cell = rng.random(grid.shape) < 0.05, tuple(listed[0].tolist())
    cells, index = [(cell, cell), (listed, tuple(listed.T)), (tuple(wall),) * 2, (mask, mask)][
        rng.choice(4, p=[0.4, 0.2, 0.3, 0.1])
    ]
    size, changes = np.shape(passable[index]) if rng.random() < 0.3 else None, {}
    if rng.random() < 0.8:
        passable[index] = changes["passable"] = rng.choice([False, True], size)
    is_unpriced = options["cost"] is not None and np.isnan(options["cost"][index]).any()
    if not changes or is_unpriced or rng.random() < 0.05:
        cost = np.ones(grid.shape) if options["cost"] is None else options["cost"].astype(float)
        cost[index] = changes["cost"] = rng.choice([0.01, 0.25, 1, 3, 3, 50, np.inf], size)
        options["cost"] = cost
    if passable[index].size:
        grid.edit(cells, **changes)
    elif "cost" in changes:
        grid.edit(cell, cost=options["cost"][cell])


@pytest.mark.parametrize("seed", range(40))
def test_any_sequence_of_edits_and_queries(seed, tuned):
    rng, passable, options = oracle.crossed_case(seed)
    passable, grid, earlier = passable.copy(), Grid(passable, **options), []
    for _ in range(10):
        edit_at_random(rng, grid, passable, options)
        new = Grid(passable, **options)
        assert_array_equal(grid.passable, new.passable)
        usable = oracle.plain_case(passable, **options)[0].reshape(grid.shape)
        assert_array_equal(reach.usable_cells(grid), usable)
        if not usable.any() or rng.random() < 0.2:
            continue
        assert told(grid.route(0, -1)) == told(new.route(0, -1))
        starts, goals = oracle.open_cells(rng, usable, (2, 4))
        for start, goal in zip(starts, goals, strict=True):
            for closest in (False, True):
                asked = (each.route(start, goal, closest=closest) for each in (grid, new))
                assert told(next(asked)) == told(next(asked))
        if rng.random() < 0.3:
            earlier.append((grid.field(starts), goals, all_about(new.field(starts), goals)))
    for field, goals, expected in earlier:
        assert all_about(field, goals) == expected
    for field, goals, expected in earlier[:1]:
        assert all_about(pickle.loads(pickle.dumps(field)), goals) == expected
    assert_array_equal(pickle.loads(pickle.dumps(grid)).passable, new.passable)


def test_a_door_closes_and_opens():
    grid = line()
    for is_open, length in [(False, math.inf), (True, 4), (False, math.inf)]:
        grid.edit(MIDDLE, passable=is_open)
        assert grid.distance(START, END) == length


def test_the_least_cost_follows_edits():
    grid = Grid(np.ones((70, 40, 40), bool), cost=np.full((70, 40, 40), 2, np.uint8))
    for change, least in [
        ({"cost": 0.1}, 0.1),
        ({"passable": False}, 2),
        ({"passable": True}, 0.1),
        ({"cost": 3}, 2),
    ]:
        grid.edit((69, 5, 5), **change)
        assert grid._engine.shortest_step == least


@pytest.mark.parametrize("restored", [lambda grid: grid, copy.copy])
def test_a_cell_needs_both_a_finite_cost_and_to_be_passable(restored):
    grid = line()
    for change, length in [
        ({"cost": math.inf}, math.inf),
        ({"passable": True}, math.inf),
        ({"cost": 3}, 6),
        ({"passable": False}, math.inf),
        ({"cost": 0.1}, math.inf),
        ({"passable": True}, 3.1),
        ({"cost": np.ma.masked_all(1)}, math.inf),
    ]:
        grid.edit(MIDDLE, **change)
        grid = restored(grid)
        assert grid.distance(START, END) == pytest.approx(length, rel=1e-15)


@pytest.mark.parametrize(
    ("cells", "change", "words"),
    [
        (MIDDLE, {}, "passable=, cost= or both"),
        ([MIDDLE, (5, 0, 0)], {"passable": False}, r"cell \(5, 0, 0\) is outside"),
        (np.s_[-1:2, 0, 0], {"passable": False}, "begins outside the grid"),
        (MIDDLE, {"passable": 0}, "bool"),
        (MIDDLE, {"passable": "no"}, "bool"),
        ([START, MIDDLE], {"passable": [False] * 3}, "one for each of the 2 cells"),
        ([START, MIDDLE], {"cost": [5, 0]}, r"open cell \(2, 0, 0\) is 0"),
        ([START, MIDDLE], {"passable": [False, True], "cost": math.nan}, r"\(2, 0, 0\) is nan"),
        (MIDDLE, {"cost": "dear"}, "real numbers"),
        (MIDDLE, {"cost": 1e200}, "1e100"),
    ],
)
def test_a_bad_edit_changes_nothing(cells, change, words):
    grid = line()
    with pytest.raises(ValueError, match=words):
        grid.edit(cells, **change)
    assert (grid.passable.all(), grid.distance(START, END)) == (True, 4)


def test_rock_without_a_cost_needs_one_to_open():
    cost = np.array([1, 1, 0, 1, 1]).reshape(5, 1, 1)
    grid = Grid(cost > 0, cost=cost)
    with pytest.raises(ValueError, match="must be above 0"):
        grid.edit(MIDDLE, passable=True)
    grid.edit(MIDDLE, passable=True, cost=2)
    assert grid.distance(START, END) == 5


def test_an_interrupted_edit_changes_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    grid = line(radius=1)
    monkeypatch.setattr(Layers, "_changes_around", interrupt)
    with pytest.raises(KeyboardInterrupt):
        grid.edit(MIDDLE, passable=False)
    assert (grid.passable.all(), grid.distance(0, -1)) == (True, 4)


def test_only_a_grid_that_is_in_use_is_copied():
    grid = line()
    lattices = [grid._engine.layers.usable]
    for keeps_a_field in (False, True, False):
        field = grid.field(START) if keeps_a_field else grid.route(START, END)
        grid.edit(MIDDLE, passable=False)
        lattices.append(grid._engine.layers.usable)
        del field
    assert lattices[0] is lattices[1] is not lattices[2] is lattices[3]


@pytest.mark.parametrize(
    "ask", [lambda grid: grid.passable, Grid.clearance, lambda grid: grid.nearest_open(MIDDLE)]
)
def test_reading_the_cells_sees_none_of_an_edit_meanwhile(ask, monkeypatch):
    grid, read = line(), _blocks.read
    grid.edit(START, passable=False)
    expected = ask(grid)

    def edit_and_read(*arguments):
        grid.edit(MIDDLE, passable=False)
        return read(*arguments)

    monkeypatch.setattr(_blocks, "read", edit_and_read)
    assert_array_equal(ask(grid), expected)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_waits_for_an_edit(monkeypatch):
    grid, has_begun, write = line(), threading.Event(), Engine.edit

    def write_slowly(*arguments):
        has_begun.set()
        time.sleep(0.05)
        write(*arguments)

    monkeypatch.setattr(Engine, "edit", write_slowly)
    threading.Thread(target=grid.edit, args=[MIDDLE], kwargs={"passable": False}).start()
    has_begun.wait()
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(int(grid.distance(START, END) == 4))
    assert os.waitpid(child, 0)[1] == 0
