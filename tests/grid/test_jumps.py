"""Jump point search on flat grids, and the flood that takes over from a long search."""

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from voxpath import Grid

RULES = [
    {"neighbours": 6},
    {"neighbours": 26},
    {"neighbours": 18, "cut_corners": True},
]


def flat_case(seed):
    """Return a generator, a grid that is thin along any one axis, and its options."""
    rng = np.random.default_rng(seed)
    # Sides lie around the length of a word and of a block, or are long enough for several scans.
    sides = [(63, 66), (rng.integers(2, 9), 700), (128, 57), (150, 140)][seed % 4]
    passable = rng.random(rng.permutation(sides)) >= rng.choice([0, 0.002, 0.02, 0.15, 0.38])
    for row, column in rng.integers(0, passable.shape, (rng.integers(12), 2)):
        height, width = rng.permutation([rng.integers(1, 4), rng.integers(1, 70)])
        passable[row : row + height, column : column + width] = False
    passable[0, 0] = True
    spacing = [(1, 1, 1), (1, 1, 1), tuple(rng.uniform(0.3, 3, 3)), (90, 1, 0.1)][rng.integers(4)]
    return rng, np.expand_dims(passable, rng.integers(3)), RULES[seed % 3] | {"spacing": spacing}


@pytest.mark.parametrize("seed", range(72))
def test_lengths_and_routes(seed):
    rng, passable, options = flat_case(seed)
    grid = Grid(passable, **options)
    for start_count, goal_count in ((1, 1), (3, 200), (100, 2)):
        starts, goals = (oracle.open_cells(rng, passable, n) for n in (start_count, goal_count))
        field = oracle.field(passable, starts, **options)
        route = grid.route(starts, goals)
        oracle.check_route(route, starts, goals, field[tuple(goals.T)].min(), passable, **options)
        if route and route.steps:
            assert grid.distance(starts, goals, limit=route.length) == route.length
            assert grid.route(starts, goals, limit=route.length * (1 - 1e-8)) is None
        if start_count == 1:
            goals = oracle.open_cells(rng, passable, 100)
            found = grid.distances([starts[0]] * 100, goals, 1)
            assert_allclose(found, field[tuple(goals.T)], rtol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_edits_between_routes(seed):
    """The largest edit is more than the terrain's log remembers."""
    rng, passable, options = flat_case(seed)
    grid = Grid(passable, **options)
    for count in (1, 40, 3000, 40):
        cells = np.unique(rng.integers(0, passable.shape, (count, 3)), axis=0)
        passable[tuple(cells.T)] ^= True
        grid.edit(cells, passable=passable[tuple(cells.T)])
        start, *goals = oracle.open_cells(rng, passable, 31)
        expected = oracle.field(passable, start, **options)[tuple(np.transpose(goals))]
        assert_allclose(grid.distances([start] * 30, goals, 1), expected, rtol=1e-9)


@pytest.mark.parametrize("rules", RULES)
def test_a_short_route_on_a_large_open_map_covers_few_cells(rules, reports):
    """The first is near enough for plain A*, and the last makes that give up. None is direct."""
    passable = np.ones((1, 1500, 1500), bool)
    passable[0, 695, 680:720] = passable[0, 740, [700, 730]] = False
    grid, near = Grid(passable, **rules), np.s_[:, 600:800, 600:800]
    expected = oracle.field(passable[near], (0, 100, 100), **rules)
    for row, column in ((720, 670), (790, 730), (680, 700)):
        reports.clear()
        found = grid.distance((0, 700, 700), (0, row, column))
        assert found == pytest.approx(expected[0, row - 600, column - 600], rel=1e-9)
        assert 0 < reports[-1][1] < 3000


@pytest.mark.usefixtures("tuned")
@pytest.mark.parametrize("seed", range(8))
def test_routes_that_are_handed_to_a_flood(seed):
    """Costs that are far above the least leave A* without a useful heuristic."""
    rng = np.random.default_rng(seed)
    passable = rng.random([(1, 130, 110), (22, 27, 25)][seed % 2]) > rng.choice([0, 0.25])
    options = RULES[seed % 3] | {"cost": rng.uniform(1, 3, passable.shape)}
    options["cost"][tuple(oracle.open_cells(rng, passable, 1)[0])] = 0.3
    grid = Grid(passable, **options)
    for count in (1, 1, 2):
        starts, goals = (oracle.open_cells(rng, passable, count) for _ in range(2))
        length = oracle.field(passable, starts, **options)[tuple(goals.T)].min()
        oracle.check_route(grid.route(starts, goals), starts, goals, length, passable, **options)
        if 0 < length < np.inf:
            assert_allclose(grid.distance(starts, goals, limit=length * 1.001), length, rtol=1e-9)
            assert grid.route(starts, goals, limit=length * 0.999) is None
