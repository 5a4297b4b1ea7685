"""The open cell nearest to a point, in a volume that is too large to read whole."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.costs import cost_volume
from voxpath.formats.ends import NearestOpen
from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.field_store import ROCK, FieldStore
from voxpath.formats.openness import Open, open_rule
from voxpath.formats.volume import Box, Cell, FilePath, Volume
from voxpath.grid import Grid, boxes

_CELLS_LOOKED_AROUND = 32  # at least, so that an error can name an open cell
_BYTES_A_CELL = 10  # for the widest values, and two masks


def in_volume(volume: Volume, open: Open, cost: FilePath | None, reach: float) -> NearestOpen:
    """Return a search that is sure to find an open cell within `reach`."""
    rule, costs = open_rule(volume, open), cost_volume(cost, volume) if cost else None

    def read_open(box: Box) -> NDArray[np.bool_]:
        is_open = rule(volume.values[box]) if rule else volume.values[box]
        return is_open & (costs.values[box] != np.inf) if costs else is_open

    return partial(_nearest_open, read_open, volume, reach)


def in_stored_field(store: FieldStore, volume: Volume, reach: float) -> NearestOpen:
    """Like `in_volume`, for the grid that a stored field was made from."""

    def read_open(box: Box) -> NDArray[np.bool_]:
        with naming_file(volume.source, DAMAGED):
            return np.asarray(np.asarray(store.marks()[box]) != ROCK)

    return partial(_nearest_open, read_open, volume, reach)


def _nearest_open(
    read_open: Callable[[Box], NDArray[np.bool_]],
    volume: Volume,
    reach: float,
    point: NDArray[np.float64],
) -> Cell | None:
    """Read a box around the point, twice as wide each time, until it holds all that is nearer."""
    sides, last = np.array(volume.frame.sides), np.subtract(volume.shape, 1)
    farthest, radius = max(reach, _CELLS_LOOKED_AROUND * sides.min()), 0.0
    while True:
        low = np.floor(point - radius / sides).clip(0, last).astype(int)
        high = np.ceil(point + radius / sides).clip(0, last).astype(int)
        box = boxes.box_at(low.tolist(), (high - low + 1).tolist())
        check_size(boxes.extent(box), _BYTES_A_CELL)
        is_whole = box == boxes.whole(volume.shape)
        if found := Grid(read_open(box), spacing=sides).nearest_open(point - low):
            a, b, c = (low + found).tolist()
            if is_whole or np.linalg.norm(((a, b, c) - point) * sides) <= radius:
                return a, b, c
        if is_whole or radius > farthest:
            return None
        radius = max(2 * radius, sides.min())
