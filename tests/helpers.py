"""What several test files need: paths, a way to run the command, and a naive search."""

import io
import itertools
import subprocess
import sys
import tracemalloc
from collections import deque
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from voxpath import cli
from voxpath.scene import openness

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
VOXPATH = str(Path(sys.executable).with_name("voxpath"))


def run_voxpath(*arguments, stdin=b"", **options):
    """Run the installed command. Return its status, standard output and standard error."""
    command = [VOXPATH, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def call_voxpath(*arguments):
    """Like run_voxpath, but in this process, which is quicker."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = cli.run(list(map(str, arguments)))
    return status, out.getvalue(), err.getvalue()


def passable(volume, open):
    return openness.passable(volume, openness.open_rule(volume, open))


def figures_of(tortuosity):
    return tortuosity.mean, tortuosity.min, tortuosity.porosity, tortuosity.through_fraction


def peak_bytes(work):
    """Return the most that Python and NumPy hold at once for a call."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def naive_minutes(shape, cells):
    """Textbook breadth-first search on the cells of a dungeon, given in index order."""
    marks = dict(zip(itertools.product(*map(range, shape)), cells, strict=True))
    minutes = {cell: 0 for cell, mark in marks.items() if mark == "S"}
    queue = deque(minutes)
    while queue:
        cell = queue.popleft()
        if marks[cell] == "E":
            return minutes[cell]
        for axis, step in itertools.product(range(3), (-1, 1)):
            near = (*cell[:axis], cell[axis] + step, *cell[axis + 1 :])
            if marks.get(near, "#") != "#" and near not in minutes:
                minutes[near] = minutes[cell] + 1
                queue.append(near)
    return None
