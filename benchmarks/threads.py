"""Time fields on one thread and on two, beside the time that it takes just to fill their result.

Run: python benchmarks/threads.py
"""

from statistics import geometric_mean

import grids
import numpy as np
from harness import apart, best_time, print_table, require

from voxpath import Grid

JOBS = {
    "field 6": {},
    "field 26": {"neighbours": 26, "cut_corners": True},
    "field costs": {},
    "tortuosity 26": {"neighbours": 26},
}
ROUNDS = 5


def seconds_on_one_and_two(job, kind, side):
    """The counts take turns, so that noise hits them alike."""
    passable, start, _ = grids.load(kind, side)
    grid = Grid(passable, cost=grids.costs(side) if job == "field costs" else None, **JOBS[job])

    def timed(threads):
        if job.startswith("tortuosity"):
            return best_time(lambda: grid.tortuosity(0, threads=threads).values, once=True)
        return best_time(lambda: grid.field(start, threads=threads).distances, once=True)

    times = []
    for turn in range(ROUNDS if side > 64 else 20 * ROUNDS):
        # They take turns to go first too, as the second must find fresh memory.
        found = {threads: timed(threads) for threads in ((1, 2), (2, 1))[turn % 2]}
        (one, alone), (two, shared) = found[1], found[2]
        require(np.array_equal(alone, shared, equal_nan=True), f"{job} on {kind}")
        times.append((one, two))
    return np.min(times, axis=0).tolist()


def row(job):
    cases = [*((kind, 256) for kind in grids.KINDS), ("random", 32)]
    times = [apart(seconds_on_one_and_two, job, *case) for case in cases]
    cells = [f"{one / two:.2f}" for one, two in times]
    return [job, *cells, f"{geometric_mean(one / two for one, two in times[:3]):.2f}"]


if __name__ == "__main__":
    print_table(
        ["Two threads over one", *grids.KINDS, "random 32³", "Mean of three"], map(row, JOBS)
    )
    seconds, _ = best_time(lambda: np.full((256,) * 3, np.inf, np.float32))
    print(f"\nFilling a new float32 array of 256³ takes {seconds * 1000:.0f} ms.")
