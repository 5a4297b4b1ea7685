"""The clearance of some cells, without a distance transform of the whole grid."""

import math

import numpy as np
from numpy.typing import NDArray

from voxpath import _limits
from voxpath.grid import boxes
from voxpath.grid._clearance import clearance_of
from voxpath.grid._grid import Grid

_FIRST_REACH = 6  # in the shortest side of a cell; most routes pass nearer to rock than this


def clearance_at(grid: Grid, cells: NDArray[np.integer]) -> NDArray[np.float32]:
    """Return what `grid.clearance()` holds at these cells.

    It looks for rock in tiles round them, and looks twice as far for those that found none.
    """
    engine, spacing = grid._engine, np.array(grid.spacing)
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
                near = clearance_of(is_open, grid.spacing)[tuple(inside.T)]
                found[rows] = np.where(near <= reach, near, np.inf)
        reach *= 2
    return found
