"""An independent reference: SciPy's Dijkstra on an explicit graph, and random cases for it."""

import functools
import itertools
import math
import pickle

import numpy as np
import solid_oracle
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

MOST_AXES = {6: 1, 18: 2, 26: 3}
# One set of options for each search loop, and each way of measuring a step.
RULES = [{}, {"neighbours": 26}, {"neighbours": 18, "cut_corners": True}, {"spacing": (1, 2, 3)}]
ALL_RULES = [*RULES, {"neighbours": "any"}]  # sight_oracle.py is the reference for the last


def graph(passable, **options):
    """Building a graph takes longer than all else here, so the latest one is kept."""
    return _kept_graph(pickle.dumps((np.asarray(passable), options)))


@functools.lru_cache(1)
def _kept_graph(case):
    passable, options = pickle.loads(case)
    return _graph(passable, **options)


def length_of(offset, spacing, shear=None):
    a, b, c = np.multiply(offset, spacing)
    ab, ac, bc = shear or (0, 0, 0)
    return math.sqrt(a * a + b * b + c * c + 2 * (a * b * ab + a * c * ac + b * c * bc))


def _graph(passable, neighbours=6, cut_corners=False, spacing=(1, 1, 1), cost=None, shear=None):
    cost = np.ones(passable.shape) if cost is None else np.asarray(cost, float)
    bordered, cells = np.pad(passable, 1), np.argwhere(passable)
    tails, heads, weights = [], [], []
    for step in itertools.product((-1, 0, 1), repeat=3):
        if 0 < np.count_nonzero(step) <= MOST_AXES[neighbours]:
            needed = [step] if cut_corners else itertools.product(*({0, part} for part in step))
            legal = np.all([bordered[tuple((cells + 1 + near).T)] for near in needed], axis=0)
            tail, head = tuple(cells[legal].T), tuple((cells[legal] + step).T)
            tails.append(np.ravel_multi_index(tail, passable.shape))
            heads.append(np.ravel_multi_index(head, passable.shape))
            weights.append(length_of(step, spacing, shear) * (cost[tail] + cost[head]) / 2)
    ends = (np.concatenate(tails), np.concatenate(heads))
    return coo_array((np.concatenate(weights), ends), shape=(passable.size,) * 2).tocsr()


def field(passable, sources, **options):
    flat = np.ravel_multi_index(tuple(np.reshape(sources, (-1, 3)).T), passable.shape)
    found = dijkstra(graph(passable, **options), indices=flat, min_only=True)
    return found.reshape(passable.shape)


def check_route(route, starts, goals, length, passable, **options):
    """Check that a route joins the ends by legal steps, and has this length as it states."""
    if length == math.inf:
        assert route is None
        return
    assert route.cells[0].tolist() in np.reshape(starts, (-1, 3)).tolist()
    assert route.cells[-1].tolist() in np.reshape(goals, (-1, 3)).tolist()
    flat = np.ravel_multi_index(tuple(route.cells.T), passable.shape)
    steps = graph(passable, **options)[flat[:-1], flat[1:]] if route.steps else np.empty(0)
    assert len(steps) == route.steps
    assert (steps > 0).all()
    assert math.isclose(steps.sum(), route.length, rel_tol=1e-9)
    assert math.isclose(route.length, length, rel_tol=1e-9)


def random_case(seed, longest=11):
    """Return a generator, a grid with an open cell, and options that cross every choice."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, longest + 1, 3)
    passable = rng.random(shape) >= rng.choice([0, 0.02, 0.1, 0.35, 0.6, 0.8])
    passable[tuple(rng.integers(shape))] = True
    spacings = [(1, 1, 1), (0.1,) * 3, rng.uniform(0.5, 3, 3), 10 ** rng.uniform(-3, 3, 3)]
    costs = [
        10 ** rng.uniform(-3, 3, shape),
        rng.uniform(1, 10, shape).astype(np.float32),
        rng.integers(1, 4, shape).astype(np.uint8),
        np.where(passable, rng.choice([0.3, 0.3, 1e30], shape), np.nan),
        *[None] * 5,
    ]
    options = {
        "neighbours": (6, 18, 26)[seed % 3],
        "cut_corners": bool(seed // 3 % 2),
        "spacing": tuple(spacings[rng.integers(len(spacings))]),
        "cost": costs[rng.integers(len(costs))],
    }
    return rng, passable, options


def open_cells(rng, passable, count):
    return rng.choice(np.argwhere(passable), count)


def usable(passable, spacing, radius, open_faces=()):
    """Return the cells whose clearance is at least the radius."""
    if not radius:
        return passable
    return solid_oracle.clearance(passable, spacing, None, open_faces) >= radius * (1 - 1e-9)


def crossed_case(seed):
    """Return a generator, and a 2D or 3D grid's arguments, with any rules and perhaps a radius."""
    rng, passable, options = random_case(seed, 14)
    if rng.random() < 0.25:
        options["neighbours"] = "any"
    if rng.random() < 0.5:
        options["radius"] = min(options["spacing"]) * rng.choice(
            [0.4, 0.5, 0.6, 0.5**0.5, 1.5, 1.6]
        )
        passable = passable | (rng.random(passable.shape) < 0.85)
    if (cost := options["cost"]) is not None and cost.dtype.kind == "f":
        cost[passable & np.isnan(cost)] = 1
        cost[rng.random(cost.shape) < rng.choice([0, 0.03])] = np.inf
    if rng.random() < 0.3:
        passable, options["spacing"] = passable[0], options["spacing"][1:]
        options["cost"] = None if cost is None else cost[0]
        options["neighbours"] = {6: 4, 18: 8, 26: 8, "any": "any"}[options["neighbours"]]
    return rng, passable, options


def plain_case(passable, neighbours, cut_corners, spacing, cost, radius=0, open_faces=()):
    """Return a case's usable cells and rules in 3D, with no radius and no infinite costs."""
    is_open = passable if cost is None else passable & (cost != np.inf)
    cells = usable(is_open, spacing, radius, open_faces)
    if cells.ndim == 2:
        cells, cost, spacing = cells[None], cost if cost is None else cost[None], (7, *spacing)
        neighbours = {4: 6, 8: 26, "any": "any"}[neighbours]
    return cells, {
        "neighbours": neighbours,
        "cut_corners": cut_corners and not radius,
        "spacing": spacing,
        "cost": cost,
    }
