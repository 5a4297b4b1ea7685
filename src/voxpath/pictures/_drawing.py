"""What every picture shows: a route, what the start can reach, and the words and colours."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import conditions, counted, with_unit
from voxpath.formats.volume import Values
from voxpath.grid import Grid, Route, Walk
from voxpath.grid.legs import cells_crossed, leg_records, runs_of
from voxpath.pictures._stage import Indices, Stage
from voxpath.results import Line

ROUTE_COLOUR = "#e6194b"
# For the cells that have no distance, in the order of `Drawing.ground`.
GROUND_COLOURS = {"rock": "#45413d", "too near rock": "#948b80", "open, not reached": "#d9d4cf"}
_MAX_NUMBERS = 30**3  # a whole dungeon
_MAX_LETTERED = 6
_MOST_CHARACTERS = 8  # of a distance in a cell


class End(NamedTuple):
    """The starts, the exits or where a route stops, and those of them that get a letter."""

    name: str
    letter: str
    colour: str
    cells: Indices
    lettered: Indices

    def some_cells(self, most: int) -> tuple[str, Indices]:
        """Return a name for a key, and the cells to dot: a fair share, if they are very many."""
        if len(self.cells) <= most:
            return f"possible {self.name}s" if len(self.cells) > 1 else self.name, self.cells
        chosen = np.random.default_rng(0).choice(len(self.cells), most, replace=False)
        return f"some possible {self.name}s", self.cells[chosen]


@dataclass(frozen=True)
class Drawing:
    """Arrays and cells are as the stage lays them out. Only the route keeps the grid's indices."""

    stage: Stage
    passable: NDArray[np.bool_]  # the grid makes a new copy each time it is asked
    usable: NDArray[np.bool_]  # the open cells that are not too near rock
    starts: Indices
    goals: Indices
    distances: NDArray[np.float32]
    route: Line | None
    limit: float | None
    title: str
    has_goal: bool  # whether one was asked for; a picture of distances needs none
    is_numbered: bool  # whether cells show their distances as numbers
    values: Values | None  # those in the file, in its own order

    @property
    def grid(self) -> Grid:
        return self.stage.grid

    @property
    def arrives(self) -> bool:
        return self.route is not None and not self.route.gap

    @property
    def is_trapped(self) -> bool:
        return self.has_goal and not self.arrives

    @property
    def is_about_reach(self) -> bool:
        """Whether distances matter more than costs, or a scan's own values."""
        return self.is_trapped or self.is_numbered

    @cached_property
    def costs(self) -> NDArray[np.floating] | None:
        costs = self.grid.cost
        return None if costs is None else self.stage.array(costs)

    @cached_property
    def reached(self) -> NDArray[np.bool_]:
        return np.isfinite(self.distances)

    @cached_property
    def farthest(self) -> float:
        return float(self.distances.max(where=self.reached, initial=0))

    @cached_property
    def ground(self) -> NDArray[np.uint8]:
        """0 for rock, 1 for a cell that is too near it, and 2 for a usable one."""
        return np.add(self.passable, self.usable, dtype=np.uint8)

    @property
    def ground_legend(self) -> dict[str, str]:
        """The names and colours of rock, and of any other ground that shows."""
        shows = (True, (self.ground == 1).any(), (self.usable & ~self.reached).any())
        return dict(compress(GROUND_COLOURS.items(), shows))

    @cached_property
    def _cell_runs(self) -> list[Indices]:
        if self.route is None:
            return [np.empty((0, 3), int)]
        if self.route.legs is None:
            return [self.stage.cells(self.route.cells)]
        walk = self.grid.moves
        route = (
            _on_foot(self.route, walk, self.grid.shape) if isinstance(walk, Walk) else self.route
        )
        return [self.stage.cells(run) for run in runs_of(route, self.grid.shape)]

    @cached_property
    def runs(self) -> list[NDArray[Any]]:
        """The route's lines, between which a link or a pair of joined faces leaves a gap.

        A centreline's points lie between cells' centres.
        """
        if self.route is None or self.route.indices is None:
            return self._cell_runs
        return [self.stage.cells(self.route.indices).round(3)]

    @cached_property
    def waypoints(self) -> Indices:
        """The cell of each point of `course`."""
        return np.concatenate(self._cell_runs)

    @cached_property
    def course(self) -> NDArray[Any]:
        """The points of all the runs."""
        return np.concatenate(self.runs)

    @cached_property
    def gaps(self) -> Indices:
        """The points of `course` from which no line leads to the next."""
        return np.asarray(np.cumsum([len(run) for run in self.runs[:-1]], dtype=int) - 1)

    @cached_property
    def broken_course(self) -> NDArray[np.float64]:
        """`course` with NaN in each gap, where plotting libraries lift the pen."""
        return np.insert(self.course.astype(float), self.gaps + 1, np.nan, axis=0)

    @cached_property
    def link_ends(self) -> tuple[Indices, Indices]:
        """The cells where the route enters a link, and those where it comes out."""
        if self.route is None or self.route.legs is None:
            return self.waypoints[:0], self.waypoints[:0]
        cells, is_link = self.stage.cells(self.route.cells), self.route.legs["is_link"]
        return cells[:-1][is_link], cells[1:][is_link]

    @property
    def narrowest(self) -> Indices:
        """The cell where a centreline is narrowest, in a list. Any other route has none."""
        place = None if self.route is None else self.route.narrowest
        return self.waypoints[:0] if place is None else self.waypoints[place : place + 1]

    @cached_property
    def crossed(self) -> Indices:
        """Every cell along the route, once for each visit. A leap crosses none."""
        if isinstance(self.grid.moves, dict):
            return self.waypoints[:0] if self.route is None else self.stage.cells(self.route.cells)
        return np.concatenate([_cells_along(run) for run in self._cell_runs])

    @property
    def step_name(self) -> str:
        """Steps are minutes only in a dungeon, and under the contest's rules."""
        is_dungeon = self.stage.is_dungeon and self.grid.neighbours == 6
        is_timed = set(self.grid.spacing) == {1} and not (self.grid.has_costs or self.grid.links)
        is_centreline = self.route is not None and self.route.is_centreline
        return "minute" if is_dungeon and is_timed and not is_centreline else "step"

    @property
    def distance_name(self) -> str:
        if self.step_name == "minute":
            return "minutes from the start"
        if self.grid.has_costs:
            return "cost-weighted distance from the start"
        return "distance from the start" + (f" ({self.stage.unit})" if self.stage.unit else "")

    @property
    def can_be_numbered(self) -> bool:
        return self.is_numbered and int(np.count_nonzero(self.reached)) <= _MAX_NUMBERS

    @cached_property
    def numbers(self) -> tuple[list[list[int]], list[str]]:
        """The cells to number in a figure, and their texts; none if there would be too many."""
        if not self.can_be_numbered:
            return [], []
        has_number = self.reached.copy()
        for end in self.ends:
            has_number[tuple(end.lettered.T)] = False
        return np.argwhere(has_number).tolist(), written_distances(self.distances[has_number])

    @property
    def summary(self) -> str:
        for_radius = conditions(None, self.grid.radius, is_cost_weighted=False)
        if self.route and self.arrives:
            # Under costs, a shorter route may well exist.
            kind = "Least-cost route" if self.route.cost_weighted else "Shortest route"
            if not self.route.is_centreline:
                return f"{kind}{for_radius} {self._extent(self.route)}."
            length, span = self._length(self.route.geometric_length), self._span(self.route)
            narrowest = self._narrowest_words(self.route)
            return f"Centreline of length {length}{for_radius}, {span}.{narrowest}"
        terms = conditions(self.limit, self.grid.radius, self.grid.has_costs)
        reached = np.count_nonzero(self.reached)
        total = counted(int(np.count_nonzero(self.passable)), "open cell")
        if not self.has_goal:
            return f"The start reaches {reached:,} of {total}{terms}. {self._farthest_words}"
        cause = f"no route to an exit{terms}" if len(self.goals) else "there is no exit"
        within = "" if self.limit is None else " within the limit"
        summary = f"Trapped: {cause}. The start reaches {reached:,} of {total}{within}."
        if self.route:
            gap, extent = self._length(self.route.gap), self._extent(self.route)
            summary += f" The closest route stops {gap} short, and runs {extent}."
        return summary

    @property
    def _farthest_words(self) -> str:
        if self.step_name == "minute":
            return f"The farthest is {counted(int(self.farthest), 'minute')} away."
        if self.grid.has_costs:
            return f"The greatest cost-weighted distance is {self.farthest:.6g}."
        return f"The greatest distance is {self._length(self.farthest)}."

    def _length(self, length: float) -> str:
        return with_unit(length, self.stage.unit, 6)

    def _narrowest_words(self, route: Line) -> str:
        if route.radius is None or (least := route.radius.min()) == math.inf:
            return ""
        cell = ",".join(map(str, route.cells[route.narrowest]))
        radius = with_unit(least, self.stage.unit, 3)
        return f" It is narrowest at cell {cell}, with radius {radius}."

    def _span(self, route: Line) -> str:
        """Beside lengths in a unit, bare indices could be taken for more of those."""
        first, last = (",".join(map(str, cell)) for cell in route.cells[[0, -1]])
        return f"from {'cell ' * bool(self.stage.unit)}{first} to {last}"

    def _extent(self, route: Line) -> str:
        size = counted(route.steps, self.step_name)
        if route.cost_weighted:
            size += f", cost-weighted length {route.length:.6g}"
            size += f", geometric length {self._length(route.geometric_length)}"
        elif route.length != route.steps or self.stage.unit:
            size += f", length {self._length(route.length)}"
        return f"{self._span(route)}: {size}"

    @property
    def ends(self) -> list[End]:
        """Letter the route's own start and exit; where it has none, all of them if they are few."""
        first, last = self.waypoints[:1], self.waypoints[-1:]
        starts, goals = (c if len(c) <= _MAX_LETTERED else c[:0] for c in (self.starts, self.goals))
        is_one_cell = self.arrives and np.array_equal(first, last)
        letters = ("S=E", "S=E") if is_one_cell else ("S", "E")
        ends = [
            End("start", letters[0], "#00753a", self.starts, first if self.route else starts),
            End("exit", letters[1], "#7b1fa2", self.goals, last if self.arrives else goals),
        ]
        if not self.arrives and len(self.waypoints) > 1:
            ends.append(End("stops short", "X", "#b34700", last, last))
        return ends


