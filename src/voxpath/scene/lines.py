"""From a route to a line: its points, how far along each is, and the room around it."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxpath.frame import Frame
from voxpath.grid import Grid, Route, boxes
from voxpath.grid.legs import pieces
from voxpath.grid.metric import Metric
from voxpath.grid.selection import Selection
from voxpath.grid.wrapping import Wrap, shorter_offsets
from voxpath.results import Line


def line_of(
    route: Route,
    frame: Frame,
    metric: Metric,
    has_costs: bool,
    goal: Selection | None = None,
    wrap: Wrap = (),
) -> Line:
    """Give the `goal` if the route may stop short of it."""
    cells = route.cells
    along = np.zeros(len(cells))
    lengths = metric.lengths(cells[1:] - cells[:-1]) if route.legs is None else route.legs["length"]
    lengths.cumsum(out=along[1:])
    gap = 0.0 if goal is None else gap_between(cells[-1], goal, metric, wrap)
    points = np.full(cells.shape, np.nan) if frame.place_needed else frame.to_world(cells)
    return Line(**vars(route), points=points, along=along, gap=gap, cost_weighted=has_costs)


def gap_between(cell: NDArray[np.integer], goal: Selection, metric: Metric, wrap: Wrap) -> float:
    """Return the straight distance from a cell to the nearest goal."""
    if not goal.within(boxes.spanning(cell.tolist(), cell.tolist())).is_empty:
        return 0.0
    offsets = shorter_offsets(goal.in_order() - cell, goal.shape, wrap)
    return float(metric.lengths(offsets).min(initial=math.inf))


def with_clearance(
    line: Line, grid: Grid, look_up: Callable[[NDArray[np.integer]], NDArray[np.float32]]
) -> Line:
    offsets = np.diff(line.cells, axis=0) if line.legs is None else line.legs["offset"].copy()
    if line.legs is not None:  # a link, a leap or a walker's step does not go straight
        offsets[line.legs["is_link"] | (grid.moves is not None)] = 0
    unrolled = np.vstack([0 * line.cells[:1], offsets]).cumsum(axis=0)
    crossed, legs, shares = pieces(unrolled)
    crossed = (crossed - unrolled[legs] + line.cells[legs]) % grid.shape
    at_points, inside = np.split(look_up(np.concatenate([line.cells, crossed])), [len(line.cells)])
    mean = (
        np.average(inside, weights=shares * np.diff(line.along)[legs]) if line.along[-1] else None
    )
    least = float(inside.min(initial=at_points.min()))
    mean_clearance = least if mean is None else float(mean)
    return replace(line, clearance=at_points, least_clearance=least, mean_clearance=mean_clearance)
