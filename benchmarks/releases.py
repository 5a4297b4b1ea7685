"""Time each search and take its peak memory, beside another release. Answers must agree.

Run: python benchmarks/releases.py OTHER_PYTHON [CALL...]    (Linux)
OTHER_PYTHON belongs to an environment that has the other release installed.
"""

import sys

import contenders
import grids
import numpy as np
import scaling
from harness import apart, best_time, print_table, require

ROUNDS = 3


def measured(call, kind):
    """Return the seconds, the peak bytes a cell, and a number that sums up the answer."""
    peak = scaling.peak_bytes(call, kind, 256)
    seconds, found = best_time(scaling.prepared(call, kind, 256)[0], seconds=1)
    if call.startswith("field"):
        return seconds, peak, float(found.distances[found.distances < np.inf].sum(dtype=float))
    return seconds, peak, found.length if call.startswith("route") else found.mean


def measured_queries(call, name):
    seconds, wrong = contenders.our_queries(name)
    require(wrong == 0, name)
    return seconds, 0, 0


def compare(other, measure, call, case):
    """The releases take turns, so that noise hits them alike."""
    rounds = [
        [apart(measure, call, case, python=python) for python in (other, sys.executable)]
        for _ in range(ROUNDS)
    ]
    (their_time, their_peak, their_answer), (time, peak, answer) = np.min(rounds, axis=0)
    require(np.isclose(answer, their_answer, rtol=1e-8, atol=0), f"{call} on {case}")
    memory = f"; {their_peak:.2f} → {peak:.2f}" if peak else ""
    return f"{their_time / time:.2f}{memory}"


def main(other, *calls):
    for kind in grids.KINDS:
        grids.path_of(kind, 256)
    rows = (
        [call, *(compare(other, measured, call, kind) for kind in grids.KINDS)]
        for call in calls or scaling.CALLS
        if call != "queries"
    )
    print_table(["Times faster; peak bytes a cell, theirs → ours", *grids.KINDS], rows)
    if grids.MAPS.is_dir() and (not calls or "queries" in calls):
        row = ["queries", *(compare(other, measured_queries, "", name) for name in grids.MAP_NAMES)]
        print_table(["Times faster", *grids.MAP_NAMES], [row])


if __name__ == "__main__":
    main(*sys.argv[1:])
