"""The line along the middle of a passage: the route of least cost, at 1 / clearance² a cell."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.frame import Frame
from voxpath.grid import Grid, Route, checks
from voxpath.grid.metric import Metric
from voxpath.grid.moves import Neighbours
from voxpath.grid.selection import Selection
from voxpath.results import Line
from voxpath.scene.lines import line_of, with_clearance


def centreline(
    grid: Grid,
    frame: Frame,
    neighbours: Neighbours,
    start: Selection,
    goal: Selection,
    limit: float | None,
    closest: bool,
) -> Line | None:
    farthest, clearance = checks.checked_limit(limit), grid.clearance()
    route = _centred(grid, neighbours, clearance).route(start, goal, closest=closest)
    if route is None or (route.geometric_length > farthest and not closest):
        return None
    cells, length, metric = route.cells, route.geometric_length, Metric(grid.spacing, grid.shear)
    if length > farthest:
        along = line_of(route, frame, metric, has_costs=False).along
        cells, length = cells[along <= farthest], float(along[along <= farthest][-1])
    line = line_of(Route(cells, length, length), frame, metric, False, goal if closest else None)
    return with_clearance(replace(line, is_centreline=True), lambda at: clearance[tuple(at.T)])


def _centred(grid: Grid, neighbours: Neighbours, clearance: NDArray[np.float32]) -> Grid:
    check_size(grid.shape, 9 if grid.has_costs else 5)
    is_open, costs = grid.passable, grid.cost
    if np.isfinite(clearance.flat[0]):  # with no rock there is no middle
        costs = np.ones(grid.shape, np.float32) if costs is None else costs
        try:
            # A cost that overflowed would pass for rock.
            with np.errstate(over="raise", under="raise"):
                for _ in range(2):  # in place, to save an array of squares
                    np.divide(costs, clearance, out=costs, where=is_open)
        except FloatingPointError:
            raise ValueError(
                "the centreline's costs are too large or too small; rescale the spacing or costs"
            ) from None
    return Grid(
        is_open,
        neighbours=neighbours,
        cut_corners=grid.cut_corners,
        spacing=grid.spacing,
        shear=grid.shear,
        cost=costs,
        radius=grid.radius,
    )
