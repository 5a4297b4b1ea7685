"""From a route near the middle of a passage to a smooth line along its axis.

Each round moves the points to the middles of their cross-sections, smooths them, and puts the ends
level with those that were given. A line is an array with a row for each point: its coordinates,
its place on the route, and then either its drift from the first guess or, at last, its radius.
"""

import numpy as np
from numpy.typing import NDArray

from voxpath.grid.faces import NO_FACES, Faces, across
from voxpath.scene.centreline import ends, polyline
from voxpath.scene.centreline.ends import End
from voxpath.scene.centreline.polyline import Floats, lengths
from voxpath.scene.centreline.sections import Sections
from voxpath.scene.centreline.space import Space

# How much of its move each round makes. Later ones are damped, as sections turn with the line.
_SHARES = (1, 1, 1, 1, 1, 0.7, 0.5, 0.5)
_SETTLED = 0.03  # the move, in steps, below which the rounds stop
# Smoothing spans enough cells to hide the staircase, and more in a wide passage, whose sections
# would otherwise cross at a bend.
_SPAN_IN_CELLS, _SPAN_IN_RADII = 2.0, 0.5
_LONGEST_SPAN = 32  # in points; the equations lose six digits with each factor of ten
_STRAIGHTNESS = 2  # the penalty on a bend by an end, beside that on a change of bend
_HOLD, _HOLD_BY_END = 0.03, 1e-4  # the weight of the first guess, where a whole section has 1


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
        guess, overhang = self._first_guess(spare=len(self._places) // 4)
        rows = self._settled(guess, overhang, _HOLD_BY_END)
        if not overhang and self._has_slid(rows):
            rows = self._settled(*self._first_guess(spare=0), hold_by_end=1)
        rows, faces = self._with_radii(rows)
        return self._cut(rows, 0) if overhang else rows, faces

    def _settled(self, rows: Floats, overhang: float, hold_by_end: float) -> Floats:
        rows = np.column_stack([rows, np.zeros((len(rows), self._count))])  # for the drift
        for share in _SHARES:
            if len(rows := self._between_ends(rows, overhang)) < 2:
                break
            rows, moved = self._nearer_the_middle(rows, share, hold_by_end)
            if moved < _SETTLED * self._space.step:
                break
        return self._between_ends(rows[:, : self._count + 1], overhang)

    def _has_slid(self, rows: Floats) -> bool:
        """Tell whether an end has gone along the route, as it can by turning at a junction."""
        space, last = self._space, len(self._route) - 1
        for at, way, hook in ((0, 1, self._places[0]), (-1, -1, last - self._places[-1])):
            spare = int((self._route_balls[at] + 2 * space.longest_side) / space.step)
            near = self._route[::way][: hook + 3 * spare]
            if lengths(near - rows[at, : self._count]).argmin() > hook + spare:
                return True
        return False

    def _nearer_the_middle(
        self, rows: Floats, share: float, hold_by_end: float
    ) -> tuple[Floats, float]:
        """Do one round. Return the new rows, and the farthest that a point moved across."""
        points, drift, balls = rows[:, : self._count], rows[:, -self._count :], self._balls(rows)
        sections, _, to_caps = self._survey(points, balls)
        is_by_cap = to_caps.min(axis=0) < balls + self._space.step
        moves, weights = sections.middles(is_by_cap)
        # Where its section says nothing, a point is held loosely to the first guess. It is held
        # fast if it would lose room, as when a section just misses the tip of a thin wall.
        guessed, found = (self._space.ball_radii(at) for at in (points - drift, points + moves))
        # By an end the first guess is a poor one, so ask only for the room of the end as given.
        is_by_end = _is_by_end(points, balls, self._space)
        first, last = self._space.ball_radii(self._route[[0, -1]])
        given = np.where(np.arange(len(points)) < len(points) / 2, first, last)
        guessed = np.where(is_by_end, np.minimum(guessed, given), guessed)
        loses_room = found < 0.9 * guessed - self._space.longest_side / 2
        weights[loses_room] = 0
        hold = np.where(is_by_end, hold_by_end, _HOLD) * (1 - weights) ** 4 + loses_room
        moves = (moves * weights[:, None] - drift * hold[:, None]) / (weights + hold)[:, None]
        # So that it cannot curl, the line is kept straight beyond the last section that counts.
        counts = weights > 0.5
        is_between = np.logical_or.accumulate(counts) & np.logical_or.accumulate(counts[::-1])[::-1]
        straightness = np.where(~is_between & is_by_end, _STRAIGHTNESS, 0.0)
        rows = self._smoothed(rows, moves, weights + hold, balls, straightness)
        moves, tangents = share * (rows[:, : self._count] - points), polyline.tangents(points)
        aside = moves - tangents * (moves * tangents).sum(axis=1, keepdims=True)
        rows = np.column_stack([points + moves, rows[:, self._count], drift + aside])
        return rows, float(lengths(aside).max())

    def uncentred(self) -> tuple[Floats, Faces]:
        """Return the route itself, with only its staircase smoothed away."""
        rows = self._evenly(np.column_stack([self._route, np.arange(len(self._route))]))
        weights = np.ones(len(rows))
        weights[[0, -1]] = 1e9
        if self._count > 1:
            rows = self._evenly(self._smoothed(rows, 0, weights, np.zeros(len(rows))))
        return self._with_radii(rows)

    def _first_guess(self, spare: int) -> tuple[Floats, float]:
        """Return a line without the route's hooks, and how far to carry it past the ends.

        Up to `spare` more points are dropped at each end.
        """
        space, route, places = self._space, self._route, self._places
        middle, ball = ends.nearest_middle(space, route[places[self._route_balls.argmax()]])
        is_near = lengths(route - middle).max() < 2.5 * ball + space.longest_side
        if len(places) * space.step < 2 * ball and is_near and space.sees(middle, route).all():
            # So short a route does not show which way the passage runs.
            way = ends.passage_direction(space, middle, ball, route[-1] - route[0])
            points = middle + np.outer([-1, 1], way) * space.step / 4
            self._route_balls = np.full(len(places), ball)
            return np.column_stack([points, places[[0, -1]]]), 2 * ball + space.longest_side
        balls, last = space.ball_radii(route), len(route) - 1
        hooks = ((1, int(places[0])), (-1, last - int(places[-1])))
        low, high = (
            ends.trimmed_size(space, route[::way], balls[::way], hook, hook + spare)
            for way, hook in hooks
        )
        places = np.arange(low, last - high + 1) if low + high < last else np.arange(last + 1)
        rows = self._evenly(np.column_stack([route[places], places]))
        return self._smoothed(rows, 0, np.ones(len(rows)), self._balls(rows) / 2), 0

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
        is_by_end = _is_by_end(points, balls, space)
        sections = Sections(space, points, tangents, balls, open_faces, is_by_end)
        return sections, open_faces[0][0] | open_faces[1][0], np.array(to_caps)

    def _smoothed(
        self,
        rows: Floats,
        moves: Floats | float,
        weights: Floats,
        balls: Floats,
        straightness: Floats | float = 0,
    ) -> Floats:
        """Move and smooth the points, but less where that would take them near rock."""
        space, targets = self._space, rows[:, : self._count] + moves
        spans = np.maximum(_SPAN_IN_CELLS * space.longest_side, _SPAN_IN_RADII * balls)
        spans = np.minimum(spans / space.step, _LONGEST_SPAN)
        for _ in range(6):
            points = polyline.smoothed(targets, weights, spans, straightness)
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
        if len(rows) < 2 or self._count < 2:  # then the clearance will serve as the radius
            faces = across(int(self._space.axes[0])) if self._count < 2 else NO_FACES
            return np.column_stack([rows, np.zeros(len(rows))]), faces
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


def _is_by_end(points: Floats, balls: Floats, space: Space) -> NDArray[np.bool_]:
    so_far = polyline.along(points)
    return np.asarray(np.minimum(so_far, so_far[-1] - so_far) < 2 * balls + space.longest_side)
