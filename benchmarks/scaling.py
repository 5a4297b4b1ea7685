"""Measure short queries, threads, memory and large grids. Linux; needs 12 GB.

Run: python benchmarks/scaling.py [PART...]
"""

import ctypes
import inspect
import random
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import contenders
import grids
import numpy as np
from harness import apart, best_time, print_table, require

import voxpath
from voxpath import judge
from voxpath.contest.dungeons import as_text, make_dungeon

VOXPATH = Path(sys.executable).with_name("voxpath")
CALLS = {
    "route 6": (6, False, "route"),
    "field 6": (6, False, "field"),
    "route 26": (26, False, "route"),
    "field 26": (26, False, "field"),
    "route costs": (6, True, "route"),
    "field costs": (6, True, "field"),
    "tortuosity 6": (6, False, "tortuosity"),
    "tortuosity 26": (26, False, "tortuosity"),
}
# Earlier releases lack these, so releases.py leaves them out.
NEWER_CALLS = {"field any": ("any", False, "field")}


def prepared(call, kind, side):
    """Return a function that makes one call on a new grid, and the bytes of its costs."""
    neighbours, has_costs, method = (CALLS | NEWER_CALLS)[call]
    passable, start, goal = grids.load(kind, side)
    cost = grids.costs(side) if has_costs else None
    arguments = {"route": (start, goal), "field": (start,), "tortuosity": (0,)}[method]

    # Earlier releases always use one thread.
    has_threads = "threads" in inspect.signature(getattr(voxpath.Grid, method)).parameters

    def work():
        grid = voxpath.Grid(passable, neighbours=neighbours, cut_corners=True, cost=cost)
        return getattr(grid, method)(*arguments, **{"threads": 1} if has_threads else {})

    return work, cost.nbytes if has_costs else 0


def short_query(side):
    grid, middle = voxpath.Grid(np.ones((side,) * 3, bool)), side // 2
    grid.route((0, 0, 0), (side - 1,) * 3)
    ends = (middle,) * 3, (middle + 1, middle + 2, middle + 2)
    seconds, steps = best_time(lambda: {grid.route(*ends).steps for _ in range(2000)})
    require(steps == {5}, "a five-step query")
    return seconds / 2000


def unjoined_queries(side):
    passable = np.ones((side,) * 3, bool)
    passable[side // 2] = False
    grid, far = voxpath.Grid(passable), (side - 1,) * 3
    timed = [best_time(lambda at=at: grid.distance((0, 0, at), far), once=True) for at in range(9)]
    require(all(length == np.inf for _, length in timed), "a query through a wall")
    return timed[0][0], max(seconds for seconds, _ in timed[1:])


def queries():
    small, large = 1e6 * np.min([[apart(short_query, n) for n in (32, 512)] for _ in range(3)], 0)
    print(f"\nFive steps on a used grid: {small:.0f} µs at 32³, {large:.0f} µs at 512³.")
    first, later = apart(unjoined_queries, 256)
    print(
        f"Through a wall at 256³: {first * 1e3:.0f} ms at first, then {later * 1e3:.2f} ms at most."
    )
    if grids.MAPS.is_dir():
        rounds = [
            [apart(contenders.our_queries, "Complex", True, n) for n in (1, 2)] for _ in range(3)
        ]
        require(not np.array(rounds)[..., 1].any(), "Complex")
        one, two = np.min(rounds, axis=0)[:, 0]
        print(f"Complex: {one:.1f} s on one thread, {two:.1f} s on two: {one / two:.2f} times.")


def _status(name):
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_bytes(call, kind, side):
    prepared(call, "maze", 128)[0]()  # so that what is loaded on first use is not counted
    work, cost_bytes = prepared(call, kind, side)
    ctypes.CDLL(None).malloc_trim(0)  # or memory that was freed would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _status("VmRSS")
    work()
    return (_status("VmHWM") - before - cost_bytes) / side**3


def memory():
    from voxpath._limits import grid_bytes, search_bytes

    def row(call):
        neighbours, has_costs, method = CALLS[call]
        shape, has_equal_steps = (256,) * 3, neighbours == 6 and not has_costs
        guard = grid_bytes(shape, 0) + search_bytes(shape, has_equal_steps, method != "route")
        peaks = [apart(peak_bytes, call, kind, 256) for kind in grids.KINDS]
        return [call, *(f"{figure:.1f}" for figure in (*peaks, guard))]

    print_table(["Peak bytes a cell, 256³", *grids.KINDS, "The guard"], map(row, CALLS))


def nanoseconds_a_cell(call, kind, *sides):
    """The sides take turns, so that noise hits them alike."""
    works = {side: prepared(call, kind, side)[0] for side in sides}

    def timed(side):
        seconds, found = best_time(works[side], once=True)
        length = found.length if call.startswith("route") else found.distances[-1, -1, -1]
        require(side <= length < np.inf, f"{call} on {kind}")
        return seconds / side**3 * 1e9

    rounds = 4 if call.endswith(" 6") else 1  # the others take long enough to even out
    return np.min([list(map(timed, sides)) for _ in range(rounds)], axis=0).tolist()


def growth():
    def cell(call, kind):
        small, large = apart(nanoseconds_a_cell, call, kind, 256, 640)
        return f"{small:.3g} → {large:.3g}"

    calls = ("route 6", "field 6", "field 26", "field costs")
    rows = ([call, *(cell(call, kind) for kind in grids.KINDS)] for call in calls)
    print_table(["ns a cell, 256³ → 640³", *grids.KINDS], rows)
    seconds = apart(nanoseconds_a_cell, "route 6", "random", 1024)[0] * 1024**3 / 1e9
    print(f"\nA route through 1024³ of random rock: {seconds:.1f} s.")


def large_dungeons():
    rows = []
    for kind in ("open", "random", "maze", "corridor", "trapped"):
        text = as_text([make_dungeon(kind, (300,) * 3, random.Random(1))]).encode()
        seconds, answer = best_time(lambda text=text: subprocess.check_output(VOXPATH, input=text))
        require(answer.decode().strip() == judge.verdict(judge.solve(text)[0]), kind)
        rows.append([kind, f"{seconds:.1f}"])
    print_table(["`voxpath solve`, one dungeon of 300³", "s"], rows)


def commands():
    with tempfile.TemporaryDirectory() as folder:
        right = Path(folder, "right")
        subprocess.run(
            ["cc", "-O2", "-o", right, Path(__file__).with_name("queue_search.c")], check=True
        )
        cases = {"`stress` on a right C program": (["stress", "--", right], b"Passed")}
        if grids.MAPS.is_dir():
            berea = grids.MAPS.with_name("volumes") / "berea.npz"
            cases["`tortuosity` of Berea, 200³, three axes"] = (["tortuosity", berea], b"1.130")
        rows = []
        for name, (arguments, expected) in cases.items():
            seconds, printed = best_time(partial(subprocess.check_output, [VOXPATH, *arguments]))
            require(expected in printed, name)
            rows.append([name, f"{seconds:.1f}"])
    print_table(["Command", "s"], rows)


PARTS = {part.__name__: part for part in (queries, memory, growth, large_dungeons, commands)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
