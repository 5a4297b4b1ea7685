"""How near each cell is to rock: the exact distance transform of the `edt` library."""

import math

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import checks
from voxpath.grid.moves import Spacing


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
