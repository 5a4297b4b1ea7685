"""A centreline through several stops: its stretches are found, centred, joined and mended."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import Grid, Route, boxes
from voxpath.grid.faces import Faces, named_whole
from voxpath.grid.moves import Neighbours
from voxpath.grid.radius import usable
from voxpath.grid.selection import Selection, select
from voxpath.scene.centreline.centring import Centring
from voxpath.scene.centreline.ends import End, end_at
from voxpath.scene.centreline.mending import divided, mended
from voxpath.scene.centreline.polyline import Floats, lengths
from voxpath.scene.centreline.routes import Router, ends_in
from voxpath.scene.centreline.space import Space

# If the middle costs this many times as much as the route, the costs mark the passage.
_DEAREST_MIDDLE = 2


class Trace(NamedTuple):
    points: Floats
    radii: Floats
    open_faces: Faces
    missed: Selection | None  # with `closest`, the stop that it did not reach


class Tracer:
    """`stops` are the start, the via points and the goal."""

    def __init__(
        self, grid: Grid, space: Space, neighbours: Neighbours, stops: list[Selection]
    ) -> None:
        self._grid, self._space, self._stops = grid, space, stops
        self._router = Router(grid, space, neighbours)
        self._faces = named_whole(stops[0], stops[-1])
        self._count, self._costs = len(space.axes), grid.cost

    def trace(self, closest: bool) -> Trace | None:
        space, stops, radius = self._space, self._stops, self._grid.radius
        routes = self._router.routes(stops, closest)
        if not routes or (len(routes) < len(stops) - 1 and not closest):
            return None
        ends = self._ends_of(routes, stops)
        stretches = self._stretches(routes, ends)
        if radius:
            # Only now is it known where the ends move to, and which faces are not walls.
            fits = usable(space.is_open, space.metric, radius, self._faces)
            middles = [stretches[0][0], *(rows[-1] for rows in stretches)]
            stops = list(stops)
            for at, middle in enumerate(middles):
                if at == 0 or ends_in(routes[at - 1], stops[at]):
                    stops[at] = self._usable_stop(stops[at], middle[: self._count], fits)
            routes = self._router.routes(stops, closest, fits)
            if not routes or (len(routes) < len(stops) - 1 and not closest):
                return None
            given, ends = ends, self._ends_of(routes, stops)
            for at, (stop, original) in enumerate(zip(stops, self._stops, strict=True)):
                if stop is not original and at < len(ends):
                    has_arrived = at == 0 or ends_in(routes[at - 1], stop)
                    ends[at] = given[at] if has_arrived else ends[at]
            stretches = self._stretches(routes, ends)
        rows, reached = self._joined(stretches, routes), len(routes)
        reached += ends_in(routes[-1], stops[reached])
        missed = self._stops[reached] if reached < len(stops) else None
        return Trace(rows[:, : self._count], rows[:, -1], self._faces, missed)

    def _ends_of(self, routes: list[Route], stops: list[Selection]) -> list[End]:
        cells = [routes[0].cells[0], *(route.cells[-1] for route in routes)]
        return [end_at(self._space, cell, stop) for cell, stop in zip(cells, stops, strict=False)]

    def _usable_stop(self, stop: Selection, middle: Floats, fits: NDArray[np.bool_]) -> Selection:
        """Leave out the cells that are too near rock. If all are, take one by the stop's middle."""
        space = self._space
        if fits[tuple(stop.listed.T)].all():
            return stop
        if (cells := stop.as_mask() & fits).any():
            return Selection(stop.shape, mask=cells)
        cell = space.cells(middle[None])[0].tolist()
        box = boxes.widened(boxes.spanning(cell, cell), [1] * len(cell), stop.shape)
        near = np.argwhere(fits[box]) + boxes.corner(box)
        offsets = space.points(near) - middle
        sizes = np.where(space.sees(middle, space.points(near)), lengths(offsets), np.inf)
        if sizes.min(initial=np.inf) < np.inf:
            cell = near[sizes.argmin()].tolist()
        # As a slice, which is left out and not refused if the ball does not fit even there.
        return select(boxes.spanning(cell, cell), stop.shape, "end")

    def _stretches(self, routes: list[Route], ends: list[End]) -> list[Floats]:
        """Return the line of each route, and note the faces by which its passage leaves."""
        stretches = []
        for route, (first, last) in zip(routes, pairwise(ends), strict=True):
            way = self._router.points_of(route)
            centring = Centring(self._space, way, first, last)
            has_middle = self._count > 1 and not self._router.follows_costs
            rows, faces = centring.centred() if has_middle else centring.uncentred()
            if has_middle and self._is_dear(rows[:, : self._count], way):
                rows, faces = centring.uncentred()
            stretches.append(rows)
            self._faces |= faces
        return stretches

    def _is_dear(self, points: Floats, way: Floats) -> bool:
        points = points[self._space.holds(points)]
        if (costs := self._costs) is None or not len(points):
            return False
        on_line, on_way = (costs[tuple(self._space.cells(at).T)].mean() for at in (points, way))
        return bool(on_line > _DEAREST_MIDDLE * on_way)

    def _joined(self, stretches: list[Floats], routes: list[Route]) -> Floats:
        space, count = self._space, self._count
        # Each stretch finds the middle at a via point for itself, so the two are a little apart.
        for before, after in pairwise(stretches):
            if lengths(before[-1, :count] - after[0, :count]) < space.longest_side:
                before[-1, :count] = after[0, :count] = (before[-1, :count] + after[0, :count]) / 2
        # From here on there is one route, and places count along all of it.
        ways = list(map(self._router.points_of, routes))
        for rows, offset in zip(stretches, np.cumsum([0, *map(len, ways)]), strict=False):
            rows[:, count] += offset
        rows = divided(space, np.concatenate(stretches))
        rows = mended(space, rows, np.concatenate(ways), self._grid.radius, self._faces)
        return divided(space, rows)
