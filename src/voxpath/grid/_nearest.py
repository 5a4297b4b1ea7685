"""The usable cell that is nearest to a point."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS, brief
from voxpath.grid import boxes
from voxpath.grid._layers import Layers
from voxpath.grid._nodes import plain_node
from voxpath.grid.boxes import Box, Cell

_BLOCK_CELLS = 1 << 18


def nearest_open(layers: Layers, given: Any) -> Cell | None:
    """Look in a box around the point, doubling it until it holds all that could be nearer."""
    try:
        point = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        point = np.empty(0)
    if point.shape != (len(layers.shape),) or not (np.abs(point) < 1e15).all():
        count = IN_WORDS[len(layers.shape)]
        raise ValueError(
            f"point must be {count} finite numbers, in index units, not {brief(given)}"
        )
    rounded = tuple(map(round, point.tolist()))
    if list(rounded) == point.tolist() and plain_node(layers, rounded):
        return rounded  # the point is the centre of a usable cell
    metric, last = layers.metric, np.subtract(layers.shape, 1)
    inside = point.clip(0, last)
    outside, reach = float(metric.lengths(point - inside)), metric.heights.min()
    while True:
        low = np.floor(inside - reach / metric.heights).clip(0, last).astype(int)
        high = np.ceil(inside + reach / metric.heights).clip(0, last).astype(int)
        box = boxes.spanning(low.tolist(), high.tolist())
        least, cell = _nearest_in(layers, box, point)
        # No cell outside the box is nearer than this. At right angles, `inside` is the grid's
        # nearest place to the point.
        beyond = reach - outside if metric.shear else math.hypot(outside, reach)
        if least <= beyond or box == boxes.whole(layers.shape):
            return cell
        reach *= 2


def _nearest_in(layers: Layers, box: Box, point: NDArray[np.float64]) -> tuple[float, Cell | None]:
    """Return the least distance to a usable cell of a box, and the first that has it."""
    least, nearest = math.inf, None
    for part in boxes.blocks_in(box, _BLOCK_CELLS):
        cells = np.argwhere(layers.usable_cells(part)) + boxes.corner(part)
        lengths = layers.metric.lengths(cells - point)
        if lengths.min(initial=math.inf) < least:
            least, nearest = float(lengths.min()), tuple(cells[lengths.argmin()].tolist())
    return least, nearest
