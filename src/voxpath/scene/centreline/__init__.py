"""The line along the middle of a passage, with its radius at each point.

`tracing` finds it in three steps: `routes` chooses the passages, `centring` moves each route onto
their axis, and `mending` keeps the result out of rock. Here it is measured.
"""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from voxpath._limits import check_size
from voxpath._messages import brief
from voxpath.frame import Frame
from voxpath.grid import Grid, checks
from voxpath.grid.clearance import clearance_of
from voxpath.grid.faces import named_whole
from voxpath.grid.metric import Metric
from voxpath.grid.moves import Neighbours
from voxpath.grid.selection import Selection, refuse, select
from voxpath.results import Line
from voxpath.scene.centreline import polyline
from voxpath.scene.centreline.clearance import clearance_along
from voxpath.scene.centreline.space import Space
from voxpath.scene.centreline.tracing import Trace, Tracer


def centreline(
    grid: Grid,
    frame: Frame,
    neighbours: Neighbours,
    start: Selection,
    goal: Selection,
    via: Any,
    limit: float | None,
    closest: bool,
) -> Line | None:
    farthest, stops = checks.checked_limit(limit), [start, *_checked_via(via, grid), goal]
    check_size(grid.shape, 13 if grid.has_costs else 9)  # clearance, costs and open cells
    is_open, metric = grid.passable, Metric(grid.spacing, grid.shear)
    for stop in stops[1:-1]:
        refuse(stop.listed, ~is_open[tuple(stop.listed.T)], "via point", "is in rock")
    space = Space(is_open, clearance_of(is_open, metric, named_whole(start, goal)), metric)
    if not (trace := Tracer(grid, space, neighbours, stops).trace(closest)):
        return None
    if not (is_kept := polyline.along(trace.points) <= farthest).all():
        if not closest:
            return None
        points, radii = trace.points[is_kept], trace.radii[is_kept]
        trace = Trace(points, radii, trace.open_faces, trace.missed or goal)
    return _measured(space, frame, trace)


def _checked_via(via: Any, grid: Grid) -> list[Selection]:
    via = () if via is None else via
    if isinstance(via, str) or not isinstance(via, Iterable) or getattr(via, "ndim", 1) == 0:
        raise ValueError(f"via must be a sequence of cells, not {brief(via)}")
    given = list(via)
    if given and all(isinstance(part, Real | slice) for part in given):
        given = [tuple(given)]  # one bare cell or slice
    return [select(cells, grid.shape, "via point") for cells in given]


def _measured(space: Space, frame: Frame, trace: Trace) -> Line:
    points, radii, faces, missed = trace
    indices, so_far = space.indices(points).round(12) + 0.0, polyline.along(points)
    clearance = clearance_along(space, points, faces).astype(np.float32)
    length, gap = float(so_far[-1]), 0.0
    if missed:
        gaps = space.metric.lengths(missed.in_order() - indices[-1])
        # A gap of 0 would say that it arrives, as a loop that is cut off at its start does not.
        gap = float(gaps.min(initial=math.inf)) or space.step
    mean = np.trapezoid(clearance, so_far) / length if length else clearance[0]
    return Line(
        space.cells(points).astype(np.int32),
        length,
        length,
        points=np.full(indices.shape, np.nan) if frame.place_needed else frame.to_world(indices),
        along=so_far,
        clearance=clearance,
        least_clearance=float(clearance.min()),
        mean_clearance=float(mean),
        gap=gap,
        is_centreline=True,
        indices=indices,
        radius=np.maximum(radii.astype(np.float32), clearance),
    )
