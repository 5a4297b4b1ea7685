"""Time routes on 2D maps beside Warthog's jump point search and pyastar2d, checking every answer.

Run: python benchmarks/flat_maps.py    (needs pyastar2d, CMake, and Warthog and the Moving AI maps)
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import grids
import numpy as np
from harness import TIME_CAP, apart, best_time, cap_memory, print_table, require

WARTHOG_SOURCE = grids.ROOT.parent / "shared" / "peers" / "warthog-jps"
WARTHOG = grids.FOLDER / "warthog" / "warthog-jps"
ROUNDS, WARM_UP = 3, 20
SIDE, SMOOTHNESS = 2000, 16
ENDS = (0, 0), (SIDE - 1, SIDE - 1)


def build_warthog():
    """Return what is missing, if it cannot be built."""
    if WARTHOG.exists():
        return None
    if not WARTHOG_SOURCE.is_dir():
        return "../shared/peers is absent"
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    if not (cmake := shutil.which("cmake", path=folders)):
        return "CMake is not installed"
    for arguments in (
        ["-DCMAKE_BUILD_TYPE=Release", "-S", WARTHOG_SOURCE, "-B", WARTHOG.parent],
        ["--build", WARTHOG.parent, "--target", "warthog_jps"],
    ):
        subprocess.run([cmake, *arguments], check=True, stdout=subprocess.DEVNULL)
    return None


def warthog_queries(path):
    """Return the sum of the searches' own times, and the lengths."""
    command = [WARTHOG, "--alg", "jps2", "--map", path, "--scen", f"{path}.scen"]
    printed = subprocess.check_output(
        command, stderr=subprocess.DEVNULL, text=True, timeout=TIME_CAP, preexec_fn=cap_memory
    )
    names, *rows = (line.split("\t") for line in printed.splitlines())
    nanos, lengths = (
        [float(row[names.index(name)]) for row in rows] for name in ("nanos", "pcost")
    )
    return sum(nanos) / 1e9, lengths


def race_on_map(path):
    """The two take turns. Neither is timed while it reads the map, or sets aside its memory."""
    from voxpath import load

    rows = np.loadtxt(f"{path}.scen", skiprows=1, usecols=range(4, 9))
    starts, goals, listed = rows[:, :2].astype(int), rows[:, 2:4].astype(int), rows[:, 4]
    grid, theirs, ours = load(path).grid, [], []
    for _ in range(ROUNDS):
        seconds, their_lengths = warthog_queries(path)
        theirs.append(seconds)
        grid.distances(starts[:WARM_UP], goals[:WARM_UP], threads=1)
        began = time.perf_counter()
        lengths = grid.distances(starts, goals, threads=1)
        ours.append(time.perf_counter() - began)
        # Some files list two decimals, and Warthog prints six figures.
        require(np.allclose(lengths, listed, rtol=1e-5, atol=0.006), f"the lengths of {path}")
        require(np.allclose(lengths, their_lengths, rtol=1e-5), f"Warthog's lengths of {path}")
    return min(theirs) / len(rows), min(ours) / len(rows)


def map_rows():
    ratios = []
    for path in sorted(grids.MAPS.glob("*.map")):
        theirs, ours = apart(race_on_map, str(path))
        ratios.append(theirs / ours)
        yield path.stem, f"{theirs * 1e6:.1f}", f"{ours * 1e6:.1f}", f"{ratios[-1]:.1f}"
    yield "**Geometric mean**", "", "", f"**{geometric_mean(ratios):.1f}**"


def smooth_costs():
    from scipy.ndimage import gaussian_filter

    noise = gaussian_filter(np.random.default_rng(0).random((SIDE, SIDE), np.float32), SMOOTHNESS)
    return 1 + 9 * (noise - noise.min()) / np.ptp(noise)


def race_with_costs():
    """Return the seconds of the peer's route, of ours, and of our field."""
    import pyastar2d

    from voxpath import Grid

    cost = smooth_costs()
    theirs, their_cells = best_time(lambda: pyastar2d.astar_path(cost, *ENDS, allow_diagonal=True))
    ours, route = best_time(lambda: Grid(cost=cost, neighbours=8).route(*ENDS))
    whole, field = best_time(lambda: Grid(cost=cost, neighbours=8).field(ENDS[0], threads=1))

    def lengths_of(cells):
        """By our rule, and by the peer's, in which any step costs as much as the cell it enters."""
        steps, along = np.diff(cells, axis=0), cost[tuple(cells.T)].astype(float)
        require(
            np.abs(steps).max() == 1 and np.array_equal(cells[[0, -1]], ENDS), "a route's steps"
        )
        return np.hypot(*steps.T) @ (along[1:] + along[:-1]) / 2, along[1:].sum()

    (length, ours_by_theirs), (theirs_by_ours, their_length) = map(
        lengths_of, (route.cells, their_cells)
    )
    require(np.allclose([route.length, field.distances[ENDS[1]]], length, rtol=1e-6), "our length")
    require(length <= theirs_by_ours and their_length <= ours_by_theirs, "the shorter route")
    return theirs, ours, whole


if __name__ == "__main__":
    if missing := (build_warthog() if grids.MAPS.is_dir() else "../shared/data is absent"):
        print(f"\nWarthog skipped: {missing}.")
    else:
        print_table(["A query", "Warthog, µs", "voxpath, µs", "Times faster"], map_rows())
    if importlib.util.find_spec("pyastar2d"):
        theirs, ours, whole = apart(race_with_costs)
        print_table(
            ["With costs", "pyastar2d, s", "voxpath, s", "Times faster", "Over our field"],
            [
                [
                    f"One route across {SIDE} x {SIDE}",
                    *(f"{figure:.2f}" for figure in (theirs, ours, theirs / ours, ours / whole)),
                ]
            ],
        )
    else:
        print("\npyastar2d skipped: it is not installed.")
