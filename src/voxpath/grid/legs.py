"""The cells that a route passes through. An any-angle route lists only the ends of its legs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Pieces(NamedTuple):
    """A route, cut wherever it leaves a cell. A cell that it only touches has no piece."""

    cells: NDArray[np.int64]
    legs: NDArray[np.int64]  # the leg that each piece is part of
    shares: NDArray[np.float64]  # and how much of that leg it is


def pieces(waypoints: NDArray[Any]) -> Pieces:
    changes = np.diff(waypoints, axis=0)
    # Cuts are fractions of a leg. One that goes n cells along an axis meets n faces, evenly spaced.
    legs_by_axis, cuts_by_axis = [np.arange(len(changes))], [np.zeros(len(changes))]
    for faces in np.abs(changes).T:
        leg, face = _numbered(faces)
        legs_by_axis.append(leg)
        cuts_by_axis.append((face + 0.5) / faces[leg])
    legs, begins = np.concatenate(legs_by_axis), np.concatenate(cuts_by_axis)
    order = np.lexsort((begins, legs))
    legs, begins = legs[order], begins[order]
    ends = np.roll(begins, -1)
    ends[ends == 0] = 1  # there the next leg begins
    has_length = ends > begins  # at an edge or a corner, cuts fall together
    legs, begins, ends = legs[has_length], begins[has_length], ends[has_length]
    middles = waypoints[legs] + changes[legs] * ((begins + ends) / 2)[:, None]
    return Pieces(middles.round().astype(np.int64), legs, ends - begins)


def cells_crossed(waypoints: NDArray[Any]) -> NDArray[np.int64]:
    """Return the cells along a route, in order. Each touches the next.

    >>> cells_crossed(np.array([[0, 0, 0], [0, 1, 2]])).tolist()
    [[0, 0, 0], [0, 0, 1], [0, 1, 1], [0, 1, 2]]
    """
    cells = np.concatenate([waypoints[:1], pieces(waypoints).cells])
    is_new = np.diff(cells, axis=0, prepend=-1).any(axis=1)  # two legs share each waypoint
    return np.asarray(cells[is_new])


def points_along(waypoints: NDArray[Any]) -> NDArray[np.float64]:
    """Return the waypoints, with points between so that no index changes by more than 1."""
    changes = np.diff(waypoints, axis=0)
    parts = np.abs(changes).max(axis=1)
    leg, part = _numbered(parts)
    points = waypoints[leg] + changes[leg] * part[:, None] / parts[leg, None]
    return np.concatenate([points, waypoints[-1:]])


def _numbered(counts: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Given a count for each leg, list every item's leg, and its number within that leg."""
    legs = np.repeat(np.arange(len(counts)), counts)
    return legs, np.arange(len(legs)) - (np.cumsum(counts) - counts)[legs]
