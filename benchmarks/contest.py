"""Time the whole `voxpath` process beside a C queue search, on 200 dungeons of 30³.

Run: python benchmarks/contest.py    (needs a C compiler and GNU time)
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from voxpath.contest.dungeons import as_text, make_dungeon

VOXPATH = [str(Path(sys.executable).with_name("voxpath"))]
REPEATS = 15


def run(command, path):
    with path.open("rb") as stdin:
        began = time.perf_counter()
        done = subprocess.run(command, stdin=stdin, capture_output=True, check=True)
        return time.perf_counter() - began, done


def race(commands, path, repeats=REPEATS):
    """Return each command's best time. They take turns, so noise hits them alike."""
    rounds = [[run(command, path)[0] for command in commands] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def write(path, kind, count):
    rng = random.Random(1)
    path.write_text(as_text(make_dungeon(kind, (30, 30, 30), rng) for _ in range(count)))
    return path


def main(folder):
    peer = [str(folder / "queue_search")]
    source = Path(__file__).with_name("queue_search.c")
    subprocess.run(["cc", "-O2", "-o", *peer, source], check=True)
    print("| Dungeons | C, ms | voxpath, ms | Ours over C's | Our peak memory, MB |")
    print("|---|--:|--:|--:|--:|")
    for kind in ("open", "random", "trapped", "corridor", "maze"):
        path = write(folder / "input.txt", kind, 200)
        _, measured = run(["time", "-f", "%M", *VOXPATH], path)
        if measured.stdout != run(peer, path)[1].stdout:
            sys.exit(f"{kind}: the answers differ")
        theirs, ours = race([peer, VOXPATH], path)
        peak = int(measured.stderr) * 1024 / 1e6
        print(f"| {kind} | {theirs * 1e3:.0f} | {ours * 1e3:.0f} | {ours / theirs:.2f} ", end="")
        print(f"| {peak:.0f} |")
    one = write(folder / "input.txt", "random", 1)
    bare, ours = race([[sys.executable, "-c", "pass"], VOXPATH], one, 31)
    print(f"\nOne dungeon: {ours * 1e3:.1f} ms, beside {bare * 1e3:.1f} ms for `python -c pass`.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
