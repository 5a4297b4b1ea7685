"""A grid with its frame. Each command is a few calls on this."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath import formats
from voxpath._messages import worded
from voxpath.formats.faults import FileError, naming_file
from voxpath.formats.volume import Cell, FilePath, Source
from voxpath.grid import Field, reach
from voxpath.grid.clearance import clearance_at
from voxpath.grid.faces import named_whole
from voxpath.grid.reach import nearest_usable
from voxpath.grid.selection import CellError, Cells, Selection, select
from voxpath.results import Answers, Line, TortuosityRow
from voxpath.scene import tables
from voxpath.scene.base import Scene
from voxpath.scene.centreline import centreline
from voxpath.scene.inputs import Inputs
from voxpath.scene.lines import line_of, with_clearance
from voxpath.scene.seeds import SeededField


class Loaded(Scene):
    """A `grid`, and what its file says about it. `voxpath.load` makes one.

    Starts, goals and sources are cells, named as for `Grid.route`; `cell_at` gives the one at a
    point of the world. A dungeon marks its own `start` and `exits`, which are the defaults.
    """

    __module__ = "voxpath"

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(
            inputs.volume, inputs.files, inputs.moves.metric, inputs.radius, inputs.moves.wrap
        )
        self.grid = inputs.grid()
        self._inputs = replace(inputs, costs=None)  # the grid has its own copy of those

    def __repr__(self) -> str:
        return f"<Loaded {self.name}: {self.grid!r}>"

    @cached_property
    def exits(self) -> tuple[Cell, ...]:
        marked = self.volume.exits
        return () if marked is None else tuple(zip(*np.argwhere(marked).T.tolist(), strict=True))

    def route(
        self,
        start: Cells | None = None,
        goal: Cells | None = None,
        *,
        limit: float | None = None,
        closest: bool = False,
        clearance: bool = True,
    ) -> Line | None:
        """Return a shortest route as `Grid.route` does, measured in the world.

        `clearance=False` saves the time of measuring that.
        """
        with naming_file(self.name):
            start, goal = self.ends(start, goal)
            if not (route := self.grid.route(start, goal, limit=limit, closest=closest)):
                return None
            has_costs, missed = self.grid.has_costs, goal if closest else None
            line = line_of(route, self.frame, self.metric, has_costs, missed, self.grid.wrap)
            look_up = partial(clearance_at, self.grid, open_faces=named_whole(start, goal))
            return with_clearance(line, self.grid, look_up) if clearance else line

    def centreline(
        self,
        start: Cells | None = None,
        goal: Cells | None = None,
        *,
        via: Iterable[Cells] = (),
        limit: float | None = None,
        closest: bool = False,
    ) -> Line | None:
        """Return the smooth line along the middle of the passage, with its radius at each point.

        It passes each cell of `via` in order. These and the ends move across to the middle. Its
        length is the geometric one.
        """
        neighbours = self._inputs.moves.neighbours if self._inputs.are_neighbours_named else "any"
        with naming_file(self.name):
            if named := self._inputs.moves.named_steps:
                raise ValueError(f"a centreline follows a passage's shape, so it takes no {named}")
            ends = self.ends(start, goal)
            return centreline(self.grid, self.frame, neighbours, *ends, via, limit, closest)

    def field(
        self,
        sources: Cells | None = None,
        limit: float | None = None,
        *,
        seeds: Source | None = None,
        initial: ArrayLike | None = None,
        towards: bool = False,
    ) -> Field:
        """Return the distance to every cell from the sources, or from an image of `seeds`.

        `initial` and `towards` are as for `Grid.field`.
        """
        with naming_file(self.name):
            chosen = self.sources(sources, seeds)
            if isinstance(chosen, Selection):
                return self.grid.field(chosen, limit, initial=initial, towards=towards)
            if initial is not None:
                raise ValueError("initial needs sources, and not an image of seeds")
            return SeededField.search(self.grid, chosen, limit, towards)

    def tortuosity(
        self, axes: int | str | Sequence[int | str] | None = None, *, bottleneck: bool = False
    ) -> list[TortuosityRow]:
        """Return a row for each axis, so that `pandas.DataFrame(rows)` is the table."""
        grid, inputs, rows = self.grid, self._inputs.for_tortuosity(), []
        with naming_file(self.name):
            for axis in tables.checked_axes(axes, self.volume):
                widest = tables.bottleneck_along(grid, axis) if bottleneck else None
                result = grid.tortuosity(axis)
                rows.append(tables.row_of(inputs, grid.has_costs, axis, result, widest))
        return rows

    def batch(self, path: FilePath, *, world: bool = False, limit: float | None = None) -> Answers:
        """Return the distance for each row of a file of queries, checked against any it lists.

        With `world` the rows hold x, y and z, and not cells. A route longer than `limit` is none.
        """
        asked = formats.read_queries(path, self.frame, self.grid.shape, world)
        try:
            lengths = self.grid.distances(asked.starts, asked.goals, limit=limit)
        except CellError as error:
            raise FileError(path, asked.described(error, self.frame)) from None
        mismatches, file = asked.mismatches(lengths, limit), os.path.abspath(path)
        return Answers(asked.starts, asked.goals, lengths, mismatches, file, asked.points)

    def count_reachable(self, start: Cells | None = None, goal: Cells = ()) -> int:
        """Return how many cells the start is joined to, itself included, on its way to any goal."""
        with naming_file(self.name):
            return reach.count_reachable(self.grid, *self.ends(start, goal))

    def is_parted_by_corners(self, start: Cells | None = None, goal: Cells | None = None) -> bool:
        """For ends that have no route, tell whether `cut_corners` would give them one."""
        with naming_file(self.name):
            return reach.would_join_by_cutting_corners(self.grid, *self.ends(start, goal))

    def ends(self, start: Cells | None, goal: Cells | None) -> tuple[Selection, Selection]:
        """Return a start and a goal as they are searched, with the file's own for None."""
        if self.start is None and (start is None or goal is None):
            wanted = worded("--from and --to", "a start and a goal")
            if goal is not None:
                wanted = worded("--from", "a start")
            raise ValueError(f"marks no start or exit; give {wanted}")
        return (
            select(self.start if start is None else start, self.grid.shape, "start"),
            select(self.volume.exits if goal is None else goal, self.grid.shape, "goal"),
        )

    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None:
        return nearest_usable(self.grid, index, reach)

    def fault_at(self, cell: Cell) -> str:
        return reach.fault_at(self.grid, cell)
