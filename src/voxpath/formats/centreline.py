"""Costs that keep a route to the middle of a passage."""

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.costs import cost_volume
from voxpath.formats.volume import FilePath, Volume
from voxpath.grid import Grid


def centred_grid(
    grid: Grid, clearance: NDArray[np.float32], volume: Volume, cost: FilePath | None
) -> Grid:
    """Return a volume's grid again, with its costs times 1 / clearance²."""
    if np.isinf(clearance.flat[0]):  # with no rock there is no middle
        return grid
    given = np.uint8(1) if cost is None else np.asarray(cost_volume(cost, volume).values)
    kind = np.result_type(given.dtype, np.float32)
    check_size(grid.shape, kind.itemsize + 1)
    is_open, costs = grid.passable, clearance.astype(kind)
    try:
        # A cost that overflowed would pass for rock.
        with np.errstate(over="raise", under="raise"):
            np.divide(given, np.square(costs, out=costs), out=costs, where=is_open)
    except FloatingPointError:
        raise ValueError(
            "the centreline's costs are too large or too small; rescale the spacing or costs"
        ) from None
    return Grid(
        is_open,
        neighbours=grid.neighbours,
        cut_corners=grid.cut_corners,
        spacing=grid.spacing,
        cost=costs,
        radius=grid.radius,
    )
