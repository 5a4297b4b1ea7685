"""The cells that a route passes through. An any-angle route lists only the ends of its legs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.grid._results import Route
from voxpath.grid.boxes import Shape

# A route's `legs`, by the grid's number of axes. It is Leg in core/grid/predecessor_map.h.
LEG_TYPES = {
    axes: np.dtype(
        {
            "names": ["offset", "length", "is_link"],
            "formats": [(np.int64, axes), float, bool],
            "offsets": [8 * (3 - axes), 24, 32],
            "itemsize": 40,
        }
    )
    for axes in (2, 3)
}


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


def leg_records(offsets: NDArray[Any], lengths: Any, is_link: Any) -> NDArray[Any]:
    """Return a route's `legs`."""
    legs = np.zeros(len(offsets), LEG_TYPES[offsets.shape[1]])
    legs["offset"], legs["length"], legs["is_link"] = offsets, lengths, is_link
    return legs


def breaks_in(route: Route) -> NDArray[np.bool_]:
    """Tell for each step whether it is a link, or crosses joined faces: no line joins its cells."""
    if route.legs is None:
        return np.zeros(route.steps, bool)
    is_round = (np.diff(route.cells, axis=0) != route.legs["offset"]).any(axis=1)
    return np.asarray(is_round | route.legs["is_link"])


def runs_of(route: Route, shape: Shape) -> list[NDArray[np.int64]]:
    """Cut a route at its breaks. A leg that crosses joined faces goes on up to each of them.

    >>> from voxpath import Grid
    >>> ring = Grid(np.arange(9)[None] != 4, neighbours="any", wrap=1)
    >>> [run[:, 1].tolist() for run in runs_of(ring.route((0, 2), (0, 6)), ring.shape)]
    [[2, 0], [8, 6]]
    """
    cells, breaks = route.cells.astype(np.int64), np.flatnonzero(breaks_in(route))
    runs = np.split(cells, breaks + 1)
    for number, step in reversed(list(enumerate(breaks.tolist()))):
        assert route.legs is not None
        if route.legs["is_link"][step]:
            continue
        crossed = cells_crossed(cells[step] + [[0], [1]] * route.legs["offset"][step])
        laps = np.flatnonzero(np.diff(crossed // shape, axis=0).any(axis=1))
        first, *between, last = (part[[0, -1]] % shape for part in np.split(crossed, laps + 1))
        joined = [np.vstack([runs[number], first]), *between, np.vstack([last, runs[number + 1]])]
        runs[number : number + 2] = joined
    return [run[np.diff(run, axis=0, prepend=-1).any(axis=1)] for run in runs]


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
