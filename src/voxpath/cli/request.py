"""What `route` and `show` share: their flags, and the line that these ask for."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import Any

import click

import voxpath
from voxpath.cli import feedback, wording
from voxpath.cli.ends import Ends, route_ends
from voxpath.cli.options import Flag, GridFile, checked_length, flag_group, reads_grid


@dataclasses.dataclass(frozen=True)
class Request:
    given: GridFile
    ends: Ends
    limit: float | None
    closest: bool
    centreline: bool

    def __post_init__(self) -> None:
        if self.ends.vias and not self.centreline:
            raise click.UsageError("--via is for a centreline; add --centreline")

    @property
    def wants_measures(self) -> bool:
        """Whether the route's clearance and geometric length are to be printed."""
        return self.ends.needs_placing or self.centreline

    @property
    def bounds(self) -> dict[str, Any]:
        return {"limit": self.limit, "closest": self.closest}

    def scans(self, only_one: bool) -> Iterator[voxpath.Loaded]:
        given = self.given
        if self.centreline:  # so that the distances in its picture are at any angle too
            given = dataclasses.replace(
                given, neighbours=given.neighbours or (None if given.walk else "any")
            )
        return iter([given.load()]) if only_one else given.load_all()

    def ends_in(self, scan: voxpath.Loaded) -> tuple[Any, Any]:
        return self._ends.start(scan), self._ends.goal(scan, allow_rock=self.closest)

    @property
    def _ends(self) -> Ends:
        return dataclasses.replace(self.ends, are_centred=self.centreline)

    def line(
        self, scan: voxpath.Loaded, start: Any, goal: Any, is_measured: bool
    ) -> voxpath.Line | None:
        via = self._ends.via(scan)
        with feedback.progress_bar():
            if self.centreline:
                return scan.centreline(start, goal, via=via, **self.bounds)
            return scan.route(start, goal, **self.bounds, clearance=is_measured)

    def advice(self, scan: voxpath.Loaded, start: Any, goal: Any) -> list[str]:
        """For a search that did not arrive. Under a limit, a longer route may join the ends."""
        is_parted = self.limit is None and scan.is_parted_by_corners(start, goal)
        return [f"the start and the goal {wording.CUT_CORNERS_ADVICE}"] * is_parted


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
        help="Follow the middle of the passage, and measure its radius.",
    ),
    reads_grid,
]
asks_for_route = flag_group("request", Request, _REQUEST_FLAGS)
