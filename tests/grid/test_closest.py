"""The closest route where the goals are many, or many cells tie."""

import numpy as np
import oracle
import pytest
from scipy.ndimage import distance_transform_edt

from voxpath import Grid


@pytest.mark.parametrize("seed", range(24))
def test_from_inside_a_ball_to_a_shell_around_it(seed):
    rng = np.random.default_rng(seed)
    shape = [(21, 23, 25), (1, 90, 150), (70, 80, 1), (9, 14, 140)][seed % 4]
    axes = [np.linspace(-1, 1, side) * (side > 1) for side in shape]
    radii = np.linalg.norm(np.meshgrid(*axes, indexing="ij"), axis=0)
    passable = (radii < rng.uniform(0.3, 0.6)) & (rng.random(shape) > rng.choice([0, 0.1]))
    passable |= (radii > 0.9) & (seed % 3 == 0)
    goals = (radii > rng.choice([0.25, 0.8, 0.8])) & (radii < rng.choice([0.95, 9]))
    start = tuple(side // 2 for side in shape)
    passable[start] = True
    options = {"neighbours": 26, "spacing": tuple(rng.choice([1, 1, 2], 3))}
    gaps = distance_transform_edt(~goals, options["spacing"])
    lengths, grid = oracle.field(passable, start, **options), Grid(passable, **options)
    for limit in (None, 3.3):
        in_reach = lengths < (limit or np.inf)
        nearest = in_reach & (gaps <= gaps[in_reach].min() + 1e-9)
        route = grid.route(start, goals, limit=limit, closest=True)
        ends = np.argwhere(nearest)
        oracle.check_route(route, start, ends, lengths[nearest].min(), passable, **options)


@pytest.mark.parametrize("neighbours", [4, 8])
def test_the_shortest_route_wins_among_many_cells_that_tie(neighbours):
    passable = np.ones((200, 400), bool)
    passable[5] = False
    passable[6, :399] = False  # so that the cells below are joined, but only past the limit
    passable[5, 399] = True
    grid = Grid(passable, neighbours=neighbours)
    route = grid.route((0, 70), np.s_[199, :], limit=40, closest=True)
    assert route.cells.tolist() == [[row, 70] for row in range(5)]
