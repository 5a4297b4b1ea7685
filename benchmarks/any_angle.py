"""Measure the speed of any-angle search, beside scikit-fmm and 26 neighbours.

Run: python benchmarks/any_angle.py    (Linux; needs scikit-fmm)
"""

import statistics

import contenders
import grids
import numpy as np
import scaling
from harness import apart, best_time, print_table, require

from voxpath import Grid, load

SCANS = {"Berea": ("berea.npz", None), "electrode": ("electrode.tiff", 0)}
VOLUMES = grids.MAPS.with_name("volumes")


def case(name):
    """Return the open cells and the sources: a scan's first face, or a grid's corner."""
    if name in SCANS:
        file, rule = SCANS[name]
        return load(VOLUMES / file, open=rule).grid.passable, np.s_[0, :, :]
    passable, start, _ = grids.load(name, 256)
    return passable, tuple(start)


def summed_up(distances):
    reached = distances[np.isfinite(distances)]
    return len(reached), float(reached.mean(dtype=float))


def our_field(name):
    passable, sources = case(name)
    seconds, field = best_time(lambda: Grid(passable, neighbours="any").field(sources).distances)
    by_26 = Grid(passable, neighbours=26).field(sources).distances
    require((field <= by_26 * (1 + 1e-6)).all(), f"{name} is longer than with 26 neighbours")
    return seconds, *summed_up(field)


def their_field(name):
    import skfmm

    passable, sources = case(name)
    level = np.ones(passable.shape)
    level[sources] = 0
    level = np.ma.array(level, mask=~passable)
    seconds, field = best_time(lambda: skfmm.distance(level), once=True)
    return seconds, *summed_up(np.ma.filled(field, np.inf))


def field_rows():
    ratios = []
    for name in [*(SCANS if VOLUMES.is_dir() else ()), *grids.KINDS]:
        their_time, their_count, their_mean = apart(their_field, name)
        our_time, our_count, our_mean = apart(our_field, name)
        require(our_count == their_count, f"the cells reached in {name}")
        ratios.append(their_time / our_time)
        times = (f"{seconds:.2f}" for seconds in (their_time, our_time))
        yield name, *times, f"{ratios[-1]:.1f}", f"{our_mean / their_mean:.3f}"
    yield "**Geometric mean**", "", "", f"**{statistics.geometric_mean(ratios):.1f}**", ""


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
    print_table(
        ["Field", "scikit-fmm, s", "voxpath, s", "Times faster", "Our mean over theirs"],
        field_rows(),
    )
    if grids.MAPS.is_dir():
        columns = ["Queries", "any, s", "Time over 26's", "Length over 26's"]
        print_table(columns, (apart(query_row, name) for name in grids.MAP_NAMES))
    peaks = (f"{apart(scaling.peak_bytes, 'field any', kind, 256):.1f}" for kind in grids.KINDS)
    print_table(["Peak bytes a cell", *grids.KINDS], [["field any", *peaks]])
