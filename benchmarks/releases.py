"""Time each search and take its peak memory, beside another release. Answers must agree.

Run: python benchmarks/releases.py OTHER_PYTHON [CALL...]    (Linux)
OTHER_PYTHON belongs to an environment that has the other release installed.
"""

import json
import math
import statistics
import subprocess
import sys
from contextlib import ExitStack
from functools import lru_cache

import contenders
import grids
import numpy as np
import scaling
from harness import apart, best_time, cap_memory, print_table, require

import voxpath

LEAST_ROUNDS, ENOUGH_SECONDS = 3, 1.5


@lru_cache(1)
def prepared(call, case):
    if call != "queries":
        return scaling.prepared(call, case, 256)[0]
    passable, starts, goals, _ = contenders.scenarios(case, contenders.QUERY_SAMPLE)
    return lambda: voxpath.Grid(passable, neighbours=26).distances(starts, goals, threads=1)


def summed_up(found):
    if isinstance(found, voxpath.Route | voxpath.Tortuosity):
        return found.length if isinstance(found, voxpath.Route) else found.mean
    distances = found.distances if isinstance(found, voxpath.Field) else found
    return float(distances.sum(dtype=float, where=distances < np.inf))


def serve():
    """For each request on standard input, print the seconds and the answer."""
    for request in sys.stdin:
        seconds, found = best_time(prepared(*json.loads(request)), once=True)
        print(json.dumps([seconds, summed_up(found)]), flush=True)
        del found


def times_faster(servers, call, case):
    """The releases take turns, so that noise hits both alike. The median ratio counts."""
    ratios, spent = [], 0
    while len(ratios) < LEAST_ROUNDS or spent < ENOUGH_SECONDS:
        replies = []
        for server in servers:
            print(json.dumps([call, case]), file=server.stdin, flush=True)
            replies.append(json.loads(server.stdout.readline()))
        (their_time, their_answer), (our_time, our_answer) = replies
        require(math.isclose(our_answer, their_answer, rel_tol=1e-8), f"{call} on {case}")
        ratios.append(their_time / our_time)
        spent += our_time + 0.02  # a round also takes a little time to check
    return f"{statistics.median(ratios):.2f}"


def peaks(pythons, call, kind):
    found = (apart(scaling.peak_bytes, call, kind, 256, python=python) for python in pythons)
    return " → ".join(f"{peak:.2f}" for peak in found)


def main(other, *chosen):
    # The other environment may lack SciPy, so the grids are made in this one.
    for kind in grids.KINDS:
        grids.path_of(kind, 256)
    pythons = [other, sys.executable]
    calls = [call for call in scaling.CALLS if call in chosen or not chosen]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "preexec_fn": cap_memory}
    with ExitStack() as stack:
        servers = [
            stack.enter_context(subprocess.Popen([python, __file__], text=True, **options))
            for python in pythons
        ]

        def row(call, cases):
            return [call, *(times_faster(servers, call, case) for case in cases)]

        print_table(["Times faster", *grids.KINDS], (row(call, grids.KINDS) for call in calls))
        if grids.MAPS.is_dir() and ("queries" in chosen or not chosen):
            print_table(["Times faster", *grids.MAP_NAMES], [row("queries", grids.MAP_NAMES)])
    rows = ([call, *(peaks(pythons, call, kind) for kind in grids.KINDS)] for call in calls)
    print_table(["Peak bytes a cell, theirs → ours", *grids.KINDS], rows)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else serve()
