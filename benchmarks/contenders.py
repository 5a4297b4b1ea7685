"""Each job, as voxpath does it and as its peer does. Each returns seconds and saves its answer."""

import ctypes
import itertools
import math
import subprocess
from pathlib import Path

import grids
import numpy as np
from harness import best_time

OPTIONS = {"field 26": {"neighbours": 26, "cut_corners": True}}
QUERY_SAMPLE = slice(None, None, 40)


def answer_path(who):
    return grids.FOLDER / f"answer-{who}.npy"


def ours(job, kind, side):
    from voxpath import Grid

    def work(passable, start, goal, cost):
        grid = Grid(passable, cost=cost, **OPTIONS.get(job, {}))
        return (
            grid.route(start, goal).steps
            if job == "route 6"
            else grid.field(start, threads=1).distances
        )

    given = (*grids.load(kind, side), grids.costs(side) if job == "field costs" else None)
    seconds, answer = best_time(lambda: work(*given))
    np.save(answer_path("ours"), answer)
    return seconds


def peer(job, kind, side):
    import dijkstra3d

    passable, start, goal = grids.load(kind, side)
    cost = grids.costs(side) if job == "field costs" else np.float32(1)
    weights, mask = map(np.asfortranarray, (np.where(passable, cost, np.inf), passable))

    def field():
        return dijkstra3d.distance_field(weights, start, connectivity=6)

    def compass():
        options = {"connectivity": 6, "compass": True, "compass_norm": 1}
        return len(dijkstra3d.dijkstra(weights, start, goal, **options)) - 1

    calls = {
        "route 6": [compass, lambda: field()[goal]],
        "field 26": [lambda: dijkstra3d.euclidean_distance_field(mask, start)],
    }
    seconds, answer = min(map(best_time, calls.get(job, [field])), key=lambda timed: timed[0])
    np.save(answer_path("peer"), answer)
    return seconds


def cost_oracle(kind, side):
    """Return the path of SciPy's field with costs, found on an explicit graph."""
    from scipy.sparse import diags_array
    from scipy.sparse.csgraph import dijkstra

    def search():
        cost = np.where(grids.load(kind, side)[0], grids.costs(side).astype(float), np.nan)
        steps = []
        for axis in range(3):
            beyond = np.roll(cost, -1, axis)
            np.moveaxis(beyond, axis, 0)[-1] = np.nan
            steps.append(np.nan_to_num((cost + beyond) / 2).ravel()[: -(side ** (2 - axis))])
        graph = diags_array(steps, offsets=[side * side, side, 1]).tocsr()
        graph.eliminate_zeros()
        return dijkstra(graph, directed=False, indices=0).reshape(cost.shape)

    return str(grids.kept(f"oracle-{kind}-{side}", search))


def is_shortest_with_26(distances, passable):
    """Check that each open cell but the first is one best step beyond some neighbour."""
    padded, best = np.pad(distances, 1, constant_values=np.inf), np.full(distances.shape, np.inf)
    for step in itertools.product((-1, 0, 1), repeat=3):
        if any(step):
            shifted = np.roll(padded, step, (0, 1, 2))[1:-1, 1:-1, 1:-1]
            np.minimum(best, shifted + np.float64(math.hypot(*step)), out=best)
    best[0, 0, 0] = 0
    return np.allclose(distances, np.where(passable, best, np.inf), rtol=3e-7, atol=0)


def scenarios(name, sample):
    """Only public names are used here, since releases.py runs this on other releases too."""
    from voxpath import load

    rows = np.loadtxt(grids.MAPS / f"{name}.3dmap.3dscen", skiprows=2)[sample]
    passable = load(grids.MAPS / f"{name}.3dmap").grid.passable
    return passable, rows[:, :3].astype(np.int64), rows[:, 3:6].astype(np.int64), rows[:, 6]


def our_queries(name, whole=False, threads=1):
    """Return the seconds, and how many lengths are wrong."""
    from voxpath import Grid

    passable, starts, goals, listed = scenarios(name, slice(None) if whole else QUERY_SAMPLE)
    seconds, found = best_time(
        lambda: Grid(passable, neighbours=26).distances(starts, goals, threads), once=whole
    )
    return seconds, int(np.sum(~(abs(found - listed) <= 1e-6)))


def peer_queries(name):
    library = grids.FOLDER / "astar.so"
    source = Path(__file__).with_name("astar.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source, "-lm"], check=True)
    passable, starts, goals, listed = scenarios(name, QUERY_SAMPLE)
    cells, found = np.pad(passable, 1), np.empty(len(starts))
    pairs = np.int32((np.stack([starts, goals], 1) + 1) @ cells.strides)
    job = (cells.ctypes, cells.size, *cells.strides[:2], pairs.ctypes, len(pairs), found.ctypes)
    seconds, _ = best_time(lambda: ctypes.CDLL(str(library)).answer(*job), once=name != "Simple")
    return seconds, int(np.sum(~(abs(found - listed) <= 1e-6)))
