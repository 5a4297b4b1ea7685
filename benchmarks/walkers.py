"""Time a walker's field beside python-tcod's CustomGraph, a frame of walkers, and links.

Run: python benchmarks/walkers.py    (needs tcod)
"""

import time
from functools import partial
from statistics import median

import numpy as np
from harness import apart, best_time, print_table, require
from scipy import ndimage

SHAPE = (128, 128, 48)  # x, y and z, as in a .vox file
HEIGHT, CLIMB, DROP = 2, 1, 3
WALKERS, FRAMES, LONGEST, LINKS = 200, 40, 50, 10_000
FIXED_POINT = 100_000  # tcod's lengths are integers


def world():
    """Return the air among hills, caves and houses."""
    rng = np.random.default_rng(0)
    hills = ndimage.gaussian_filter(rng.normal(size=SHAPE[:2]), 9)
    ground = (22 + 4 * hills / hills.std()).astype(int)
    caves = ndimage.gaussian_filter(rng.normal(size=SHAPE), (4, 4, 2))
    air = (np.arange(SHAPE[2]) >= ground[..., None]) | (caves > 1.1 * caves.std())
    for x, y in rng.integers(4, 116, (30, 2)):
        z = ground[x + 3, y]
        air[x : x + 7, y : y + 7, z - 1 : z + 4] = False
        air[x + 1 : x + 6, y + 1 : y + 6, z : z + 3] = air[x + 3, y, z : z + 2] = True
    return air


def shifted(cells, offset, outside=False):
    """Return for each cell the value at this offset from it."""
    padded = np.pad(cells, 8, constant_values=outside)
    return padded[
        tuple(slice(8 + by, 8 + by + side) for by, side in zip(offset, SHAPE, strict=True))
    ]


def places(air):
    """Return where the walker fits, where it stands, and the highest of those in the middle."""
    fits = np.all([shifted(air, (0, 0, level)) for level in range(HEIGHT)], axis=0)
    stands = fits & ~shifted(air, (0, 0, -1))
    columns = np.argwhere(stands[56:72, 56:72]) + np.array([56, 56, 0])
    return fits, stands, tuple(columns[np.argsort(columns[:, 2])[len(columns) * 3 // 4]].tolist())


def walker_in(air, **options):
    from voxpath import Grid, Walk

    return Grid(air, moves=Walk(HEIGHT, CLIMB, DROP, up=2), **options)


def reached(distances):
    return np.flatnonzero(distances < np.inf).tolist(), distances[distances < np.inf].tolist()


def peer_field():
    import tcod.path

    fits, stands, source = places(world())
    graph = tcod.path.CustomGraph(SHAPE)
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        for rise in range(-DROP, CLIMB + 1):
            path = [(0, 0, z) for z in range(rise + 1)] + [(x, y, z) for z in range(rise, 1)]
            is_clear = stands & np.all([shifted(fits, at) for at in path], axis=0)
            length = round(FIXED_POINT * np.hypot(1, rise))
            graph.add_edge(
                (x, y, rise), length, cost=stands.view("i1"), condition=is_clear.view("i1")
            )

    def search():
        finder = tcod.path.Pathfinder(graph)
        finder.add_root(source)
        finder.resolve()
        return finder.distance

    seconds, found = best_time(search)
    return seconds, *reached(
        np.where(found < np.iinfo(found.dtype).max, found / FIXED_POINT, np.inf)
    )


def our_field():
    grid, (_, _, source) = walker_in(air := world()), places(air)
    seconds, field = best_time(lambda: grid.field(source, threads=1))
    return seconds, *reached(field.distances)


def frames():
    """Each frame places or removes a block, and then every walker plans a route."""
    grid, (_, stands, source) = walker_in(air := world()), places(air)
    rng, pairs = np.random.default_rng(1), []
    for start in map(
        tuple, rng.choice(np.argwhere(grid.field(source).distances < np.inf), WALKERS).tolist()
    ):
        pairs.append(
            (
                start,
                tuple(
                    rng.choice(np.argwhere(grid.field(start, LONGEST).distances < np.inf)).tolist()
                ),
            )
        )
    ends, seconds = np.array(pairs).reshape(-1, 3), []
    blocks = [
        at for at in rng.choice(np.argwhere(stands), 99) if not (ends[:, :2] == at[:2]).all(1).any()
    ]
    for frame in range(FRAMES):
        began = time.perf_counter()
        grid.edit(tuple(blocks[frame // 2].tolist()), passable=bool(frame % 2))
        routes = [grid.route(*pair) for pair in pairs]
        seconds.append(time.perf_counter() - began)
    for (start, goal), route in zip(pairs, routes, strict=True):
        require(np.isclose(route.length, grid.field(start, LONGEST).distances[goal]), "a route")
    return median(seconds), max(seconds), float(np.mean([route.steps for route in routes]))


def with_and_without(rule):
    """Return a field's time by itself, with links, and with two axes wrapped."""
    from voxpath import Grid

    _, _, source = places(air := world())
    # Links join only cells that were reached already, so that each field covers the same ones.
    rng, cells = (
        np.random.default_rng(2),
        np.argwhere(walker_in(air).field(source).distances < np.inf),
    )
    links = list(zip(*rng.choice(cells, (2, LINKS)), rng.uniform(0, 50, LINKS), strict=True))
    grids = [
        walker_in(air, **options) if rule == "walker" else Grid(air, neighbours=rule, **options)
        for options in ({}, {"links": links}, {"wrap": (0, 1)})
    ]
    # Each runs once first, since the earliest searches of a process wait for fresh memory.
    fields = [grid.field(source, threads=1).distances for grid in grids]
    times = [best_time(partial(grid.field, source, threads=1))[0] for grid in grids]
    for other in fields[1:]:
        require(np.mean(other <= fields[0] * 1.05) > 0.999, "more steps made the way longer")
    return times


def in_ms(*seconds):
    return [f"{part * 1000:.1f}" for part in seconds]


if __name__ == "__main__":
    (theirs, *expected), (ours, *found) = apart(peer_field), apart(our_field)
    require(found[0] == expected[0] and np.allclose(found[1], expected[1], 1e-5), "the field")
    row = ["A walker's field", f"{len(found[0]):,}", *in_ms(theirs, ours), f"{theirs / ours:.1f}"]
    print_table(["Job", "Cells reached", "tcod, ms", "voxpath, ms", "Times faster"], [row])
    *seconds, steps = apart(frames)
    row = [f"An edit and {WALKERS} routes", f"{steps:.0f}", *in_ms(*seconds)]
    print_table(["Job", "Mean steps", "Median, ms", "Worst, ms"], [row])
    rows = ([rule, *in_ms(*apart(with_and_without, rule))] for rule in ("walker", 6, 26, "any"))
    print_table(["A field's moves", "Alone, ms", f"With {LINKS:,} links", "Wrapped"], rows)
