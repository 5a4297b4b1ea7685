"""The cell of some set that is nearest to a point, in a straight line."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import boxes
from voxpath.grid.boxes import Cell, CellsIn, Shape
from voxpath.grid.metric import Metric

_BLOCK_CELLS = 1 << 18
_ROUNDING = 1e-14  # well above that of a few sums and products in float64


def nearest_cell(
    cells_in: CellsIn, shape: Shape, metric: Metric, point: NDArray[np.float64], farthest: float
) -> Cell | None:
    """Look in a box around the point, doubling it until it holds all that could be nearer.

    Of cells that tie, the first in index order wins. One beyond `farthest` need not be found.
    """
    inside = point.clip(0, np.subtract(shape, 1))
    outside, reach, searched = float(metric.lengths(point - inside)), metric.heights.min(), None
    # At right angles, `inside` is the grid's nearest place to the point. The box then holds each
    # cell whose squared distance is at most reach² more, and is thin where the point lies far out.
    gaps = np.abs(point - inside) * metric.spacing * (metric.shear is None)
    while True:
        depths = reach * (reach / (np.hypot(gaps, reach) + gaps))
        if (box := boxes.around(inside, depths / metric.heights, shape)) != searched:
            searched, nearest = box, np.empty((0, len(shape)), int)
            for part in boxes.blocks_in(box, _BLOCK_CELLS):
                cells = np.argwhere(cells_in(part)) + boxes.corner(part)
                nearest = _nearest_of(np.concatenate([nearest, cells]), metric, point)
        if metric.shear:
            beyond = reach - outside
            is_sure = (metric.lengths(nearest - point) < beyond).any()
        else:
            beyond, runs = math.hypot(outside, reach), np.abs(nearest - inside) * metric.spacing
            is_sure = ((runs * (runs + 2 * gaps)).sum(axis=1) < reach**2).any()
        if is_sure or box == boxes.whole(shape):
            return tuple(nearest[0].tolist()) if len(nearest) else None
        if beyond > farthest:
            return None
        reach *= 2


def _nearest_of(cells: NDArray[Any], metric: Metric, point: NDArray[np.float64]) -> NDArray[Any]:
    """Return a list of the nearest cell alone, or of none if there are none.

    Far from the point, distances differ by less than their rounding. So this compares differences
    of their squares, and settles what is still in doubt with exact fractions.
    """
    sides = np.divide(metric.spacing, max(metric.spacing))
    products = metric.products * np.outer(sides, sides)
    for _ in range(2):  # the second time from a cell that is nearly the best, so with less doubt
        if len(cells) < 2:
            return cells
        steps, sums = cells - cells[0], cells + cells[0] - 2 * point
        leads = (steps @ products * sums).sum(axis=1)
        doubts = _ROUNDING * (np.abs(steps) @ np.abs(products) * np.abs(sums)).sum(axis=1)
        kept = np.flatnonzero(leads - doubts <= (leads + doubts).min())
        cells = cells[kept[leads[kept].argsort()]]
    if len(cells) < 2:
        return cells
    exact = np.vectorize(Fraction, [object])
    runs = (cells.astype(object) - exact(point)) * exact(metric.spacing)
    squares = (runs @ exact(metric.products) * runs).sum(axis=1)
    return np.array([min(zip(squares, cells.tolist(), strict=True))[1]])
