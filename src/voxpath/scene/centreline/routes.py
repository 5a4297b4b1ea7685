"""The routes that a centreline begins as: of least cost, at 1 / clearance² a cell.

They settle which passages the line takes. There is one from each given point to the next.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import Grid, Route, boxes
from voxpath.grid.moves import Neighbours
from voxpath.grid.radius import ALREADY_ERODED
from voxpath.grid.selection import Cells, Selection
from voxpath.scene.centreline.ends import hook_size
from voxpath.scene.centreline.mending import divided
from voxpath.scene.centreline.polyline import Floats, lengths
from voxpath.scene.centreline.space import Space

_WIDEST_PLUG = 8  # in radii of the ball that fits there; anything wider is no passage


class Router:
    def __init__(self, grid: Grid, space: Space, neighbours: Neighbours) -> None:
        self._space, costs = space, grid.cost
        # With no rock, costs are all that marks the passage.
        self.follows_costs = costs is not None and bool(space.is_open.all())
        self._costs = np.ones(grid.shape, np.float32) if costs is None else costs
        if not self.follows_costs and np.isfinite(space.clearance.flat[0]):
            try:
                # A cost that overflowed would pass for rock.
                with np.errstate(over="raise", under="raise"):
                    for _ in range(2):  # in place, to save an array of squares
                        np.divide(self._costs, space.clearance, self._costs, where=space.is_open)
            except FloatingPointError:
                raise ValueError(
                    "the centreline's costs are too large or too small; "
                    "rescale the spacing or costs"
                ) from None
        self._rules: dict[str, Any] = {
            "neighbours": neighbours,
            "cut_corners": grid.cut_corners,
            "spacing": grid.spacing,
            "shear": grid.shear,
        }

    def routes(
        self, stops: list[Selection], closest: bool, usable: NDArray[np.bool_] | None = None
    ) -> list[Route]:
        """Return a route to each stop after the first, as far as they can be reached.

        Given the cells that are `usable` by a ball, the routes are that ball's.
        """
        cells, radius = (self._space.is_open, 0) if usable is None else (usable, ALREADY_ERODED)
        self._grid = Grid(cells, cost=self._costs, radius=radius, **self._rules)
        found: list[Route] = []
        start: Cells = stops[0]
        for stop in stops[1:]:
            if not (route := self._grid.route(start, stop, closest=closest)):
                break
            if found:
                found[-1], route = self._without_turning_back(found[-1], route)
            found.append(route)
            if not ends_in(route, stop):
                break
            start = route.cells[-1]
        return found

    def points_of(self, route: Route) -> Floats:
        return divided(self._space, self._space.points(route.cells))

    def _without_turning_back(self, before: Route, after: Route) -> tuple[Route, Route]:
        """If one route leaves a stop the way the other came, send one round by any other way."""
        plug = self._shared_passage(self.points_of(before)[::-1], self.points_of(after))
        if plug is None:
            return before, after
        plug = plug[self._grid.sees(plug, plug)]  # only these may be opened again
        self._grid.edit(plug, passable=False)
        new_before, new_after = map(self._searched_again, (before, after))
        self._grid.edit(plug, passable=True, cost=self._costs[tuple(plug.T)])
        pairs = [(before, new_after)] if new_after else []
        pairs += [(new_before, after)] if new_before else []
        return min(pairs, key=lambda pair: pair[0].length + pair[1].length, default=(before, after))

    def _searched_again(self, route: Route) -> Route | None:
        start, goal = (tuple(cell) for cell in route.cells[[0, -1]].tolist())
        if all(self._grid.sees(cell, cell) for cell in (start, goal)):  # so both are still usable
            return self._grid.route(start, goal)
        return None

    def _shared_passage(self, first: Floats, second: Floats) -> NDArray[np.intp] | None:
        """Given two routes from one stop, return cells that close any passage they share."""
        space, balls = self._space, self._space.ball_radii(first)
        hook = hook_size(space, first, balls)
        span = int((balls[hook] + space.longest_side) / space.step) + 1
        if hook + span >= len(first) - 1 or len(space.axes) < 2:
            return None
        point, ball = first[hook + span], balls[hook + span]
        if lengths(second - point).min() > ball + space.step / 2:
            return None
        way = first[: hook + 2 * span + 1][-1] - first[hook]
        cell = space.cells(point[None])[0]
        margins = np.ceil(_WIDEST_PLUG * (ball + space.longest_side) / space.metric.heights)
        around = boxes.spanning(cell.tolist(), cell.tolist())
        box = boxes.widened(around, margins.astype(int).tolist(), space.is_open.shape)
        rises = space.edges @ way
        heights = sum((at - cell[axis]) * rises[axis] for axis, at in enumerate(np.ogrid[box]))
        # No step can pass all the cells that a plane touches.
        sheet = space.is_open[box] & (np.abs(heights) <= np.abs(rises).sum() * 0.501)
        joined = Grid(sheet).field(cell - boxes.corner(box)).distances < np.inf
        cells = np.argwhere(joined) + boxes.corner(box)
        return None if (np.abs(cells - cell) >= margins).any() else cells


def ends_in(route: Route, cells: Selection) -> bool:
    last = route.cells[-1].tolist()
    return not cells.within(boxes.spanning(last, last)).is_empty
