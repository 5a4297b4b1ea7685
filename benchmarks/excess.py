"""Measure how much longer any-angle lengths are than the shortest, on families of random grids.

Run: python benchmarks/excess.py
"""

import itertools
import sys

import grids
import numpy as np
from harness import print_table, require
from scipy.ndimage import gaussian_filter

from voxpath import Grid

sys.path.append(str(grids.ROOT / "tests"))
import sight_oracle

SHAPES = {"2D": (1, 32, 32), "3D": (10, 10, 10)}
ROCK = (0.05, 0.15, 0.3)
SPACINGS = ((1, 1, 1), (1, 2.5, 0.6))
GRIDS_A_FAMILY, SOURCES_A_GRID, GOALS_A_SOURCE = 2, 10, 25


def smooth_costs(rng, shape):
    noise = gaussian_filter(rng.random(shape), 2.5)
    return 1 + 9 * (noise - noise.min()) / np.ptp(noise)


COSTS = {
    "none": lambda rng, shape: None,
    "smooth": smooth_costs,
    "rough": lambda rng, shape: rng.uniform(1, 10, shape),
}


def excess_in_family(rng, shape, rock, make_costs, **rules):
    """Return the excess of routes and of fields, between the same pairs of cells."""
    by_route, by_field = [], []
    for _ in range(GRIDS_A_FAMILY):
        passable, options = rng.random(shape) > rock, rules | {"cost": make_costs(rng, shape)}
        grid = Grid(passable, neighbours="any", **options)
        sources = rng.choice(np.argwhere(passable), SOURCES_A_GRID)
        shortest = sight_oracle.shortest(passable, sources, **options)
        for source, least in zip(sources, shortest, strict=True):
            goals = rng.permutation(np.argwhere((least > 0) & (least < np.inf)))[:GOALS_A_SOURCE]
            if len(goals) > 0:
                at_goals, starts = tuple(goals.T), [source] * len(goals)
                by_route.extend(grid.distances(starts, goals, 1) / least[at_goals] - 1)
                by_field.extend(grid.field(source).distances[at_goals] / least[at_goals] - 1)
    require(min(by_route + by_field) > -1e-6, "a length is shorter than the shortest")
    return by_route, by_field


def summed_up(excess):
    return np.mean(excess), *np.percentile(excess, [99, 100])


def rows():
    rng = np.random.default_rng(0)
    for (name, shape), (costs, make_costs) in itertools.product(SHAPES.items(), COSTS.items()):
        families = [
            excess_in_family(rng, shape, rock, make_costs, spacing=spacing, cut_corners=cuts)
            for rock, spacing, cuts in itertools.product(ROCK, SPACINGS, (False, True))
        ]
        routes, fields = np.max([list(map(summed_up, family)) for family in families], axis=0)
        require(routes[0] <= 0.006 and routes[1] <= 0.06, f"routes in {name} are too long")
        yield f"{name}, {costs}", *(f"{value:.2%}" for value in (*routes, *fields))


if __name__ == "__main__":
    figures = ["99th percentile", "Worst"]
    print_table(["Grid and costs", "Routes: mean", *figures, "Fields: mean", *figures], rows())
