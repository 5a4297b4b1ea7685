"""What every picture shows: one search's result, and the words and colours for it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.legs import cells_crossed
from voxpath.grid import Grid, Route
from voxpath.grid.internal import has_costs, open_cells
from voxpath.grid.selection import Cells

Indices: TypeAlias = NDArray[np.integer]

AXES = ("level", "row", "column")
ROUTE_COLOUR = "#e6194b"
_LONGEST_DUNGEON_SIDE = 30
_MAX_LETTERED = 6


class End(NamedTuple):
    """The starts or the exits, and those of them that get a letter."""

    name: str
    letter: str
    colour: str
    cells: Indices
    lettered: Indices


@dataclass(frozen=True)
class Scene:
    grid: Grid
    passable: NDArray[np.bool_]  # the grid makes a new copy each time it is asked
    starts: Indices
    goals: Indices
    distances: NDArray[np.float32]
    route: Route | None
    title: str

    @cached_property
    def crossed(self) -> Indices:
        """Every cell along the route. An any-angle route's own cells are only its waypoints."""
        if self.route is None:
            return np.empty((0, 3), int)
        is_any_angle = self.grid.neighbours == "any"
        return cells_crossed(self.route.cells) if is_any_angle else self.route.cells

    @property
    def step_name(self) -> str:
        """Steps are minutes under the contest's rules, and in a grid of its size."""
        is_dungeon = self.grid.neighbours == 6 and max(self.grid.shape) <= _LONGEST_DUNGEON_SIDE
        is_timed = self.route is not None and self.route.length == self.route.steps
        return "minute" if is_dungeon and is_timed else "step"

    @property
    def summary(self) -> str:
        if self.route is None:
            cause = "no route to an exit" if len(self.goals) else "there is no exit"
            reached = np.count_nonzero(np.isfinite(self.distances))
            total = _counted(int(np.count_nonzero(self.passable)), "open cell")
            return f"Trapped: {cause}. The start reaches {reached:,} of {total}."
        size = _counted(self.route.steps, self.step_name)
        if has_costs(self.grid):
            size += f", cost-weighted length {self.route.length:.6g}"
            size += f", geometric length {self.route.geometric_length:.6g}"
        elif self.route.length != self.route.steps:
            size += f", length {self.route.length:.6g}"
        first, last = (",".join(map(str, cell)) for cell in self.route.cells[[0, -1]])
        return f"Shortest route from {first} to {last}: {size}."

    @property
    def ends(self) -> tuple[End, End]:
        """Letter the route's own start and exit; without a route, all of them if they are few."""
        if self.route is None:
            first, last = (
                c if len(c) <= _MAX_LETTERED else c[:0] for c in (self.starts, self.goals)
            )
        else:
            first, last = self.route.cells[:1], self.route.cells[-1:]
        letters = ("S=E", "S=E") if self.route is not None and not self.route.steps else ("S", "E")
        return (
            End("start", letters[0], "#00753a", self.starts, first),
            End("exit", letters[1], "#7b1fa2", self.goals, last),
        )


def search(grid: Grid, start: Cells, goal: Cells, title: str = "") -> Scene:
    """Search once: the field colours the picture, and also holds the route."""
    starts, goals = open_cells(grid, start, "start"), open_cells(grid, goal, "goal")
    field = grid.field(starts)
    to_goals = field.distances[tuple(goals.T)]
    route = field.route_to(goals[to_goals.argmin()]) if len(goals) else None
    # A file's name may hold control characters, or bytes that no encoding can write.
    title = "".join(letter if letter.isprintable() else "\ufffd" for letter in title)
    return Scene(grid, grid.passable, starts, goals, field.distances, route, title)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
