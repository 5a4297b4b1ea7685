"""The exact distance to rock from points that are not the centres of cells."""

import itertools

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import boxes
from voxpath.grid.faces import Faces, walls_of
from voxpath.grid.metric import Metric
from voxpath.scene.centreline.polyline import Floats
from voxpath.scene.centreline.space import Space

_BATCH = 32  # neighbouring points that share one search for rock


def clearance_along(space: Space, points: Floats, open_faces: Faces) -> Floats:
    """Return the clearance at each point of a line."""
    metric, indices = space.metric, space.indices(points)
    found = np.full(len(points), np.inf)
    for axis, end in walls_of(space.is_open.shape, open_faces):
        cells = space.shape[axis] - 1 - indices[:, axis] if end else indices[:, axis]
        found = np.minimum(found, (cells + 0.5) * metric.heights[axis])
    if space.is_open.all():
        return found.clip(0)
    balls = space.ball_radii(points) + sum(metric.spacing) / 2
    for first in range(0, len(points), _BATCH):
        part = slice(first, first + _BATCH)
        reach = float(np.minimum(balls, found)[part].max())
        # That is enough, unless the cells' clearance was to a face that is now open.
        while True:
            nearest = np.minimum(found[part], _to_rock_within(space, indices[part], reach))
            if nearest.max() <= reach:
                break
            reach = min(float(nearest.max()), 2 * reach + space.step)
        found[part] = nearest
    return found.clip(0)


def _to_rock_within(space: Space, indices: Floats, reach: float) -> Floats:
    """Return the distance from each point to rock, which is exact if it is within the reach."""
    metric, margins = space.metric, reach / space.metric.heights + 1
    low = np.floor(indices.min(axis=0) - margins).clip(0, space.shape - 1).astype(int)
    high = np.ceil(indices.max(axis=0) + margins).clip(0, space.shape - 1).astype(int)
    rock = _exposed_rock(space.is_open[boxes.spanning(low.tolist(), high.tolist())]) + low
    found = np.full(len(indices), np.inf)
    if len(rock):
        offsets = indices[:, None] - rock
        to_centres = metric.lengths(offsets)
        may_be_nearest = to_centres <= to_centres.min(axis=1)[:, None] + sum(metric.spacing) / 2
        np.minimum.at(found, may_be_nearest.nonzero()[0], _to_box(offsets[may_be_nearest], metric))
    return np.where(space.holds(space.points(indices)), found, 0)


def _exposed_rock(is_open: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the rock cells that share a face with an open one."""
    is_beside = np.zeros_like(is_open)
    for axis in range(is_open.ndim):
        cells, marks = is_open.swapaxes(0, axis), is_beside.swapaxes(0, axis)
        marks[1:] |= cells[:-1]
        marks[:-1] |= cells[1:]
    return np.argwhere(is_beside & ~is_open)


def _to_box(offsets: Floats, metric: Metric) -> Floats:
    """Return the distance to a cell's box from points at these offsets from its centre."""
    if not metric.shear:
        return metric.lengths(offsets - offsets.clip(-0.5, 0.5))
    # Try the nearest point of each face, edge and corner: some indices fixed, and the rest free.
    products = metric.products * np.outer(metric.spacing, metric.spacing)
    found = np.full(len(offsets), np.inf)
    for sides in itertools.product((-0.5, 0, 0.5), repeat=offsets.shape[1]):
        nearest, is_free = np.tile(sides, (len(offsets), 1)).astype(float), np.equal(sides, 0)
        projection = products[:, is_free] @ np.linalg.inv(products[np.ix_(is_free, is_free)])
        nearest[:, is_free] = ((offsets - nearest) @ projection).clip(-0.5, 0.5)
        found = np.minimum(found, metric.lengths(offsets - nearest))
    return found