def _cells_along(waypoints: Indices) -> Indices:
    """Waypoints may skip or repeat cells."""
    changes = np.abs(np.diff(waypoints, axis=0, prepend=-2)).max(axis=1)
    cells = waypoints[changes > 0]
    return cells_crossed(cells) if (changes[1:] > 1).any() else cells


def _on_foot(route: Route, walk: Walk, shape: tuple[int, ...]) -> Route:
    """Make two steps of each: going up a walker rises first, and going down it crosses first."""
    assert route.legs is not None
    offsets, is_link = route.legs["offset"], route.legs["is_link"]
    vertical = offsets * (np.arange(len(shape)) == walk.up)
    firsts = np.where(offsets[:, [walk.up]] * walk.rise > 0, vertical, offsets - vertical)
    firsts[is_link] = 0
    halves = np.stack([firsts, offsets - firsts], axis=1).reshape(-1, len(shape))
    cells = np.vstack([route.cells[:1], halves]).cumsum(axis=0) % shape
    legs = leg_records(halves, 0, np.stack([is_link & False, is_link], axis=1).ravel())
    return Route(cells, route.length, legs=legs)


def written_distances(distances: NDArray[np.float32]) -> list[str]:
    """Write finite distances with the same decimals: two digits of the shortest, if any is needed.

    >>> written_distances(np.float32([0, 1, 12])), written_distances(np.float32([1, 2**0.5]))
    (['0', '1', '12'], ['1.0', '1.4'])
    >>> written_distances(np.float32([0.25, 3])), written_distances(np.float32([1, 2e9]))
    (['0.25', '3.00'], ['1', '2e+09'])
    """
    decimals = 0
    if (distances != distances.round()).any():
        decimals = max(0, 1 - math.floor(math.log10(distances[distances > 0].min())))
    style = f".{decimals}f"
    if len(format(distances.max(initial=0), style)) > _MOST_CHARACTERS:
        style = ".3g"
    return [format(distance, style) for distance in distances.tolist()]
