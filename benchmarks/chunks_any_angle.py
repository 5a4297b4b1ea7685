"""Measure how far chunked any-angle fields and tortuosity lie from those in memory.

Run: python benchmarks/chunks_any_angle.py [--only TEXT]... [--chunk N]... [--berea FILE]

Each field must be no longer than with 26 (or 8) neighbours, and hold the lengths of its routes.
"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import grids
import numpy as np
import zarr
from bias import pipe
from distributed import Client
from harness import print_table, require
from scipy.ndimage import gaussian_filter

import voxpath
from voxpath import Grid, chunked

SOLID, FLAT = (176, 96, 96), (256, 256)


def smooth(shape, seed=0):
    noise = gaussian_filter(np.random.default_rng(seed).random(shape), 4)
    return (noise - noise.mean()) / noise.std()


def cases(berea):
    """Yield a name, the open cells, any costs, and the sources."""
    for name, shape in (("3D", SOLID), ("2D", FLAT)):
        # The source lies just too far from a border for its legs to cross that, which is the worst.
        everywhere, point = np.ones(shape, bool), (94, 30, 61)[: len(shape)]
        yield f"{name} open space, from a cell", everywhere, None, point
        yield f"{name} smooth costs, from a cell", everywhere, np.exp(smooth(shape) / 2), point
    yield "2D pores", smooth(FLAT) < 0.4, None, 0
    yield "3D tilted pipe", pipe((1, 0.5, 0.25), 8, 200), None, 0
    crop = np.s_[:160, :160, :160]
    rock = voxpath.load(berea).grid.passable[crop] if berea else grids.load("pores", 160)[0]
    name = "Berea" if berea else "3D pores"
    yield name, rock, None, 0
    yield f"{name}, costs from 1 to 10", rock, grids.costs(160), 0


class Searches(logging.Handler):
    def emit(self, record):
        self.a_chunk = record.args[0] / record.args[1]


def rows(client, folder, given):
    logging.getLogger("voxpath.chunked").addHandler(searches := Searches())
    logging.getLogger("voxpath.chunked").setLevel("INFO")
    for number, (name, passable, cost, sources) in enumerate(cases(given.berea)):
        if not any(text in name for text in given.only or [""]):
            continue
        grid = Grid(passable, neighbours="any", cost=cost)
        began = time.process_time()
        whole = grid.field(sources).distances
        alone, ratio = time.process_time() - began, grid.tortuosity(0).mean
        by_steps = Grid(passable, neighbours=3**passable.ndim - 1, cost=cost).field(sources)
        is_compared = (whole > 0) & (whole < np.inf)
        for chunk in given.chunk or (128, 32):
            options = {"client": client, "chunk": chunk, "neighbours": "any", "cost": cost}
            began = time.process_time()
            chunked.field(passable, sources, store := folder / f"{number}-{chunk}.zarr", **options)
            seconds = f"{time.process_time() - began:.1f} ({alone:.2f})"
            repeats, parts = searches.a_chunk, zarr.open_array(store)[:]
            require((parts <= by_steps.distances * (1 + 1e-6)).all(), f"{name}: a detour")
            for cell in np.argwhere(is_compared)[:: is_compared.sum() // 3]:
                length = chunked.route(store, cell).length
                require(np.isclose(length, parts[tuple(cell)], rtol=1e-6), f"{name}: a length")
            errors = abs(parts[is_compared] / whole[is_compared] - 1)
            figures = [errors.mean(), np.quantile(errors, 0.999), errors.max()]
            figures.append(abs(chunked.tortuosity(passable, 0, **options).mean / ratio - 1))
            yield name, chunk, *(f"{figure:.3%}" for figure in figures), f"{repeats:.1f}", seconds
            name = ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", metavar="TEXT")
    parser.add_argument("--chunk", action="append", type=int, metavar="N")
    parser.add_argument("--berea", metavar="FILE", help="berea.npz, in place of made-up pores")
    given = parser.parse_args()
    columns = ["Volume", "Chunk", "Mean", "99.9%", "Worst", "Tortuosity", "Searches a chunk"]
    columns.append("CPU s (in memory)")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with tempfile.TemporaryDirectory() as scratch, Client(processes=False, **loopback) as client:
        print_table(columns, rows(client, Path(scratch), given))
