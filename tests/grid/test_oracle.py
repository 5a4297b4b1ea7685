"""Every option with every other, against SciPy's Dijkstra."""

import math

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from voxpath import Grid

SEEDS = range(216)
pytestmark = pytest.mark.usefixtures("tuned")


@pytest.mark.parametrize("seed", SEEDS)
def test_routes_and_distances(seed):
    rng, passable, options = oracle.random_case(seed, 11 if seed % 5 else 24)
    grid = Grid(passable, **options)
    for count in (1, 1, 3):
        starts, goals = (oracle.open_cells(rng, passable, count) for _ in range(2))
        length = oracle.field(passable, starts, **options)[tuple(goals.T)].min()
        route = grid.route(starts, goals)
        oracle.check_route(route, starts, goals, length, passable, **options)
        assert grid.distance(starts, goals) == (route.length if route else math.inf)
    goals = oracle.open_cells(rng, passable, 40)
    expected = oracle.field(passable, starts[0], **options)[tuple(goals.T)]
    assert_allclose(grid.distances([starts[0]] * 40, goals), expected, rtol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_fields(seed):
    rng, passable, options = oracle.random_case(seed, 11 if seed % 5 else 24)
    sources = oracle.open_cells(rng, passable, rng.integers(1, 4))
    expected = oracle.field(passable, sources, **options)
    grid = Grid(passable, **options)
    for limit in (None, rng.choice(expected[np.isfinite(expected)])):
        if limit is not None:
            expected[expected > limit * (1 + 1e-11)] = np.inf
        field = grid.field(sources, limit)
        assert field.distances.dtype == np.float32
        assert_allclose(field.distances, expected, rtol=1e-6)
        for cell in oracle.open_cells(rng, passable, 2):
            length = expected[tuple(cell)]
            oracle.check_route(field.route_to(cell), sources, cell, length, passable, **options)


@pytest.mark.parametrize("seed", range(60))
def test_the_processor_and_the_layout_in_memory_change_no_route(seed, tuning, monkeypatch):
    monkeypatch.setattr("voxpath.grid._blocks._TRANSPOSED_TILE", (3, 2, 5))
    monkeypatch.setattr("voxpath.grid._blocks.BLOCK_CELLS", 30)
    monkeypatch.setattr("voxpath.grid._blocks.COST_BLOCK_CELLS", 30)
    rng, passable, options = oracle.random_case(seed, 16)
    start, goal = oracle.open_cells(rng, passable, 2)
    results = []
    for tuning.use_avx2, order in ((True, "C"), (False, "F")):
        cost = options["cost"] if options["cost"] is None else options["cost"].copy(order)
        grid = Grid(passable.copy(order), **options | {"cost": cost})
        field = grid.field(start)
        routes = [grid.route(start, goal), field.route_to(goal)]
        results.append([field.distances.tolist(), *(r and r.cells.tolist() for r in routes)])
    assert results[0] == results[1]


def test_more_unjoined_parts_than_there_are_labels():
    passable = np.ones((1, 200, 3), bool)
    passable[:, 1::2] = False
    grid, rows = Grid(passable), np.random.default_rng(0).integers(0, 100, (2, 3000)) * 2
    rows[1, ::3] = rows[0, ::3]
    found = grid.distances([(0, row, 0) for row in rows[0]], [(0, row, 2) for row in rows[1]], 1)
    assert found.tolist() == np.where(rows[0] == rows[1], 2, np.inf).tolist()


@pytest.mark.parametrize("seed", range(90))
def test_tortuosity(seed):
    _, passable, options = oracle.random_case(seed)
    for axis in (axis for axis in range(3) if passable.shape[axis] > 1):
        cells, last = np.argwhere(passable), passable.shape[axis] - 1
        inward, outward = (
            oracle.field(passable, cells[cells[:, axis] == face], **options) for face in (0, last)
        )
        ends = inward.take(last, axis) / (last * options["spacing"][axis])
        ends = ends[np.isfinite(ends)] if np.isfinite(ends).any() else np.array([np.inf])
        through = np.isfinite(inward + outward).sum() / passable.sum()
        found = Grid(passable, **options).tortuosity(axis)
        assert_allclose(
            [found.mean, found.min, found.porosity, found.through_fraction],
            [ends.mean(), ends.min(), passable.mean(), through],
            rtol=1e-9,
        )


@pytest.mark.parametrize("seed", range(40))
def test_routes_that_are_handed_to_breadth_first_search(seed, tuning):
    tuning.least_last_budget = 0
    rng = np.random.default_rng(seed)
    passable = rng.random(rng.permutation([rng.integers(1, 9), 41, 38])) > rng.uniform(0.3, 0.65)
    passable[:, passable.shape[1] // 2] &= seed % 4 > 0 or passable.shape[1] < 9
    grid = Grid(passable, spacing=(2, 2, 2))
    for count in (1, 1, 1, 2, 5):
        starts, goals = (oracle.open_cells(rng, passable, count) for _ in range(2))
        length = oracle.field(passable, starts, spacing=(2, 2, 2))[tuple(goals.T)].min()
        route = grid.route(starts, goals)
        oracle.check_route(route, starts, goals, length, passable, spacing=(2, 2, 2))
        assert grid.distance(starts, goals) == length


@pytest.mark.parametrize("spacing", [(1, 1, 1), (1, 2, 99), (1, 1, 3e4)])
@pytest.mark.parametrize("cut_corners", [False, True])
def test_open_space_with_scattered_blocks(spacing, cut_corners):
    """Most cells here have only open neighbours, so most moves are pruned."""
    rng = np.random.default_rng(7)
    passable = np.ones((30, 31, 32), bool)
    for (a, b, c), sides in zip(
        rng.integers(0, 30, (25, 3)), rng.integers(1, 12, (25, 3)), strict=True
    ):
        passable[a : a + sides[0], b : b + sides[1], c : c + sides[2]] = False
    options = {"neighbours": 26, "cut_corners": cut_corners, "spacing": spacing}
    start, *goals = oracle.open_cells(rng, passable, 301)
    expected, grid = oracle.field(passable, start, **options), Grid(passable, **options)
    assert_allclose(grid.field(start).distances, expected, rtol=1e-6)
    found = grid.distances([start] * 300, goals)
    assert_allclose(found, expected[tuple(np.transpose(goals))], rtol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_fields_that_span_many_tiles_and_bricks(seed):
    rng = np.random.default_rng(seed)
    passable = rng.random(rng.permutation([rng.integers(1, 20), 27, 70])) > rng.choice([0, 0.3])
    costs = [None, rng.uniform(1, 9, passable.shape), rng.choice([1, 1, 1, 1e30], passable.shape)]
    options = {
        "neighbours": (6, 26)[seed % 2],
        "cut_corners": seed % 4 == 1,
        "cost": costs[seed % 3],
    }
    sources = oracle.open_cells(rng, passable, 3)
    expected, field = (
        oracle.field(passable, sources, **options),
        Grid(passable, **options).field(sources, threads=3),
    )
    assert_allclose(field.distances, expected, rtol=1e-6)
    for cell in oracle.open_cells(rng, passable, 3):
        oracle.check_route(
            field.route_to(cell), sources, cell, expected[tuple(cell)], passable, **options
        )
