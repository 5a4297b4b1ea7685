"""Lines as arrays with a row for each point: measuring, resampling and smoothing them."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(-1)))


def unit(vectors: Floats) -> Floats:
    """Scale to length 1. A vector of no length is given some direction."""
    sizes = lengths(vectors)[..., None]
    return np.asarray(
        np.where(sizes > 0, vectors / np.where(sizes, sizes, 1), np.eye(vectors.shape[-1])[0])
    )


def along(points: Floats) -> Floats:
    """Return the length up to each point."""
    return np.concatenate([[0], lengths(np.diff(points, axis=0)).cumsum()])


def tangents(points: Floats) -> Floats:
    """Return the direction at each of two or more points."""
    ways = unit(np.diff(points, axis=0))
    if len(ways) == 1:
        return ways[[0, 0]]
    first, last = 3 * ways[0] - ways[1], 3 * ways[-1] - ways[-2]  # carrying on any bend
    return unit(np.vstack([first, ways[:-1] + ways[1:], last]))


def rows_at(rows: Floats, places: Floats) -> Floats:
    """Index by numbers that have fractions."""
    return np.stack([np.interp(places, np.arange(len(rows)), column) for column in rows.T], -1)


def even_places(points: Floats, step: float) -> Floats:
    """Return the places, for `rows_at`, of evenly spaced points less than a step apart."""
    so_far = along(points)
    count = math.ceil(so_far[-1] / step * (1 + 1e-6)) + 1
    return np.interp(np.linspace(0, so_far[-1], count), so_far, np.arange(len(points)))


def dividing_places(sizes: Floats) -> Floats:
    """Return the places that keep every point, and cut each segment into parts of at most 1."""
    counts = np.concatenate([[0], np.ceil(sizes).cumsum()])
    return np.interp(np.arange(counts[-1] + 1), counts, np.arange(len(counts)))


def smoothed(
    points: Floats, weights: Floats, spans: Floats, straightness: Floats | float = 0
) -> Floats:
    """Return the Whittaker smoothing of evenly spaced points, over about `spans` of them.

    It penalises third differences, and so changes of curvature. A penalty on curvature itself
    shrinks bends, so there is one only where `straightness` asks for it.
    """
    if len(points) < 4:
        return points
    bands, forces = np.zeros((len(points), 4)), np.zeros_like(points)
    bands[:, 0] = weights
    penalties = {
        (-1, 3, -3, 1): ((spans[1:-2] + spans[2:-1]) / 2) ** 6,
        (1, -2, 1): (straightness * spans**4)[1:-1],
    }
    for stencil, stiffness in penalties.items():
        strain = np.diff(points, len(stencil) - 1, axis=0) * stiffness[:, None]
        for row, factor in enumerate(stencil):
            rows = slice(row, row + len(stiffness))
            forces[rows] -= factor * strain
            for column in range(row + 1):
                bands[rows, row - column] += factor * stencil[column] * stiffness
    return points + _solved(bands, forces)  # solving for the change loses fewer digits


def _solved(bands: Floats, sides: Floats) -> Floats:
    """Solve a symmetric banded system by LDL'. `bands[i, k]` is row i, column i - k."""
    factors = [(1.0, 0.0, 0.0, 0.0)] * 3  # each row's entry of D, and its three of L
    for a0, a1, a2, a3 in bands.tolist():
        (d3, _, _, _), (d2, m1, _, _), (d1, n1, n2, _) = factors[-3:]
        a2 -= a3 * m1
        a1 -= a3 * n2 + a2 * n1
        l1, l2, l3 = a1 / d1, a2 / d2, a3 / d3
        factors.append((a0 - a1 * l1 - a2 * l2 - a3 * l3, l1, l2, l3))
    del factors[:3]

    def solution(side: list[float]) -> list[float]:
        forward, y1, y2, y3 = [], 0.0, 0.0, 0.0
        for (_, l1, l2, l3), value in zip(factors, side, strict=True):
            y1, y2, y3 = value - l1 * y1 - l2 * y2 - l3 * y3, y1, y2
            forward.append(y1)
        backward, owed1, owed2, owed3 = [], 0.0, 0.0, 0.0
        for (d, l1, l2, l3), value in zip(factors[::-1], forward[::-1], strict=True):
            x = value / d - owed1
            owed1, owed2, owed3 = owed2 + l1 * x, owed3 + l2 * x, l3 * x
            backward.append(x)
        return backward[::-1]

    return np.transpose([solution(side) for side in sides.T.tolist()])
