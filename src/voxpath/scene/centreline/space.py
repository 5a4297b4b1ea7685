"""The open cells as a continuous space, through which rays are cast.

Its points have coordinates at right angles, so spacing and shear need no more thought. An axis
that is one cell long has no coordinate, and so one level of a volume is a plane.
"""

import numpy as np
from numpy.typing import NDArray

from voxpath.grid.faces import NO_FACES, Faces
from voxpath.grid.metric import Metric
from voxpath.scene.centreline.polyline import Floats, lengths, unit

_NUDGE = 1e-7  # of a cell, so that rounding does not choose between two of them
_MOST_STEPS_IN_A_CELL = 16


class Space:
    def __init__(
        self, is_open: NDArray[np.bool_], clearance: NDArray[np.float32], metric: Metric
    ) -> None:
        self.is_open, self.clearance, self.metric = is_open, clearance, metric
        self.shape = np.array(is_open.shape)
        self.axes = np.flatnonzero(self.shape > 1) if is_open.size > 1 else np.array([0])
        sides = np.array(metric.spacing)[self.axes]
        directions = np.linalg.cholesky(metric.products[np.ix_(self.axes, self.axes)])
        # A row for each index: the step in space that it makes, and the normal of its planes.
        self.edges = np.zeros((is_open.ndim, len(sides)))
        self.edges[self.axes] = directions * sides[:, None]
        self.normals = np.zeros_like(self.edges)
        self.normals[self.axes] = np.linalg.inv(self.edges[self.axes]).T
        self.longest_side = float(sides.max())
        # The distance between a line's points.
        thinnest = 1 / float(lengths(self.normals).max())
        self.step = max(thinnest, self.longest_side / _MOST_STEPS_IN_A_CELL)

    def points(self, indices: NDArray[np.number]) -> Floats:
        return np.asarray(indices @ self.edges, float)

    def indices(self, points: Floats) -> Floats:
        return points @ self.normals.T

    def cells(self, points: Floats) -> NDArray[np.intp]:
        """Return the cell that holds each point. Between two, it is the higher if that is open."""
        indices = self.indices(points)
        cells = self._holding(indices)
        for corner in np.ndindex(*[2] * len(self.shape)):
            if not (in_rock := ~self.is_open[tuple(cells.T)]).any():
                break
            cells[in_rock] = self._holding(indices[in_rock] - 2 * _NUDGE * np.array(corner))
        return cells

    def _holding(self, indices: Floats) -> NDArray[np.intp]:
        return np.asarray(np.floor(indices + (0.5 + _NUDGE)).clip(0, self.shape - 1), np.intp)

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        """Tell which points are in an open cell."""
        indices = self.indices(points)
        is_inside = ((indices > -0.5) & (indices < self.shape - 0.5)).all(axis=1)
        return np.asarray(is_inside & self.is_open[tuple(self._holding(indices).T)])

    def ball_radii(self, points: Floats) -> Floats:
        """Return the clearance of each point's cell."""
        radii = self.clearance[tuple(self.cells(points).T)].astype(float)
        return np.asarray(np.minimum(radii, self.longest_side * self.shape.max()))  # it may be inf

    def cell_widths(self, directions: Floats) -> Floats:
        """Return the size of a cell in each direction, which is how unsure a wall's place is."""
        return lengths(directions @ self.edges.T)

    def to_edge(
        self, origins: Floats, directions: Floats, open_faces: Faces = NO_FACES
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """Return how far each ray goes until it leaves the grid, and if that is by an open face."""
        starts, rates = self.indices(origins), self.indices(directions)
        runs = _time_to(np.where(rates > 0, self.shape - 0.5, -0.5) - starts, rates)
        rays, axes = np.arange(len(runs)), runs.argmin(axis=1)
        is_open = np.zeros((len(self.shape), 2), bool)
        for face in open_faces:
            is_open[face] = True
        return runs[rays, axes].clip(0), is_open[axes, (rates[rays, axes] > 0).astype(int)]

    def to_rock(self, origins: Floats, directions: Floats, reach: Floats) -> Floats:
        """Return how far each ray goes until it enters rock; inf if that is not within its reach.

        A ray leaps by the clearance, or else to the next cell. It ends where it leaves the grid.
        """
        found, rays = np.full(len(origins), np.inf), np.arange(len(origins))
        starts, rates = self.indices(origins), self.indices(directions)
        rates[np.abs(rates) * self.step < 10 * _NUDGE] = 0  # too slow to get off a face
        gone, nudge = np.zeros(len(origins)), 10 * _NUDGE * self.step
        while len(rays):
            here = starts + (gone + nudge)[:, None] * rates
            cells = self._holding(here)
            clearance = self.clearance[tuple(cells.T)]
            found[rays[clearance == 0]] = gone[clearance == 0]
            to_next = _time_to(cells + np.copysign(0.5, rates) - here - _NUDGE, rates).min(axis=1)
            leap = clearance - lengths(self.points(here - cells))
            gone = gone + nudge + np.maximum(np.maximum(to_next, leap), 0)
            goes_on = (clearance > 0) & (to_next > -nudge) & (gone + 2 * nudge < reach[rays])
            rays, starts, rates, gone = (part[goes_on] for part in (rays, starts, rates, gone))
        return found

    def to_wall(self, origins: Floats, directions: Floats) -> Floats:
        """Return how far each ray goes until it meets rock or the grid's edge."""
        to_edge, _ = self.to_edge(origins, directions)
        return np.minimum(self.to_rock(origins, directions, to_edge), to_edge)

    def sees(self, firsts: Floats, lasts: Floats) -> NDArray[np.bool_]:
        """Tell which segments do not enter rock. One first point may serve for all."""
        changes = lasts - firsts
        firsts = np.broadcast_to(firsts, changes.shape)
        return np.asarray(self.to_rock(firsts, unit(changes), lengths(changes)) == np.inf)


def _time_to(distances: Floats, rates: Floats) -> Floats:
    with np.errstate(over="ignore"):
        times = np.divide(distances, rates, out=np.full(rates.shape, np.inf), where=rates != 0)
    return np.asarray(times)
