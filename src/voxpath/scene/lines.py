"""From a route to a line: its points, how far along each is, and the room around it."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxpath.frame import Frame
from voxpath.grid import Route, boxes
from voxpath.grid.legs import pieces
from voxpath.grid.selection import Selection
from voxpath.results import Line


def line_of(route: Route, frame: Frame, has_costs: bool, goal: Selection | None = None) -> Line:
    """Give the `goal` if the route may stop short of it."""
    cells, gap = route.cells, 0.0
    along = np.zeros(len(cells))
    np.sqrt(np.square((cells[1:] - cells[:-1]) * frame.sides).sum(axis=1)).cumsum(out=along[1:])
    end = cells[-1].tolist()
    if goal is not None and goal.within(boxes.spanning(end, end)).is_empty:
        gaps = np.linalg.norm((goal.in_order() - end) * frame.sides, axis=1)
        gap = float(gaps.min(initial=math.inf))
    points = frame.to_world(cells)
    return Line(**vars(route), points=points, along=along, gap=gap, cost_weighted=has_costs)


def with_clearance(
    line: Line, look_up: Callable[[NDArray[np.integer]], NDArray[np.float32]]
) -> Line:
    crossed, legs, shares = pieces(line.cells)
    at_points, inside = np.split(look_up(np.concatenate([line.cells, crossed])), [len(line.cells)])
    mean = np.average(inside, weights=shares * np.diff(line.along)[legs]) if line.steps else None
    least = float(inside.min(initial=at_points[0]))
    mean_clearance = least if mean is None else float(mean)
    return replace(line, clearance=at_points, least_clearance=least, mean_clearance=mean_clearance)
