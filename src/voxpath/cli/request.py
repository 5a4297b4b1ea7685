"""What `route` and `show` share: their flags, and the question that these put to a grid."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from voxpath.cli.ends import Ends, route_ends
from voxpath.cli.options import Flag, GridFile, checked_length, flag_group, reads_grid

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from voxpath.formats import Volume
    from voxpath.formats.outcome import Bounds
    from voxpath.grid import Grid
    from voxpath.grid.selection import Selection


class Question(NamedTuple):
    """A request as it applies to one volume. A file of dungeons holds several."""

    grid: Grid
    start: Selection
    goal: Selection
    clearance: NDArray[np.float32] | None  # only if the route is to be measured


@dataclasses.dataclass(frozen=True)
class Request:
    given: GridFile
    ends: Ends
    limit: float | None
    closest: bool
    centreline: bool

    @property
    def bounds(self) -> Bounds:
        from voxpath.formats.outcome import Bounds

        return Bounds(self.limit, self.closest)

    @property
    def wants_measures(self) -> bool:
        """Whether the route's clearance and geometric length are to be printed."""
        return self.ends.needs_placing or self.centreline

    @property
    def is_for_stored_field(self) -> bool:
        """With --open, a field is read as a grid like any other array."""
        from voxpath.formats.field_store import FieldStore

        return self.given.open is None and FieldStore(Path(self.given.file)).is_ours

    def question(
        self, volume: Volume, is_measured: bool, *, for_field: bool = False, needs_goal: bool = True
    ) -> Question:
        from voxpath.formats.centreline import centred_grid
        from voxpath.formats.ends import Ground
        from voxpath.formats.faults import naming_file

        given, ends = self.given, self.ends
        if volume.start is None and not (ends.starts and (ends.goals or not needs_goal)):
            flags = "--from and --to" if needs_goal else "--from"
            raise click.UsageError(f"{volume.source}: marks no start or exit; give {flags}")
        if self.centreline and given.neighbours is None:
            given = dataclasses.replace(given, neighbours="any")
        grid, clearance = given.grid(volume, for_field), None
        ground = Ground.of(grid)
        start, goal = ends.start(volume, ground), ends.goal(volume, ground, self.closest)
        if is_measured:
            with naming_file(volume.place):
                clearance = grid.clearance()
                if self.centreline:
                    grid = centred_grid(grid, clearance, volume, given.cost)
        return Question(grid, start, goal, clearance)


_REQUEST_FLAGS: list[Flag] = [
    route_ends,
    click.option(
        "--limit",
        metavar="LENGTH",
        type=float,
        callback=checked_length,
        help="Search no farther than this; a longer route counts as none.",
    ),
    click.option(
        "--closest",
        is_flag=True,
        help="If there is no route, go as near to the goal as can be. The status is still 1.",
    ),
    click.option(
        "--centreline",
        "--centerline",
        is_flag=True,
        help="Keep to the middle, at any angle: costs are divided by clearance squared.",
    ),
    reads_grid,
]
asks_for_route = flag_group("request", Request, _REQUEST_FLAGS)
