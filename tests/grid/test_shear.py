"""Axes that are not at right angles, against the oracle."""

import math
import pickle

import numpy as np
import oracle
import pytest
import sight_oracle

from voxpath import Grid


def sheared_case(seed, longest=11):
    rng, passable, options = oracle.random_case(seed, longest)
    directions = np.eye(3) + np.triu(rng.uniform(-1, 1, (3, 3)), 1) * rng.choice([0.3, 1, 3])
    directions /= np.linalg.norm(directions, axis=0)
    shear = (directions.T @ directions)[np.triu_indices(3, 1)]
    return rng, passable, options | {"shear": tuple(shear.tolist())}


@pytest.mark.parametrize("seed", range(36))
def test_routes_fields_and_limits_are_exact(seed, tuned):
    rng, passable, options = sheared_case(seed)
    grid = pickle.loads(pickle.dumps(Grid(passable, **options)))
    start, *goals = map(tuple, oracle.open_cells(rng, passable, 4))
    expected = oracle.field(passable, start, **options)
    np.testing.assert_allclose(grid.field(start).distances, expected, rtol=1e-6)
    limit = float(np.median(expected[expected < math.inf])) * 1.00001
    within = np.where(expected <= limit, expected, math.inf)
    np.testing.assert_allclose(grid.field(start, limit).distances, within, rtol=1e-6)
    for goal in goals:
        oracle.check_route(
            grid.route(start, goal), start, goal, expected[goal], passable, **options
        )
        assert grid.distance(start, goal, limit=limit) == pytest.approx(within[goal], rel=1e-9)


@pytest.mark.parametrize("seed", range(18))
def test_any_angle_routes_are_legal_and_no_longer_than_with_26(seed):
    rng, passable, options = sheared_case(seed, 8)
    del options["neighbours"]
    grid = Grid(passable, neighbours="any", **options)
    start, *goals = map(tuple, oracle.open_cells(rng, passable, 4))
    with_26, field = oracle.field(passable, start, neighbours=26, **options), grid.field(start)
    for goal in goals:
        for route in grid.route(start, goal), field.route_to(goal):
            assert (route is None) == (with_26[goal] == math.inf)
            if route:
                legal = sight_oracle.length_of(route, passable, **options)
                assert route.length == pytest.approx(legal, rel=1e-6)
                assert route.length <= with_26[goal] * (1 + 1e-6)


@pytest.mark.parametrize("seed", range(18))
def test_nearest_cells_are_nearest_in_the_world(seed):
    rng, passable, options = sheared_case(seed)
    grid, cells = Grid(passable, **options), np.argwhere(passable)

    def gap(cell, point):
        return oracle.length_of(np.subtract(cell, point), options["spacing"], options["shear"])

    point = rng.uniform(-3, 14, 3)
    least = min(gap(cell, point) for cell in cells)
    assert gap(grid.nearest_open(point), point) == pytest.approx(least, rel=1e-9)

    start, goal = tuple(cells[0]), tuple(rng.integers(passable.shape))
    reached = np.argwhere(oracle.field(passable, start, **options) < math.inf)
    end = grid.route(start, goal, closest=True).cells[-1]
    assert gap(end, goal) == pytest.approx(min(gap(cell, goal) for cell in reached), rel=1e-9)


def test_a_flat_grid_has_one_angle():
    grid = Grid(np.ones((9, 9), bool), neighbours=8, shear=0.5)
    assert grid.distance((0, 0), (8, 8)) == pytest.approx(8 * math.sqrt(3))
    assert grid.distance((8, 0), (0, 8)) == pytest.approx(8)


@pytest.mark.parametrize("shear", [0.5, (0, 0, 1), (0.9, 0.9, -0.9), (0, math.nan, 0), "slanted"])
def test_angles_that_no_cell_has_are_refused(shear):
    with pytest.raises(ValueError, match="shear must be the cosine"):
        Grid(np.ones((2, 2, 2), bool), shear=shear)
