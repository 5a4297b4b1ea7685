"""Time `clearance()`. Random cells are checked by brute force.

Run: python benchmarks/clearance.py
"""

import time

import grids
import numpy as np
from harness import apart, print_table, require

from voxpath import Grid

SIDE, KINDS = 200, ("open", "random", "pores")


def milliseconds(kind):
    passable = grids.load(kind, SIDE)[0]
    grid, times = Grid(passable), []
    for _ in range(3):
        began = time.process_time()
        found = grid.clearance()
        times.append(time.process_time() - began)
    for cell in np.random.default_rng(0).integers(SIDE, size=(200, 3)):
        to_walls = min(*(cell + 0.5), *(SIDE - 0.5 - cell))
        span = int(found[tuple(cell)]) + 2
        low = (cell - span).clip(0)
        rock = np.argwhere(~passable[tuple(map(slice, low, cell + span + 1))]) + low
        gaps = np.linalg.norm((np.abs(rock - cell) - 0.5).clip(0), axis=1)
        require(np.isclose(found[tuple(cell)], gaps.min(initial=to_walls), 1e-6), "a clearance")
    return round(min(times) * 1000)


if __name__ == "__main__":
    row = ["`clearance()`", *(apart(milliseconds, kind) for kind in KINDS)]
    print_table([f"Processor ms at {SIDE}³", *KINDS], [row])
