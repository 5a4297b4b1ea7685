"""Keeping a line out of rock. Where the smooth line is not legal, it falls back on its route."""

import numpy as np
from numpy.typing import NDArray

from voxpath.grid.faces import Faces
from voxpath.scene.centreline import polyline
from voxpath.scene.centreline.clearance import clearance_along
from voxpath.scene.centreline.polyline import Floats, lengths
from voxpath.scene.centreline.space import Space

_SEARCHED = 16  # points of the route round where a point came from; more in a wide passage


def are_legal(space: Space, points: Floats, radius: float, faces: Faces) -> NDArray[np.bool_]:
    """Tell for each segment whether a ball of this radius is sure to pass along it."""
    sizes, is_held = lengths(np.diff(points, axis=0)), space.holds(points)
    is_legal = is_held[:-1] & is_held[1:] & space.sees(points[:-1], points[1:])
    if radius:
        # Between two points that are this clear, no corner of rock can come within the radius.
        clearance = clearance_along(space, points, faces)
        is_legal &= np.minimum(clearance[:-1], clearance[1:]) >= np.hypot(radius, sizes / 2)
    return np.asarray(is_legal)


def mended(space: Space, rows: Floats, route: Floats, radius: float, faces: Faces) -> Floats:
    """Return a legal line. Each row is a point, its place on the route, and its radius."""
    count = route.shape[1]
    points, places = rows[:, :count], rows[:, count]
    is_legal = are_legal(space, points if len(rows) > 1 else points[[0, 0]], radius, faces)
    if is_legal.all():
        return rows

    def hop(row: int, earliest: int) -> int | None:
        """Return the route's nearest point, if the way to it is legal."""
        span = _SEARCHED + int(4 * rows[row, -1] / space.step)
        first = max(int(places[row]) - span, earliest)
        near = route[first : max(first, int(places[row])) + span]
        place = first + int(lengths(near - points[row]).argmin())
        way = divided(space, np.array([points[row], route[place]]))
        way = way if len(way) > 1 else way[[0, 0]]
        return place if are_legal(space, way, radius, faces).all() else None

    numbers = np.arange(len(route))
    on_route = np.column_stack([route, numbers, np.interp(numbers, places, rows[:, -1])])
    parts: list[Floats] = []
    begun, joined = 0, 0  # the row at which the line was last taken up, and the route's place then
    for fault in np.flatnonzero(~is_legal).tolist():
        if fault < begun:
            continue
        hops = ((row, hop(row, joined)) for row in range(fault, begun - 1, -1))
        last, left = next((pair for pair in hops if pair[1] is not None), (begun - 1, joined))
        assert left is not None
        parts.append(rows[begun : last + 1])
        hops = ((row, hop(row, left)) for row in range(fault + 1, len(rows)))
        to_the_end = len(rows), len(route) - 1
        begun, rejoined = next((pair for pair in hops if pair[1] is not None), to_the_end)
        assert rejoined is not None
        parts.append(on_route[left : rejoined + 1])
        joined = rejoined
    return np.concatenate([*parts, rows[begun:]])


def divided(space: Space, rows: Floats) -> Floats:
    """Add points until none is over a cell from the next, and drop any that repeats."""
    count = len(space.axes)
    changes = np.diff(rows[:, :count], axis=0)
    in_cells = np.abs(space.indices(changes)).max(axis=1)
    sizes = np.maximum(lengths(changes) / space.step, in_cells)
    return polyline.rows_at(rows, polyline.dividing_places(sizes - 1e-9))
