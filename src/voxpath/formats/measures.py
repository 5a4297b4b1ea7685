"""A route as it lies in the world: its points, how far along each is, and the room around it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.frame import Frame
from voxpath.formats.legs import pieces
from voxpath.grid import Route


class Clearance(NamedTuple):
    at_waypoints: NDArray[np.float32]
    least: float  # over every cell that the route crosses
    mean: float  # over the same cells, each weighted by the length inside it


@dataclass(frozen=True, eq=False)
class MeasuredRoute:
    route: Route
    frame: Frame
    points: NDArray[np.float64]  # the waypoints' x, y and z
    distances: NDArray[np.float64]  # the geometric length up to each waypoint
    clearance: Clearance | None


def measure(route: Route, frame: Frame, clearance: NDArray[np.float32] | None) -> MeasuredRoute:
    """`clearance` is that of the whole grid, if it is known."""
    leg_lengths = np.linalg.norm(np.diff(route.cells, axis=0) * frame.sides, axis=1)
    return MeasuredRoute(
        route,
        frame,
        frame.to_world(route.cells),
        np.concatenate([[0], leg_lengths.cumsum()]),
        None if clearance is None else _clearance_along(route, leg_lengths, clearance),
    )


def _clearance_along(
    route: Route, leg_lengths: NDArray[np.float64], clearance: NDArray[np.float32]
) -> Clearance:
    at_waypoints = clearance[tuple(route.cells.T)]
    if not route.steps:
        return Clearance(at_waypoints, float(at_waypoints[0]), float(at_waypoints[0]))
    cells, legs, shares = pieces(route.cells)
    crossed = clearance[tuple(cells.T)]
    mean = np.average(crossed, weights=shares * leg_lengths[legs])
    return Clearance(at_waypoints, float(crossed.min()), float(mean))
