"""From a route near the middle of a passage to a smooth line along its axis.

Each round moves the points to the middles of their cross-sections, smooths them, and puts the ends
level with those that were given. A line is an array with a row for each point: its coordinates,
then its place on the route, and at last its radius.
"""

import numpy as np

from voxpath.grid.faces import Faces
from voxpath.scene.centreline import ends, polyline
from voxpath.scene.centreline.ends import End
from voxpath.scene.centreline.polyline import Floats, lengths
from voxpath.scene.centreline.sections import Sections
from voxpath.scene.centreline.space import Space

_MOST_ROUNDS = 8
_SETTLED = 0.03  # the move, in steps, below which the rounds stop
# Smoothing spans enough cells to hide the staircase, and more in a wide passage, whose sections
# would otherwise cross at a bend.
_SPAN_IN_CELLS, _SPAN_IN_RADII = 2.0, 0.7
_LONGEST_SPAN = 32  # in points; the equations lose six digits with each factor of ten
_LEAST_WEIGHT = 1e-3  # holds a point where it is, if its section says nothing


class Centring:
    """The work on one stretch, between two ends. `route` has points at most a step apart."""

    def __init__(self, space: Space, route: Floats, first: End, last: End) -> None:
        self._space, self._route, self._ends = space, route, (first, last)
        self._count = route.shape[1]
        balls = space.ball_radii(route)
        hook, other = (ends.hook_size(space, route[::way], balls[::way]) for way in (1, -1))
        low, high = sorted([hook, len(route) - 1 - other])
        self._places, self._route_balls = np.arange(low, high + 1), balls[low : high + 1]

    def centred(self) -> tuple[Floats, Faces]:
        """Return the line along the axis, and the faces through which the passage leaves."""
        rows, overhang = self._first_guess()
        for _ in range(_MOST_ROUNDS):
            if len(rows := self._between_ends(rows, overhang)) < 2:
                break
            before = rows[:, : self._count].copy()
            balls = self._balls(rows)
            sections, _, to_caps = self._survey(before, balls)
            moves, weights = sections.middles(to_caps.min(axis=0) < balls + self._space.step)
            rows = self._smoothed(rows, moves, weights + _LEAST_WEIGHT, balls)
            moves = rows[:, : self._count] - before
            tangents = polyline.tangents(before)
            across = moves - tangents * (moves * tangents).sum(axis=1, keepdims=True)
            if lengths(across).max() < _SETTLED * self._space.step:
                break
        rows, faces = self._with_radii(self._between_ends(rows, overhang))
        return self._cut(rows, 0) if overhang else rows, faces

    def uncentred(self) -> tuple[Floats, Faces]:
        """Return the route itself, with only its staircase smoothed away."""
        rows = self._evenly(np.column_stack([self._route, np.arange(len(self._route))]))
        weights = np.ones(len(rows))
        weights[[0, -1]] = 1e9
        if self._count > 1:
            rows = self._evenly(self._smoothed(rows, 0, weights, np.zeros(len(rows))))
        return self._with_radii(rows)

    def _first_guess(self) -> tuple[Floats, float]:
        """Return a line without the route's hooks, and how far to carry it past the ends."""
        space, route, places = self._space, self._route, self._places
        middle, ball = ends.nearest_middle(space, route[places[self._route_balls.argmax()]])
        is_near = lengths(route - middle).max() < 2.5 * ball + space.longest_side
        if len(places) * space.step < 2 * ball and is_near and space.sees(middle, route).all():
            # So short a route does not show which way the passage runs.
            way = ends.passage_direction(space, middle, ball, route[-1] - route[0])
            points = middle + np.outer([-1, 1], way) * space.step / 4
            self._route_balls = np.full(len(places), ball)
            return np.column_stack([points, places[[0, -1]]]), 2 * ball + space.longest_side
        # The route is still turning where a hook ends.
        turning = self._route_balls[[0, -1]] / space.step
        first, last = np.minimum(turning, len(places) / 4).astype(int)
        places = places[first : len(places) - last] if len(places) > 2 else np.arange(len(route))
        rows = self._evenly(np.column_stack([route[places], places]))
        return self._smoothed(rows, 0, np.ones(len(rows)), self._balls(rows)), 0

    def _evenly(self, rows: Floats) -> Floats:
        places = polyline.even_places(rows[:, : self._count], self._space.step)
        return polyline.rows_at(rows, places)

    def _cut(self, rows: Floats, overhang: float) -> Floats:
        for end in self._ends:
            rows = ends.begun_at(self._space, rows, end, overhang)[::-1]
        return rows

    def _between_ends(self, rows: Floats, overhang: float) -> Floats:
        return self._evenly(self._cut(rows, overhang))

    def _balls(self, rows: Floats) -> Floats:
        """Return the size of the passage at each point. A cap or a face must not lessen it."""
        on_route = np.interp(rows[:, self._count], self._places, self._route_balls)
        return np.maximum(on_route, self._space.ball_radii(rows[:, : self._count]))

    def _survey(self, points: Floats, balls: Floats) -> tuple[Sections, Faces, Floats]:
        """Return the sections, the open faces, and each point's distance from each end's cap."""
        space, tangents, so_far = self._space, polyline.tangents(points), polyline.along(points)
        open_faces, to_caps = [], []
        for at, way, distances in ((0, -1, so_far), (-1, 1, so_far[-1] - so_far)):
            faces = ends.exit_faces(space, points[at], way * tangents[at], balls[at])
            # Farther on, the passage may run along the same face, which is a wall there.
            open_faces.append((faces, distances < 4 * (balls[at] + space.longest_side)))
            to_caps.append(distances + ends.to_cap(space, points[at], way * tangents[at]))
        is_by_end = np.minimum(so_far, so_far[-1] - so_far) < 2 * balls + space.longest_side
        sections = Sections(space, points, tangents, balls, open_faces, is_by_end)
        return sections, open_faces[0][0] | open_faces[1][0], np.array(to_caps)

    def _smoothed(
        self, rows: Floats, moves: Floats | float, weights: Floats, balls: Floats
    ) -> Floats:
        """Move and smooth the points, but less where that would take them near rock."""
        space, targets = self._space, rows[:, : self._count] + moves
        spans = np.maximum(_SPAN_IN_CELLS * space.longest_side, _SPAN_IN_RADII * balls)
        spans = np.minimum(spans / space.step, _LONGEST_SPAN)
        for _ in range(6):
            points = polyline.smoothed(targets, weights, spans)
            strays = ~space.holds(targets + 1.5 * (points - targets)) & space.holds(targets)
            if not strays[1:-1].any():
                break
            is_near = np.convolve(strays, np.ones(5))[2:-2] > 0
            spans = np.where(is_near, spans * 0.7, spans)
        # Where no section says anything, a curve that is carried on may swing far out.
        swings, most = points - targets, balls + space.longest_side
        points = targets + swings * (most / np.maximum(lengths(swings), most))[:, None]
        return np.column_stack([points, rows[:, self._count :]])

    def _with_radii(self, rows: Floats) -> tuple[Floats, Faces]:
        points, balls = rows[:, : self._count], self._balls(rows)
        if len(rows) < 2 or self._count < 2:
            return np.column_stack([rows, np.zeros(len(rows))]), frozenset()
        sections, faces, to_caps = self._survey(points, balls)
        radii = sections.radii()
        is_known = radii < np.inf
        # The tip of a closed end is no narrowing. It lies beyond the last section whose ball fits.
        for way, to_cap in zip((1, -1), to_caps, strict=True):
            fits = (to_cap >= radii + self._space.longest_side)[::way]
            is_known &= np.logical_or.accumulate(fits)[::way]
        known = np.flatnonzero(is_known)
        radii = np.interp(np.arange(len(rows)), known, radii[known]) if len(known) else balls
        # Where passages cross, a section runs along the other one.
        widest = 1.25 * balls.max() + self._space.longest_side
        return np.column_stack([rows, np.minimum(radii, widest)]), faces
