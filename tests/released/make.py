"""Write what users keep, with whichever voxpath is installed: stores and pickles.

Run: python tests/released/make.py FOLDER

Each folder beside this file was written by the commit that it is named after, and never changes.
"""

import pickle
import shutil
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
from distributed import Client

from voxpath import Grid, chunked, cli

_INDEX = np.arange(5 * 7 * 9).reshape(5, 7, 9)
PASSABLE = _INDEX**2 % 11 < 6
COST = (1 + _INDEX % 7 / 3).astype(np.float32)
START, GOAL = (0, 0, 0), (4, 6, 7)
RULES = {
    "plain": {},
    "diagonal": {"neighbours": 18, "cut_corners": True, "spacing": (2, 0.5, 0.25)},
    "costs32": {"neighbours": 26, "cost": COST},
    "costs64": {"cost": COST.astype(float) / 3},
}
# For each chunked store: its options, and the task at which its run is stopped.
STORES = {
    "finished": ({"sources": START}, None),
    "searching": (
        {"sources": [np.s_[0, :, :], GOAL], "neighbours": 26, "cost": "cost.npy"},
        ("update_border", 4),
    ),
    "writing": ({"sources": START, "spacing": (2, 2, 2), "limit": 30}, ("write_chunk", 4)),
}


def save_inputs():
    np.save("in.npy", PASSABLE)
    np.save("cost.npy", COST)


def run_chunked(client, name):
    chunked.field("in.npy", output=f"{name}.zarr", client=client, chunk=4, **STORES[name][0])


def _stopping(client, task_name, count):
    """Act as Ctrl-C does, just before the client sends this many tasks of one kind."""
    submit, sent = client.submit, []

    def counting(task, *arguments, **options):
        sent.append(task.__name__)
        if sent.count(task_name) == count:
            raise KeyboardInterrupt
        future = submit(task, *arguments, **options)
        future.result()
        return future

    return patch.object(client, "submit", counting)


def write_stores(folder):
    save_inputs()
    cli.run(["field", "in.npy", "--from", "0,0,0", "-o", "in-memory.zarr"])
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
