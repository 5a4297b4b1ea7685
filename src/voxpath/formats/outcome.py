"""What a search for a route came to: the goal, a cell short of it, or nothing."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from voxpath.formats.field_store import FieldStore
from voxpath.formats.nearby import closest_in_stored_field
from voxpath.formats.volume import Volume
from voxpath.grid import Grid, Route, boxes
from voxpath.grid.internal import would_join_by_cutting_corners
from voxpath.grid.moves import Spacing
from voxpath.grid.selection import CellError, Cells, Selection


@dataclass(frozen=True)
class Bounds:
    """The options of `Grid.route` that may end a search early."""

    limit: float | None = None
    closest: bool = False


@dataclass(frozen=True)
class Outcome:
    route: Route | None
    gap: float  # the straight line from the route's end to the nearest goal; inf without a route

    @classmethod
    def of(cls, route: Route | None, goal: Selection, spacing: Spacing) -> "Outcome":
        if route is None:
            return cls(None, math.inf)
        end = route.cells[-1].tolist()
        if not goal.within(boxes.spanning(end, end)).is_empty:
            return cls(route, 0.0)
        gaps = np.linalg.norm((goal.in_order() - end) * spacing, axis=1)
        return cls(route, float(gaps.min(initial=math.inf)))

    @property
    def arrives(self) -> bool:
        return self.gap == 0

    @property
    def stops_short(self) -> bool:
        return self.route is not None and not self.arrives


def conditions(limit: float | None, radius: float, has_costs: bool) -> str:
    """Return what must follow "no route" for it to be true, since there may be one without these.

    >>> "no route" + conditions(12, 1.5, has_costs=False)
    'no route for a radius of 1.5 within the limit of 12'
    """
    words = f" for a radius of {radius:g}" if radius else ""
    if limit is not None:
        kind = "cost-weighted limit" if has_costs else "limit"
        words += f" within the {kind} of {limit:.10g}"
    return words


def attempt(grid: Grid, start: Selection, goal: Selection, bounds: Bounds) -> Outcome:
    route = grid.route(start, goal, limit=bounds.limit, closest=bounds.closest)
    if route and not bounds.closest:  # only a closest route can stop short
        return Outcome(route, 0.0)
    return Outcome.of(route, goal, grid.spacing)


def attempt_in_stored_field(
    store: FieldStore,
    volume: Volume,
    route_to: Callable[[Cells], Route | None],
    goal: Selection,
    bounds: Bounds,
) -> Outcome:
    """Like `attempt`, where `route_to` traces a route from the field's sources."""
    # A stored length is float32, which may have rounded it up past the limit.
    limit = math.inf if bounds.limit is None else bounds.limit * (1 + 1e-7)
    if bounds.closest:
        end = closest_in_stored_field(store, volume, goal, limit)
        route = None if end is None else route_to(end)
    else:
        route = route_to(goal)
        route = route if route and route.length <= limit else None
    return Outcome.of(route, goal, volume.frame.sides)


def are_parted_by_corners(grid: Grid, start: Selection, goal: Selection, bounds: Bounds) -> bool:
    """After a search that did not arrive, tell whether cutting corners would let it."""
    if bounds.limit is None:  # or else the ends may be joined already, by a longer route
        with suppress(CellError):  # a goal in rock
            return would_join_by_cutting_corners(grid, start, goal)
    return False
