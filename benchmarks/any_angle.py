"""Measure the speed of any-angle search, beside DIPlib and 26 neighbours.

Run: python benchmarks/any_angle.py    (Linux; needs diplib)
"""

import contenders
import grids
import numpy as np
import scaling
from harness import apart, best_time, print_table, require
from scipy.ndimage import gaussian_filter

from voxpath import Grid, load

SCANS = {"Berea": ("berea.npz", None), "electrode": ("electrode.tiff", 0)}
VOLUMES = grids.MAPS.with_name("volumes")
COSTED = {"costs, from a face": np.s_[0, :, :], "costs, from a cell": (80, 80, 80)}
RUNS, TURNS = 3, 3
COSTED_SIDE, COST_SMOOTHNESS, SIDE, TUBE_LENGTH = 160, 8, 128, 100_000


def case(name):
    """Return the open cells, the costs and the sources."""
    if name in SCANS:
        file, rule = SCANS[name]
        return load(VOLUMES / file, open=rule).grid.passable, None, np.s_[0, :, :]
    if name in COSTED:
        noise = np.random.default_rng(0).random((COSTED_SIDE,) * 3, np.float32)
        noise = gaussian_filter(noise, COST_SMOOTHNESS, mode="wrap")
        cost = 1 + 9 * (noise - noise.min()) / np.ptp(noise)
        return np.ones(cost.shape, bool), cost, COSTED[name]
    passable, start, _ = grids.load(name, SIDE)
    return passable, None, start


def best_of_some(work):
    """A virtual machine may take longer to provide fresh memory than the search does."""
    return min((best_time(work, once=True) for _ in range(RUNS)), key=lambda timed: timed[0])


def summed_up(distances):
    reached = distances[np.isfinite(distances)]
    return len(reached), float(reached.mean(dtype=float))


def our_field(name):
    passable, cost, sources = case(name)

    def field(neighbours, threads):
        grid = Grid(passable, neighbours=neighbours, cost=cost)
        return grid.field(sources, threads=threads).distances

    on_one, found = best_of_some(lambda: field("any", 1))
    on_two, again = best_of_some(lambda: field("any", 2))
    require(np.array_equal(found, again), f"{name} differs on two threads")
    require((found <= field(26, 2) * (1 + 1e-6)).all(), f"{name} is longer than with 26 neighbours")
    return on_one, on_two, *summed_up(found)


def their_field(name):
    import diplib

    diplib.SetNumberOfThreads(1)
    passable, cost, sources = case(name)
    is_sought = np.ones(passable.shape, bool)
    is_sought[sources] = ~passable[sources]

    def field():
        if cost is None:
            return diplib.GeodesicDistanceTransform(is_sought, passable)
        return diplib.GreyWeightedDistanceTransform(cost, is_sought, mode="fast marching")

    seconds, found = best_of_some(field)
    return seconds, *summed_up(np.asarray(found)[passable])


def field_rows():
    for name in [*(SCANS if VOLUMES.is_dir() else ()), *COSTED, *grids.KINDS]:
        # The two take turns, since a shared machine has slow spells. Only the times vary.
        turns = [(*apart(their_field, name), *apart(our_field, name)) for _ in range(TURNS)]
        theirs, their_count, their_mean, on_one, on_two, our_count, our_mean = np.min(turns, axis=0)
        require(our_count == their_count, f"the cells reached in {name}")
        # In tight rock, fast marching tends to the length by faces, which may be 3 ** 0.5 as long.
        require(3**-0.5 < our_mean / their_mean < 1.01, f"the mean distance in {name}")
        ratios = (theirs / on_one, on_one / on_two)
        figures = (f"{figure:.2f}" for figure in (theirs, on_one, *ratios))
        yield name, *figures, f"{our_mean / their_mean:.3f}"


def tube_row(axis):
    """Time a route past a pillar near the end of a long tube, and the field from its start."""
    tube = np.ones((TUBE_LENGTH, 3, 3), bool)
    tube[-10, 1, 1] = False
    grid = Grid(np.moveaxis(tube, 0, axis), neighbours="any")
    start, goal = (tuple(np.insert([1, 1], axis, at)) for at in (0, TUBE_LENGTH - 1))
    route_time, route = best_of_some(lambda: grid.route(start, goal))
    field_time, _ = best_of_some(lambda: grid.field(start, threads=1))
    require(route.steps == 2 and 0 < route.length - (TUBE_LENGTH - 1) < 0.1, "the tube's route")
    return axis, f"{route_time:.2f}", f"{field_time:.2f}"


def query_row(name):
    passable, starts, goals, listed = contenders.scenarios(name, contenders.QUERY_SAMPLE)
    (time_26, _), (time_any, lengths) = (
        best_time(lambda rule=rule: Grid(passable, neighbours=rule).distances(starts, goals, 1))
        for rule in (26, "any")
    )
    straight = np.linalg.norm(starts - goals, axis=1)
    require(((straight - 1e-6 <= lengths) & (lengths <= listed + 1e-6)).all(), name)
    return name, f"{time_any:.3f}", f"{time_any / time_26:.1f}", f"{np.mean(lengths / listed):.3f}"


if __name__ == "__main__":
    ratios = ["Times faster", "Gain from two threads", "Our mean over theirs"]
    print_table(["Field", "DIPlib, s", "voxpath, s", *ratios], field_rows())
    print_table(["Tube's axis", "Route, s", "Field, s"], (apart(tube_row, at) for at in range(3)))
    if grids.MAPS.is_dir():
        columns = ["Queries", "any, s", "Time over 26's", "Length over 26's"]
        print_table(columns, (apart(query_row, name) for name in grids.MAP_NAMES))
    peaks = (f"{apart(scaling.peak_bytes, 'field any', kind, 256):.1f}" for kind in grids.KINDS)
    print_table(["Peak bytes a cell", *grids.KINDS], [["field any", *peaks]])
