"""How near each cell is to rock: an exact distance transform, by `edt` unless there is shear."""

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxpath import _limits
from voxpath._lazy import imported
from voxpath.grid import _blocks, boxes, checks
from voxpath.grid.metric import Metric

if TYPE_CHECKING:
    from voxpath.grid._grid import Grid

_FIRST_REACH = 6  # in the shortest side of a cell; most routes pass nearer to rock than this


def clearance_of(is_open: NDArray[np.bool_], metric: Metric) -> NDArray[np.float32]:
    """Return each cell's distance from the nearest rock, of which there must be some."""
    # edt squares lengths in float32, so they are counted in the shortest side.
    unit = min(metric.spacing)
    sides = [side / unit for side in metric.spacing]
    if math.hypot(*np.multiply(sides, is_open.shape)) * max(unit, 1) > 1e18 or unit < 1e-37:
        raise ValueError(checks.BEYOND_FLOAT32)
    is_open = np.ascontiguousarray(is_open)
    if metric.shear:
        cells = is_open.view(np.uint8).reshape(_blocks.core_shape(is_open.shape))
        rock = _blocks.core_cells(_exposed_rock(is_open, metric))
        return metric.in_core().clearance(cells, rock).reshape(is_open.shape)
    squares = imported("edt").edtsq(is_open, anisotropy=sides, black_border=False)
    lengths: NDArray[np.float32] = np.sqrt(squares, out=squares).reshape(is_open.shape)
    lengths *= unit
    return lengths


def _exposed_rock(is_open: NDArray[np.bool_], metric: Metric) -> NDArray[np.int64]:
    """Return the rock that is not enclosed by more rock, and so may be an open cell's nearest."""
    is_enclosed = np.zeros_like(is_open)
    neighbours = _voronoi_neighbours(metric)
    margins = np.abs(neighbours).max(axis=0).tolist()
    inner = tuple(
        slice(at, max(side - at, at)) for at, side in zip(margins, is_open.shape, strict=True)
    )
    is_enclosed[inner] = True
    for offset in neighbours.tolist():
        is_enclosed[inner] &= ~is_open[boxes.counted_from(offset, inner)]
    return np.argwhere(~(is_open | is_enclosed))


def _voronoi_neighbours(metric: Metric) -> NDArray[np.int64]:
    """Return the offsets to a cell's true neighbours, which under shear may be several cells away.

    Selling's reduction finds steps that sum to 0 and make only obtuse angles. The neighbours are
    the sums of some of those (Conway and Sloane, 1992).
    """
    count = len(metric.spacing)
    products = metric.products * np.outer(metric.spacing, metric.spacing)
    steps = np.vstack([np.eye(count, dtype=np.int64), -np.ones(count, np.int64)])
    while (dots := np.triu(steps @ products @ steps.T, 1)).max() > 1e-9 * products.diagonal().min():
        pair = np.unravel_index(dots.argmax(), dots.shape)
        steps[np.delete(range(count + 1), pair)] += steps[pair[0]] * (2 if count == 2 else 1)
        steps[pair[0]] *= -1
    return np.array(list(itertools.product((0, 1), repeat=count + 1)))[1:-1] @ steps


def clearance_at(grid: "Grid", cells: NDArray[np.integer]) -> NDArray[np.float32]:
    """Return what `grid.clearance()` holds at these cells, without transforming all the grid.

    It looks for rock in tiles round them, and looks twice as far for those that found none.
    """
    engine = grid._engine
    spacing = engine.moves.metric.heights
    found, reach = np.full(len(cells), np.inf, np.float32), _FIRST_REACH * spacing.min()
    while len(waiting := np.flatnonzero(found == np.inf)):
        margins = np.ceil(reach / spacing).astype(int)
        sides = 4 * margins
        tiles, tile_of = np.unique(cells[waiting] // sides, axis=0, return_inverse=True)
        each = math.prod(np.minimum(sides + 2 * margins, grid.shape).tolist())
        if 2 * len(tiles) * each > math.prod(grid.shape):
            return np.asarray(engine.layers.clearance()[tuple(cells.T)])
        tile_of = tile_of.ravel()
        for rows in np.split(waiting[tile_of.argsort()], np.bincount(tile_of).cumsum()[:-1]):
            inner = boxes.spanning(cells[rows].min(0).tolist(), cells[rows].max(0).tolist())
            box = boxes.widened(inner, margins.tolist(), grid.shape)
            _limits.check_size(boxes.extent(box), _limits.CLEARANCE_BYTES)
            if not (is_open := engine.layers.open_cells(box)).all():
                inside = cells[rows] - boxes.corner(box)
                near = clearance_of(is_open, engine.moves.metric)[tuple(inside.T)]
                found[rows] = np.where(near <= reach, near, np.inf)
        reach *= 2
    return found
