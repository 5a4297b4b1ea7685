"""Time whole processes, as a user waits for them, from a plain install in a new environment.

Run: python benchmarks/processes.py    (needs C and C++ compilers, and GNU time)
"""

import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grids
import numpy as np
from harness import print_table, require

from voxpath import judge
from voxpath.contest.dungeons import as_text, make_dungeon

REPEATS = 15
KINDS = ("open", "random", "trapped", "corridor", "maze")
LOAD = "import sys, numpy as np; pores = np.load(sys.argv[1]); ends = (0, 0, 0), (255, 255, 255)"
OUR_SCRIPT = f"{LOAD}; import voxpath; print(voxpath.Grid(pores).route(*ends).steps)"
# Its quickest call for this, as in contenders.py. The file holds the array in the order it prefers.
PEER_SCRIPT = f"""{LOAD}; import dijkstra3d
weights = np.where(pores, np.float32(1), np.float32("inf"))
print(len(dijkstra3d.dijkstra(weights, *ends, connectivity=6, compass=True, compass_norm=1)) - 1)
"""


def run(command, path="/dev/null"):
    with open(path, "rb") as stdin:
        began = time.perf_counter()
        done = subprocess.run(command, stdin=stdin, capture_output=True, check=True)
        return time.perf_counter() - began, done


def race(commands, path="/dev/null", repeats=REPEATS):
    """Return each command's best time. They take turns, so noise hits them alike."""
    rounds = [[run(command, path)[0] for command in commands] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def install(folder):
    """Return the new environment's folder of programs, having added the peer after measuring."""
    run([sys.executable, "-m", "venv", folder / "venv"])
    programs = folder / "venv/bin"
    seconds, _ = run([programs / "pip", "install", grids.ROOT])
    size = int(run(["du", "-sk", folder / "venv"])[1].stdout.split()[0]) * 1024
    print(f"`pip install .` takes {seconds:.0f} s, and the environment {size / 1e6:.0f} MB.")
    run([programs / "pip", "install", "dijkstra3d"])
    return programs


def first_answers(programs, folder):
    python, pores = programs / "python", grids.path_of("pores", 256)
    np.save(transposed := folder / "pores.npy", np.asfortranarray(np.load(pores)))
    theirs, ours = [python, "-c", PEER_SCRIPT, transposed], [python, "-c", OUR_SCRIPT, pores]
    (_, expected), (our_first, found) = run(theirs), run(ours)
    their_best, our_best = race([theirs, ours])
    require(found.stdout == expected.stdout, "the script's route")
    tower = grids.ROOT / "examples/tower.txt"
    show = [programs / "voxpath", "show", tower, "--dungeon", "1"]
    require(b"18 minutes" in run(show)[1].stdout, "show")
    one = write_dungeons(folder, "random", 1)
    for job, peer, (their_time, our_time) in [
        ("Load 256³ pores and find a route, first run", "dijkstra3d", (their_best, our_first)),
        ("The same, later runs", "dijkstra3d", (their_best, our_best)),
        (
            "`voxpath show`, 72 cells",
            "`import numpy`",
            race([[python, "-c", "import numpy"], show]),
        ),
        ("`voxpath`, one 30³", "`python -c pass`", race([[python, "-c", "pass"], show[:1]], one)),
    ]:
        yield job, peer, *milliseconds(their_time, our_time), f"{our_time / their_time:.2f}"


def write_dungeons(folder, kind, count):
    rng, path = random.Random(1), folder / "input.txt"
    path.write_text(as_text(make_dungeon(kind, (30, 30, 30), rng) for _ in range(count)))
    return path


def milliseconds(*times):
    return [f"{seconds * 1e3:.0f}" for seconds in times]


def contest(programs, folder):
    peer, source = folder / "queue_search", Path(__file__).with_name("queue_search.c")
    run(["cc", "-O2", "-o", peer, source])
    commands = [[peer], [programs / "voxpath"], [programs / "python", judge.__file__]]
    for kind in KINDS:
        path = write_dungeons(folder, kind, 200)
        measured = [run(["time", "-f", "%M", *command], path)[1] for command in commands]
        require(len({done.stdout for done in measured}) == 1, kind)
        c_time, *our_times = race(commands, path)
        row = [kind, *milliseconds(c_time)]
        for seconds, done in zip(our_times, measured[1:], strict=True):
            peak = int(done.stderr) * 1024 / 1e6
            row += [*milliseconds(seconds), f"{seconds / c_time:.2f}", f"{peak:.0f}"]
        yield row


def cpu_time(command, path):
    """Return the CPU seconds of one whole process, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = run(command, path)[1].stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def submissions(python, folder):
    """Time the two files to submit on one dungeon of the largest size, as a judge would."""
    solution = grids.ROOT / "examples/solution.py"
    commands = {"solution.py": [python, solution], "judge.py": [python, judge.__file__]}
    if shutil.which("pypy3"):
        commands["solution.py on PyPy"] = ["pypy3", solution]
    rows = []
    for kind in KINDS:
        path = write_dungeons(folder, kind, 1)
        rounds = [[cpu_time(each, path) for each in commands.values()] for _ in range(REPEATS)]
        require(len({printed for turn in rounds for _, printed in turn}) == 1, kind)
        best = [min(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True)]
        rows.append([kind, *milliseconds(*best)])
    print_table(["One dungeon of 30³, CPU ms", *commands], rows)


def main(folder):
    programs = install(folder)
    columns = ["Whole process", "Beside", "That, ms", "voxpath, ms", "Ours over that"]
    print_table(columns, first_answers(programs, folder))
    ours = [each for name in ("`voxpath`", "judge.py") for each in (f"{name}, ms", "Over C", "MB")]
    print_table(["200 dungeons of 30³", "C, ms", *ours], contest(programs, folder))
    submissions(programs / "python", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
