"""Time the first 1,000 queries of each Moving AI map one by one.

Run: python benchmarks/slow_queries.py
"""

import time

import contenders
import grids
import numpy as np
from harness import apart, print_table, require

from voxpath import Grid

ROUNDS = 3


def seconds_each(name, is_turned):
    """A turned map has its axes reversed, which gives the searches another layout in memory."""
    passable, starts, goals, listed = contenders.scenarios(name, slice(1000))
    if is_turned:
        passable, starts, goals = passable.T, starts[:, ::-1], goals[:, ::-1]
    grid, times = Grid(passable, neighbours=26), []
    for start, goal, length in zip(starts.tolist(), goals.tolist(), listed, strict=True):
        began = time.perf_counter()
        found = grid.distance(tuple(start), tuple(goal))
        times.append(time.perf_counter() - began)
        require(abs(found - length) <= 1e-6, name)
    return times


def row(name, is_turned):
    """Each round is a new process, and each query's best time counts."""
    rounds = [apart(seconds_each, name, is_turned) for _ in range(ROUNDS)]
    figures = np.percentile(np.min(rounds, axis=0) * 1000, [50, 99, 100])
    return [name + ", turned" * is_turned, *(f"{ms:.3g}" for ms in figures)]


if __name__ == "__main__" and grids.MAPS.is_dir():
    cases = [("Simple", False), ("Complex", False), ("A1", False), ("A1", True)]
    print_table(["A query, ms", "Median", "99th percentile", "Worst"], (row(*c) for c in cases))
