"""The ends of a line. Each moves across to the middle of its passage, and never along it."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.grid.faces import Faces, named_whole
from voxpath.grid.selection import Selection
from voxpath.scene.centreline import polyline
from voxpath.scene.centreline.polyline import Floats, lengths, unit
from voxpath.scene.centreline.space import Space

# A line at a smaller angle than this sine, 20 degrees, runs along a plane and does not cross it.
_LEAST_CROSSING = 0.35
# A route from a wall first gains clearance as fast as it goes. Below this rate it has turned.
_CLIMBING = 0.3
_DEEPEST_CORNER = 1.75  # a cube's, from the centre of its ball, in radii


class End(NamedTuple):
    point: Floats  # as it was given
    plane: int | None  # if it was given as a whole plane of cells, the axis across that


def end_at(space: Space, cell: NDArray[np.integer], given: Selection) -> End:
    """Return the end of a route at this cell, which is one of those given."""
    for spans in map(given.ranges, given.slices):
        partial = [axis for axis, span in enumerate(spans) if len(span) < given.shape[axis]]
        if len(partial) == 1 and list(spans[partial[0]]) == [cell[partial[0]]]:
            return End(space.points(cell), partial[0])
    faces = (
        axis for axis, end in sorted(named_whole(given)) if cell[axis] == end % given.shape[axis]
    )
    return End(space.points(cell), next(faces, None))


def hook_size(space: Space, route: Floats, balls: Floats) -> int:
    """Return how many of a route's first points only lead from the wall to the middle."""
    gone = lengths(route - route[0])
    gain = balls - _CLIMBING * gone
    has_turned = gain < np.maximum.accumulate(gain) - space.longest_side
    has_turned |= gone > _DEEPEST_CORNER * balls + 3 * space.longest_side
    return int(gain[: has_turned.argmax() if has_turned.any() else None].argmax())


def trimmed_size(space: Space, route: Floats, balls: Floats, hook: int, most: int) -> int:
    """Return how many first points to drop, such that a straight line can take their place.

    That is the hook and a little more, where the route still turns, unless rock is in the way.
    """
    ahead = int((balls[hook] + 2 * space.longest_side) / space.step)
    for size in (min(hook + ahead, most), hook, hook // 2):
        way = unit(route[min(size + ahead, len(route) - 1)] - route[size])
        # Stop short, since a flat end may be tilted, or a staircase.
        back = max((route[size] - route[0]) @ way - max(space.longest_side, balls[hook] / 3), 0)
        foot = route[size] - back * way
        is_near = lengths(foot - route[0]) < 1.5 * (balls[hook] + space.longest_side)
        has_room = space.ball_radii(foot[None])[0] > balls[0] - space.longest_side / 2
        aside = route[min(hook, size)] - route[size]
        keeps_on = lengths(aside - (aside @ way) * way) < (balls[hook] + space.longest_side) / 3
        # The route took a face for a wall, and so does not show how wide the passage is there.
        leaves = bool(exit_faces(space, foot, -way, 0)) and space.holds(foot[None])[0]
        is_clear = space.sees(foot, route[[size, min(2, size)]]).all()
        if is_clear and (leaves or (is_near and has_room and keeps_on)):
            return size
    return 0


def nearest_middle(space: Space, point: Floats) -> tuple[Floats, float]:
    """Climb from a point to where the clearance levels off. Return that, and its clearance."""
    rays = _all_ways(len(point))
    while True:
        ball = float(space.ball_radii(point[None])[0])
        runs = np.linspace(0, ball + 2 * space.longest_side, 5)[:, None]
        runs = np.minimum(runs, 0.9 * space.to_wall(np.broadcast_to(point, rays.shape), rays))
        near = (point + runs[..., None] * rays).reshape(-1, len(point))
        gains = space.ball_radii(near) - ball - _CLIMBING * runs.ravel()
        if gains.max() < space.step / 10:
            return point, ball
        point = near[gains.argmax()]


def passage_direction(space: Space, point: Floats, ball: float, fallback: Floats) -> Floats:
    """Return the way in which a passage is longest at a point, or else that of `fallback`."""
    rays = _all_ways(len(point))
    runs = space.to_wall(np.broadcast_to(point, rays.shape), rays)
    hits = rays * np.minimum(runs, 3 * (ball + space.step))[:, None]
    sizes, axes = np.linalg.eigh(hits.T @ hits)
    if sizes[-1] < 1.3 * sizes[-2] and fallback.any():  # a room, which has no direction
        return unit(fallback)
    return np.asarray(axes[:, -1] * (-1 if axes[:, -1] @ fallback < 0 else 1))


def _all_ways(count: int) -> Floats:
    """Return directions spread about evenly over a circle or a sphere."""
    offsets = np.array(list(itertools.product(range(-3, 4), repeat=count)), float)
    return unit(offsets[np.abs(lengths(offsets) - 3) < 0.7])


def begun_at(space: Space, rows: Floats, end: End, overhang: float) -> Floats:
    """Cut or extend a line so that it begins level with the end, or `overhang` before that.

    Each row is a point, and then any values that go with it.
    """
    count = len(end.point)
    rows = rows[space.holds(rows[:, :count]).argmax() :]
    if len(rows) < 2:
        return rows
    points = rows[:, :count]
    tangents = polyline.tangents(points)
    past = ((points - end.point) * tangents).sum(axis=1) + overhang
    if end.plane is not None:
        normal = space.normals[end.plane]
        if abs(rate := tangents[0] @ normal) > _LEAST_CROSSING * lengths(normal):
            past = (points - end.point) @ normal / rate + overhang
    if past[0] > 0:
        room = space.to_wall(points[:1], -tangents[:1])[0] - space.step / 10
        if (extra := min(past[0], room)) < space.step * 1e-6:
            return rows
        rows = np.concatenate([rows[:1], rows])
        rows[0, :count] -= extra * tangents[0]
        return rows
    if not (is_kept := past > space.step * 1e-6).any():
        return rows[-1:]
    kept = int(is_kept.argmax())
    place = kept - past[kept] / (past[kept] - past[kept - 1])
    return np.concatenate([polyline.rows_at(rows, np.array([place])), rows[kept:]])


def exit_faces(space: Space, point: Floats, outwards: Floats, ball: float) -> Faces:
    """Return the faces of the grid through which the passage leaves, just beyond a line's end."""
    faces = set()
    for axis in space.axes.tolist():
        normal = space.normals[axis]
        per_length, index = float(lengths(normal)), point @ normal
        sine = outwards @ normal / per_length
        cells = space.shape[axis] - 1 - index if sine > 0 else index
        if abs(sine) > _LEAST_CROSSING and cells < 2 * (ball + space.longest_side) * per_length:
            faces.add((axis, -1 if sine > 0 else 0))
    return frozenset(faces)


def to_cap(space: Space, point: Floats, outwards: Floats) -> float:
    """Return the distance from a line's end to rock straight ahead, or inf."""
    to_edge, _ = space.to_edge(point[None], outwards[None])
    return float(space.to_rock(point[None], outwards[None], to_edge)[0])
