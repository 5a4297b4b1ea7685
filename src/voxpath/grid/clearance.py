"""How near each cell is to rock: the exact distance transform of the `edt` library."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voxpath import _limits
from voxpath.grid import boxes, checks
from voxpath.grid.moves import Spacing

if TYPE_CHECKING:
    from voxpath.grid._grid import Grid

_FIRST_REACH = 6  # in the shortest side of a cell; most routes pass nearer to rock than this


def clearance_of(is_open: NDArray[np.bool_], spacing: Spacing) -> NDArray[np.float32]:
    """Return each cell's distance from the nearest rock, of which there must be some."""
    import edt  # here, since most programs never ask

    # It squares lengths in float32, so they are counted in the shortest side.
    unit = min(spacing)
    sides = [side / unit for side in spacing]
    if math.hypot(*np.multiply(sides, is_open.shape)) * max(unit, 1) > 1e18 or unit < 1e-37:
        raise ValueError(checks.BEYOND_FLOAT32)
    squares = edt.edtsq(np.ascontiguousarray(is_open), anisotropy=sides, black_border=False)
    lengths: NDArray[np.float32] = np.sqrt(squares, out=squares).reshape(is_open.shape)
    lengths *= unit
    return lengths


def clearance_at(grid: "Grid", cells: NDArray[np.integer]) -> NDArray[np.float32]:
    """Return what `grid.clearance()` holds at these cells, without transforming all the grid.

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
