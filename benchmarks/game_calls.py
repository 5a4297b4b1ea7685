"""Time the other calls that a game makes: edits, a radius, unjoined ends, crowds and `closest`.

Run: python benchmarks/game_calls.py    (needs the Moving AI maps)
"""

import itertools
import time
from functools import partial
from statistics import median

import grids
import numpy as np
from harness import apart, best_time, print_table, require
from scipy import ndimage

from voxpath import Grid, load

RADIUS, SOURCES, AGENTS = 2.5, 20, 2000
BALL_SIDE, BALL_RADII, SHELL = 150, (30, 60), 70


def edit_seconds(grid):
    times = []
    for is_open in itertools.islice(itertools.cycle([False, True]), 1000):
        began = time.perf_counter()
        grid.edit((50, 50, 50), passable=is_open)
        times.append(time.perf_counter() - began)
    return median(times)


def on_map(name):
    passable = load(grids.MAPS / f"{name}.3dmap").grid.passable
    plain_seconds, plain = best_time(lambda: Grid(passable))
    wide_seconds, wide = best_time(lambda: Grid(passable, radius=RADIUS))
    row = [f"{edit_seconds(grid) * 1e6:.0f} µs" for grid in (plain, wide)]
    row.append(f"{(wide_seconds - plain_seconds) * 1000:.0f} ms")

    passable[len(passable) // 2] = False
    ends = (0, 0, 0), tuple(side - 1 for side in passable.shape)
    label_seconds, (labels, _) = best_time(lambda: ndimage.label(passable))
    require(labels[ends[0]] != labels[ends[1]], "the wall")
    ratios = []
    for neighbours in (6, 18, 26, "any"):
        seconds, route = best_time(lambda n=neighbours: Grid(passable, neighbours=n).route(*ends))
        require(route is None, "unjoined ends")
        ratios.append(f"{seconds / label_seconds:.2f}")
    return [name, *row, ", ".join(ratios)]


def on_grid(kind, neighbours):
    passable, rng = grids.load(kind, 256)[0], np.random.default_rng(0)
    sources, agents = np.split(rng.choice(np.argwhere(passable), SOURCES + AGENTS), [SOURCES])
    grid = Grid(passable, neighbours=neighbours)
    field_seconds, field = best_time(lambda: grid.field(sources, threads=1))
    nearest_seconds, numbers = best_time(field.nearest_sources)
    next_seconds, following = best_time(lambda: field.next_cells(agents))
    require((numbers[tuple(agents.T)] == numbers[tuple(following.T)]).all(), "a step's source")
    return f"{nearest_seconds / field_seconds:.2f}; {next_seconds * 1e6:.0f} µs"


def closest_to_shell(neighbours, radius):
    """Every cell on a ball's surface is nearly as close as any other to a shell around it."""
    middle = (BALL_SIDE // 2,) * 3
    radii = np.linalg.norm(np.indices((BALL_SIDE,) * 3) - middle[0], axis=0)
    ball, shell = radii < radius, (radii > SHELL) & (radii < SHELL + 1.5)
    grid = partial(Grid, ball, neighbours=neighbours)
    field_seconds, _ = best_time(lambda: grid().field(middle, threads=1))
    seconds, route = best_time(lambda: grid().route(middle, shell, closest=True))
    gaps = ndimage.distance_transform_edt(~shell)
    require(gaps[tuple(route.cells[-1])] == gaps[ball].min(), "the closest cell")
    return f"{seconds * 1000:.0f} ms; {seconds / field_seconds:.1f}"


if __name__ == "__main__":
    if grids.MAPS.is_dir():
        columns = ["An edit", f"With radius {RADIUS}", "That radius adds", "Unjoined, over label"]
        print_table(["Map", *columns], (apart(on_map, name) for name in ("Complex", "A1")))
    print_table(
        ["`nearest_sources` over the field; `next_cells`", *grids.KINDS],
        ([f"{n} neighbours", *(apart(on_grid, kind, n) for kind in grids.KINDS)] for n in (6, 26)),
    )
    print_table(
        ["`closest`; over the field", *(f"Ball of radius {radius}" for radius in BALL_RADII)],
        (
            [f"{n} neighbours", *(apart(closest_to_shell, n, r) for r in BALL_RADII)]
            for n in (6, 26)
        ),
    )
