"""Time the first 1,000 queries of each Moving AI map one by one, beside another release if given.

Run: python benchmarks/slow_queries.py [OTHER_PYTHON]
"""

import sys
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


def row(pythons, name, is_turned):
    """The releases take turns, and each query's best time counts."""
    rounds = [
        [apart(seconds_each, name, is_turned, python=python) for python in pythons]
        for _ in range(ROUNDS)
    ]
    figures = np.percentile(np.min(rounds, axis=0) * 1000, [50, 99, 100], axis=1)
    cells = [" → ".join(f"{ms:.3g}" for ms in figure) for figure in figures]
    return [name + ", turned" * is_turned, *cells, f"{figures[1, 0] / figures[1, -1]:.1f}"]


if __name__ == "__main__" and grids.MAPS.is_dir():
    cases = [("Simple", False), ("Complex", False), ("A1", False), ("A1", True)]
    print_table(
        ["ms, theirs → ours", "Median", "99th percentile", "Worst", "That percentile, times lower"],
        (row([*sys.argv[1:], sys.executable], *case) for case in cases),
    )
