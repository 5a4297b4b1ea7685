"""How far each cell's centre is from the nearest surface: a box of rock, or a wall of the grid."""

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxpath import _limits
from voxpath.grid import _blocks, boxes, checks, wrapping
from voxpath.grid.boxes import Shape
from voxpath.grid.faces import NO_FACES, Faces, walls_of
from voxpath.grid.metric import Metric

if TYPE_CHECKING:
    from voxpath.grid._grid import Grid

_FIRST_REACH = 6  # in the shortest side of a cell; most routes pass nearer to rock than this


def clearance_of(
    is_open: NDArray[np.bool_], metric: Metric, open_faces: Faces = NO_FACES
) -> NDArray[np.float32]:
    """Return each cell's clearance: 0 in rock, and inf if there is neither rock nor wall."""
    return _transformed(is_open, metric, walls_of(is_open.shape, open_faces), is_rock_solid=True)


def wrapped_clearance(
    is_open: NDArray[np.bool_], metric: Metric, open_faces: Faces, wrap: wrapping.Wrap
) -> NDArray[np.float32]:
    """Look for rock past the joined faces too, and farther until none can have been missed."""
    shape, whole = is_open.shape, boxes.whole(is_open.shape)
    open_faces, reach = (
        open_faces | wrapping.joined_faces(wrap),
        _FIRST_REACH * metric.heights.min(),
    )
    farthest = max((shape[axis] * metric.spacing[axis] for axis in wrap), default=0)
    while True:
        margins = np.ceil(np.minimum(reach / metric.heights, shape)).astype(int).tolist()
        around = wrapping.widened(whole, margins, shape, wrap)
        _limits.check_size(boxes.extent(around), _limits.CLEARANCE_BYTES)
        unrolled = wrapping.read(is_open.__getitem__, around, shape, wrap)
        found = clearance_of(unrolled, metric, open_faces)
        found = np.ascontiguousarray(found[boxes.counted_from(boxes.corner(around), whole)])
        if reach >= farthest or (most := float(found.max())) <= reach:
            return found
        reach = min(most, farthest)


def distances_to_centres(is_open: NDArray[np.bool_], metric: Metric) -> NDArray[np.float32]:
    """Return the distance from each cell's centre to that of the nearest cell which is not open."""
    return _transformed(is_open, metric, NO_FACES, is_rock_solid=False)


def distances_to_walls(
    indices: Sequence[NDArray[np.integer]], shape: Shape, metric: Metric, open_faces: Faces
) -> NDArray[np.float32]:
    """Take an array of indices for each axis, and broadcast them together."""
    by_axis = [np.full(along.shape, np.inf) for along in indices]
    for axis, end in walls_of(shape, open_faces):
        planes = shape[axis] - 1 - indices[axis] if end else indices[axis]
        by_axis[axis] = np.minimum(by_axis[axis], (planes + 0.5) * metric.heights[axis])
    return functools.reduce(np.minimum, map(checks.as_float32, by_axis))


def _transformed(
    is_open: NDArray[np.bool_], metric: Metric, walls: Faces, is_rock_solid: bool
) -> NDArray[np.float32]:
    # The core keeps squares of lengths in float32, so they are counted in the shortest side.
    unit = min(metric.spacing)
    sides = tuple(side / unit for side in metric.spacing)
    if math.hypot(*np.multiply(sides, is_open.shape)) > 1e18 or not 1e-37 < unit < 1e18:
        raise ValueError(checks.BEYOND_FLOAT32)
    cells = np.ascontiguousarray(is_open).view(np.uint8).reshape(_blocks.core_shape(is_open.shape))
    ends = [[(axis, end) in walls for end in (0, -1)] for axis in range(len(sides) - 3, len(sides))]
    lengths = Metric(sides, metric.shear).in_core().clearance(cells, ends, is_rock_solid)
    if unit != 1:
        lengths *= unit
    return lengths.reshape(is_open.shape)


def clearance_at(
    grid: "Grid", cells: NDArray[np.integer], open_faces: Faces = NO_FACES
) -> NDArray[np.float32]:
    """Return the clearance of these cells, without transforming all the grid.

    It looks for rock in boxes round them, and looks twice as far for those that may have missed it.
    """
    engine = grid._engine
    layers, metric = engine.layers, engine.moves.metric
    open_faces |= wrapping.joined_faces(layers.wrap)
    found = distances_to_walls(list(cells.T), grid.shape, metric, open_faces)
    flat = wrapping.Unrolled(grid.shape, layers.wrap)
    cells, open_in = cells + flat.origin, flat.reading(layers.open_cells)
    waiting, reach = np.arange(len(cells)), _FIRST_REACH * metric.heights.min()
    while len(waiting):
        for rows, box in boxes.around_groups(cells[waiting], reach / metric.heights, flat.shape):
            if box == boxes.whole(flat.shape):
                reach = math.inf
            if not all(open_in(part).all() for part in boxes.blocks_in(box, _blocks.BLOCK_CELLS)):
                _limits.check_size(boxes.extent(box), _limits.CLEARANCE_BYTES)
                near = _transformed(open_in(box), metric, NO_FACES, is_rock_solid=True)
                group = waiting[rows]
                inside = cells[group] - boxes.corner(box)
                found[group] = np.minimum(found[group], near[tuple(inside.T)])
        waiting, reach = waiting[found[waiting] > reach], 2 * reach
    return found
