"""The line along the middle of a passage, with its radius at each point.

`routes` chooses the passages, `centring` moves each route onto their axis, and `mending` keeps the
result out of rock. Here the stretches are joined and measured.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from voxpath._limits import check_size
from voxpath._messages import brief
from voxpath.frame import Frame
from voxpath.grid import Grid, Route, checks
from voxpath.grid.clearance import clearance_of
from voxpath.grid.metric import Metric
from voxpath.grid.moves import Neighbours
from voxpath.grid.reach import usable_among
from voxpath.grid.selection import Selection, select
from voxpath.results import Line
from voxpath.scene.centreline import polyline
from voxpath.scene.centreline.centring import Centring
from voxpath.scene.centreline.clearance import clearance_along
from voxpath.scene.centreline.ends import End
from voxpath.scene.centreline.mending import divided, mended
from voxpath.scene.centreline.polyline import Floats
from voxpath.scene.centreline.routes import Router, ends_in
from voxpath.scene.centreline.space import Faces, Space

# If the middle costs this many times as much as the route, the costs mark the passage.
_DEAREST_MIDDLE = 2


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
    check_size(grid.shape, 13 if grid.has_costs else 9)
    is_open, metric = grid.passable, Metric(grid.spacing, grid.shear)
    faces = _named_faces(start) | _named_faces(goal)
    space = Space(is_open, clearance_of(is_open, metric, faces), metric)
    router = Router(grid, space, neighbours)
    routes = router.routes(stops, closest)
    if not routes or (len(routes) < len(stops) - 1 and not closest):
        return None
    rows, faces = _joined(grid, space, router, routes, stops, faces)

    count = len(space.axes)
    so_far = polyline.along(rows[:, :count])
    missed = None if ends_in(routes[-1], stops[len(routes)]) else stops[len(routes)]
    missed = stops[len(routes) + 1] if not missed and len(routes) < len(stops) - 1 else missed
    if so_far[-1] > farthest:
        if not closest:
            return None
        rows, missed = rows[so_far <= farthest], missed or goal
    return _measured(space, frame, rows[:, :count], rows[:, -1], faces, missed)


def _checked_via(via: Any, grid: Grid) -> list[Selection]:
    if isinstance(via, str) or not isinstance(via, Iterable) or getattr(via, "ndim", 1) == 0:
        raise ValueError(f"via must be a sequence of cells, not {brief(via)}")
    given = list(via)
    if given and all(isinstance(part, Real | slice) for part in given):
        given = [tuple(given)]  # one bare cell or slice
    stops = [select(cells, grid.shape, "via point") for cells in given]
    for stop in stops:
        usable_among(grid, stop, "via point")  # refuses one in rock by its own name
    return stops


def _planes(cells: Selection) -> list[tuple[int, int]]:
    """Return the axis and index of each slice that is a whole plane of the grid."""
    planes = []
    for spans in map(cells.ranges, cells.slices):
        partial = [axis for axis, span in enumerate(spans) if len(span) < cells.shape[axis]]
        if len(partial) == 1 and len(spans[partial[0]]) == 1:
            planes.append((partial[0], spans[partial[0]][0]))
    return planes


def _named_faces(cells: Selection) -> Faces:
    planes = _planes(cells)
    return frozenset((axis, -bool(at)) for axis, at in planes if at in (0, cells.shape[axis] - 1))


def _joined(
    grid: Grid,
    space: Space,
    router: Router,
    routes: list[Route],
    stops: list[Selection],
    named_faces: Faces,
) -> tuple[Floats, Faces]:
    """Return the rows of the whole line, and the faces that are not its walls."""
    count, costs, faces = len(space.axes), grid.cost, named_faces
    ways = [router.points_of(route) for route in routes]

    def is_dear(points: Floats, way: Floats) -> bool:
        if costs is None or not (is_held := space.holds(points)).any():
            return False
        on_line, on_way = (costs[tuple(space.cells(at).T)].mean() for at in (points[is_held], way))
        return bool(on_line > _DEAREST_MIDDLE * on_way)

    stretches = []
    for route, way, pair in zip(routes, ways, pairwise(stops), strict=False):
        first, last = (_end(space, *both) for both in zip(route.cells[[0, -1]], pair, strict=True))
        centring = Centring(space, way, first, last)
        found = None if router.follows_costs or count < 2 else centring.centred()
        if found is None or is_dear(found[0][:, :count], way):
            found = centring.uncentred()
        stretches.append(found[0])
        faces |= found[1]

    # Each stretch finds the middle at a via point for itself, so the two are a little apart.
    for before, after in pairwise(stretches):
        if polyline.lengths(before[-1, :count] - after[0, :count]) < space.longest_side:
            before[-1, :count] = after[0, :count] = (before[-1, :count] + after[0, :count]) / 2
    # From here on there is one route, and places count along all of it.
    offsets = np.cumsum([0, *map(len, ways)])
    for rows, offset in zip(stretches, offsets, strict=False):
        rows[:, count] += offset
    rows = divided(space, np.concatenate(stretches))
    return divided(space, mended(space, rows, np.concatenate(ways), grid.radius, faces)), faces


def _end(space: Space, cell: Any, given: Selection) -> End:
    axes = (axis for axis, at in _planes(given) if cell[axis] == at)
    return End(space.points(cell), next(axes, None))


def _measured(
    space: Space,
    frame: Frame,
    points: Floats,
    radii: Floats,
    faces: Faces,
    missed: Selection | None,
) -> Line:
    indices, so_far = space.indices(points).round(12) + 0.0, polyline.along(points)
    clearance, length, gap = clearance_along(space, points, faces), float(so_far[-1]), 0.0
    if missed:
        gaps = space.metric.lengths(missed.in_order() - indices[-1])
        # A gap of 0 would say that it arrives, as a loop that is cut off at its start does not.
        gap = float(gaps.min(initial=math.inf)) or space.step
    clearance = clearance.astype(np.float32)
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
