"""An independent reference for any-angle steps: a segment clipped against each cell's box."""

import functools
import itertools
import math

import numpy as np
import oracle
from scipy.sparse.csgraph import dijkstra


@functools.cache
def crossed(offset):
    """Return the cells that a segment from 0,0,0 touches, and the share of it inside each."""
    cells = np.array(list(itertools.product(*(range(min(n, 0), max(n, 0) + 1) for n in offset))))
    whole = 2 * math.prod(max(abs(n), 1) for n in offset)  # so that all times are integers
    enters, leaves = np.zeros(len(cells), int), np.full(len(cells), whole)
    for along, n in zip(cells.T, offset, strict=True):
        if n:
            faces = (2 * along + [[-1], [1]]) * whole // (2 * n)
            enters, leaves = np.maximum(enters, faces.min(0)), np.minimum(leaves, faces.max(0))
    return cells[enters <= leaves], (leaves - enters)[enters <= leaves] / whole


def legs(passable, firsts, offset, cut_corners=False, spacing=(1, 1, 1), cost=None, shear=None):
    """Return the length of the step by this offset from each cell, or inf if it is illegal."""
    cells, shares = crossed(tuple(map(int, offset)))
    if cut_corners:
        cells, shares = cells[shares > 0], shares[shares > 0]
    index = tuple(np.moveaxis(np.reshape(firsts, (-1, 1, 3)) + cells, -1, 0))
    mean = 1 if cost is None else np.where(passable[index], cost[index], 0).astype(float) @ shares
    return np.where(passable[index].all(1), oracle.length_of(offset, spacing, shear) * mean, np.inf)


def length_of(route, passable, **options):
    pairs = itertools.pairwise(route.cells)
    return math.fsum(legs(passable, first, last - first, **options)[0] for first, last in pairs)


def shortest(passable, sources, **options):
    """Run Dijkstra's search over all pairs that see each other, from each source in turn."""
    graph, cells = np.full((passable.size,) * 2, np.inf), np.argwhere(passable)
    for offset in itertools.product(*(range(1 - side, side) for side in passable.shape)):
        if offset > (0, 0, 0):
            firsts = cells[((cells + offset >= 0) & (cells + offset < passable.shape)).all(1)]
            ends = (np.ravel_multi_index(at.T, passable.shape) for at in (firsts, firsts + offset))
            graph[tuple(ends)] = legs(passable, firsts, offset, **options)
    flat = np.ravel_multi_index(np.transpose(sources), passable.shape)
    return dijkstra(graph, directed=False, indices=flat).reshape(-1, *passable.shape)
