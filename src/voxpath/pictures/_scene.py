"""What every picture shows: a route, what the start can reach, and the words and colours."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import counted
from voxpath.formats import Frame
from voxpath.formats.legs import cells_crossed
from voxpath.formats.outcome import Bounds, Outcome, attempt, conditions
from voxpath.formats.volume import Values
from voxpath.grid import Grid, Route
from voxpath.grid.internal import has_costs, open_cells
from voxpath.grid.radius import usable
from voxpath.grid.selection import Cells, select
from voxpath.pictures._numbers import written_distances
from voxpath.pictures._stage import Indices, Stage, printable

ROUTE_COLOUR = "#e6194b"
# For the cells that have no distance, in the order of `Scene.ground`.
GROUND_COLOURS = {"rock": "#45413d", "too near rock": "#948b80", "open, not reached": "#d9d4cf"}
# A colour map, and the part of it that is used. Its darkest blues would look like rock.
DISTANCE_COLOUR_MAP, DISTANCE_COLOUR_RANGE = "YlGnBu", (0.05, 0.7)
UNBOUNDED = Bounds()
_MAX_NUMBERS = 30**3  # a whole dungeon
_MAX_LETTERED = 6


class End(NamedTuple):
    """The starts, the exits or where a route stops, and those of them that get a letter."""

    name: str
    letter: str
    colour: str
    cells: Indices
    lettered: Indices


@dataclass(frozen=True)
class Scene:
    """Arrays and cells are as the stage lays them out. Only the route keeps the grid's indices."""

    stage: Stage
    passable: NDArray[np.bool_]  # the grid makes a new copy each time it is asked
    starts: Indices
    goals: Indices
    distances: NDArray[np.float32]
    outcome: Outcome
    limit: float | None
    title: str
    has_goal: bool  # whether one was asked for; a picture of distances needs none
    is_numbered: bool  # whether cells show their distances as numbers
    values: Values | None  # those in the file, in its own order

    @property
    def grid(self) -> Grid:
        return self.stage.grid

    @property
    def route(self) -> Route | None:
        return self.outcome.route

    @property
    def is_trapped(self) -> bool:
        return self.has_goal and not self.outcome.arrives

    @cached_property
    def reached(self) -> NDArray[np.bool_]:
        return np.isfinite(self.distances)

    @cached_property
    def farthest(self) -> float:
        return float(self.distances.max(where=self.reached, initial=0))

    @cached_property
    def usable(self) -> NDArray[np.bool_]:
        """The open cells that are not too near rock."""
        radius = self.grid.radius
        return usable(self.passable, self.stage.spacing, radius) if radius else self.passable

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
    def waypoints(self) -> Indices:
        return np.empty((0, 3), int) if self.route is None else self.stage.cells(self.route.cells)

    @cached_property
    def crossed(self) -> Indices:
        """Every cell along the route. An any-angle route's own cells are only its waypoints."""
        has_legs = self.grid.neighbours == "any" and self.route is not None
        return cells_crossed(self.waypoints) if has_legs else self.waypoints

    @property
    def step_name(self) -> str:
        """Steps are minutes only in a dungeon, and under the contest's rules."""
        is_dungeon = self.stage.is_dungeon and self.grid.neighbours == 6
        is_timed = set(self.grid.spacing) == {1} and not has_costs(self.grid)
        return "minute" if is_dungeon and is_timed else "step"

    @property
    def distance_name(self) -> str:
        if self.step_name == "minute":
            return "minutes from the start"
        if has_costs(self.grid):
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
        for_radius = conditions(None, self.grid.radius, has_costs=False)
        if self.route and self.outcome.arrives:
            # Under costs, as for a centreline, a shorter route may well exist.
            best = "Least-cost" if has_costs(self.grid) else "Shortest"
            return f"{best} route{for_radius} {self._course(self.route)}."
        terms = conditions(self.limit, self.grid.radius, has_costs(self.grid))
        reached = np.count_nonzero(self.reached)
        total = counted(int(np.count_nonzero(self.passable)), "open cell")
        if not self.has_goal:
            return f"The start reaches {reached:,} of {total}{terms}. {self._farthest_words}"
        cause = f"no route to an exit{terms}" if len(self.goals) else "there is no exit"
        within = "" if self.limit is None else " within the limit"
        summary = f"Trapped: {cause}. The start reaches {reached:,} of {total}{within}."
        if self.route:
            gap, course = self._length(self.outcome.gap), self._course(self.route)
            summary += f" The closest route stops {gap} short, and runs {course}."
        return summary

    @property
    def _farthest_words(self) -> str:
        if self.step_name == "minute":
            return f"The farthest is {counted(int(self.farthest), 'minute')} away."
        if has_costs(self.grid):
            return f"The greatest cost-weighted distance is {self.farthest:.6g}."
        return f"The greatest distance is {self._length(self.farthest)}."

    def _length(self, length: float) -> str:
        return f"{length:.6g} {self.stage.unit}".rstrip()

    def _course(self, route: Route) -> str:
        size = counted(route.steps, self.step_name)
        if has_costs(self.grid):
            size += f", cost-weighted length {route.length:.6g}"
            size += f", geometric length {self._length(route.geometric_length)}"
        elif route.length != route.steps or self.stage.unit:
            size += f", length {self._length(route.length)}"
        first, last = (",".join(map(str, cell)) for cell in route.cells[[0, -1]])
        return f"from {first} to {last}: {size}"

    @property
    def ends(self) -> list[End]:
        """Letter the route's own start and exit; where it has none, all of them if they are few."""
        first, last = self.waypoints[:1], self.waypoints[-1:]
        starts, goals = (c if len(c) <= _MAX_LETTERED else c[:0] for c in (self.starts, self.goals))
        is_one_cell = self.outcome.arrives and len(self.waypoints) == 1
        letters = ("S=E", "S=E") if is_one_cell else ("S", "E")
        ends = [
            End("start", letters[0], "#00753a", self.starts, first if self.route else starts),
            End("exit", letters[1], "#7b1fa2", self.goals, last if self.outcome.arrives else goals),
        ]
        if self.outcome.stops_short and len(self.waypoints) > 1:
            ends.append(End("stops short", "X", "#b34700", last, last))
        return ends


def search(
    grid: Grid,
    start: Cells,
    goal: Cells | None,
    title: str = "",
    bounds: Bounds = UNBOUNDED,
    frame: Frame | None = None,
    is_numbered: bool = False,
    values: Values | None = None,
) -> Scene:
    """Find the route as `Grid.route` does, and a field to colour the picture."""
    stage = Stage.of(grid, frame)
    has_goal = goal is not None or not is_numbered
    goal = goal if has_goal else []
    start = select(start, grid.shape, "start")
    goal = select(goal, grid.shape, "goal")
    starts = open_cells(grid, start, "start")
    goals = goal.in_order() if bounds.closest else open_cells(grid, goal, "goal")
    distances = grid.field(start, bounds.limit).distances
    outcome = attempt(grid, start, goal, bounds) if has_goal else Outcome(None, math.inf)
    return Scene(
        stage,
        stage.array(grid.passable),
        stage.cells(starts),
        stage.cells(goals),
        stage.array(distances),
        outcome,
        bounds.limit,
        printable(title),
        has_goal,
        is_numbered,
        values,
    )
