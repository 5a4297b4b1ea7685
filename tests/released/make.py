"""Write what users keep, with whichever voxpath is installed: stores and pickles.

Run: python tests/released/make.py FOLDER

Each folder beside this file was written by the commit that it is named after, and never changes.
"""

import pickle
import shutil
import sys
import tempfile
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import nibabel
import numpy as np
from distributed import Client

from voxpath import Grid, chunked, cli

_INDEX = np.arange(5 * 7 * 9).reshape(5, 7, 9)
PASSABLE = _INDEX**2 % 11 < 6
COST = (1 + _INDEX % 7 / 3).astype(np.float32)
ROOM = np.ones((11, 13), bool)
ROOM[:6, 7] = False
START, GOAL = (0, 0, 0), (4, 6, 7)
RULES = {
    "plain": {},
    "diagonal": {"neighbours": 18, "cut_corners": True, "spacing": (2, 0.5, 0.25)},
    "costs32": {"neighbours": 26, "cost": COST},
    "costs64": {"cost": COST.astype(float) / 3},
}
SHEARED = np.array([[1, 0.5, 0, 3], [0, 1, 0, 4], [0, 0, 2, 5], [0, 0, 0, 1]])
# For each chunked store: its options, and the task at which its run is stopped.
STORES = {
    "finished": ({"sources": START}, None),
    "searching": (
        {"sources": [np.s_[0, :, :], GOAL], "neighbours": 26, "cost": "cost.npy"},
        ("search_batch", 3),
    ),
    "writing": ({"sources": START, "spacing": (2, 2, 2), "limit": 30}, ("write_chunk", 3)),
    "radius": ({"path": "room.npy", "sources": (4, 4), "radius": 1}, ("search_batch", 3)),
    "sheared": (
        {"path": "sheared.nii", "sources": START, "open": 1, "neighbours": 26},
        ("search_batch", 3),
    ),
    "scan": ({"path": "sheared.nii", "sources": START, "open": 1}, ("search_batch", 3)),
}
# For each store that is made in memory: the arguments of `voxpath field`.
COMMANDS = {
    "in-memory": "in.npy --from 0,0,0",
    "any-angle": "in.npy --from 0,0,0 --neighbours any --fill -1",
    "flat": "room.npy --from 4,4 --radius 1 --neighbours 8",
    "placed": "sheared.nii --open 1 --from 0,0,0 --neighbours 26",
}


def save_inputs():
    np.save("in.npy", PASSABLE)
    np.save("cost.npy", COST)
    np.save("room.npy", ROOM)
    nibabel.save(nibabel.Nifti1Image(PASSABLE.astype(np.uint8), SHEARED), "sheared.nii")


def run_chunked(client, name):
    options = {"path": "in.npy", **STORES[name][0]}
    chunked.field(output=f"{name}.zarr", client=client, chunk=4, **options)


def _stopping(client, task_name, count):
    """Act as Ctrl-C does, just before the client sends this many tasks of one kind."""
    submit, sent = client.submit, []

    def counting(task, *arguments, **options):
        # Independent tasks are sent in groups.
        sent.append((task.args[0][0][0] if isinstance(task, partial) else task).__name__)
        if sent.count(task_name) == count:
            raise KeyboardInterrupt
        future = submit(task, *arguments, **options)
        future.result()
        return future

    return patch.object(client, "submit", counting)


def write_stores(folder):
    save_inputs()
    for name, arguments in COMMANDS.items():
        cli.run(["field", *arguments.split(), "-o", f"{name}.zarr"])
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with Client(processes=False, **loopback) as client:
        for name, (_, stop) in STORES.items():
            with suppress(KeyboardInterrupt), _stopping(client, *(stop or ("", 1))):
                run_chunked(client, name)
    for store in Path().glob("*.zarr"):
        shutil.make_archive(str(folder / store.name), "zip", base_dir=store)


def write_pickles(folder):
    grids = {name: Grid(PASSABLE, **rules) for name, rules in RULES.items()}
    kept = {f"grid-{name}": grid for name, grid in grids.items()}
    kept["grid-flat"] = Grid(PASSABLE[:1, :, :1])
    kept["grid-radius"] = Grid(ROOM, neighbours="any", radius=1)
    kept["route"] = grids["diagonal"].route(START, GOAL)
    kept["tortuosity"] = grids["diagonal"].tortuosity(2)
    for name, value in kept.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    target.mkdir(exist_ok=True)
    write_pickles(target)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_stores(target)
