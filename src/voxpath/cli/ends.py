"""The flags that name where a search begins and ends: --from, --to, --world and --snap."""

from __future__ import annotations

import dataclasses
import math
from typing import TYPE_CHECKING

import click

from voxpath.cli import feedback
from voxpath.cli.options import Flag, checked_length, flag_group, parts_of

if TYPE_CHECKING:
    from voxpath.formats import Volume
    from voxpath.formats.ends import Ground
    from voxpath.grid.selection import Selection

Place = tuple[float | slice, ...]  # a cell, a slice of cells, or a point in the world


@dataclasses.dataclass(frozen=True)
class Ends:
    world: bool
    snap: float | None
    starts: list[Place]
    goals: list[Place] = dataclasses.field(default_factory=list)

    @property
    def needs_placing(self) -> bool:
        return self.world or self.snap is not None

    def start(self, volume: Volume, ground: Ground, role: str = "start") -> Selection:
        if not self.starts and volume.start:  # the file's own is a cell, even with --world
            own = dataclasses.replace(self, starts=[volume.start], world=False)
            return own.start(volume, ground, role)
        return self._select(self.starts, volume, ground, role)

    def goal(self, volume: Volume, ground: Ground, allows_rock: bool) -> Selection:
        from voxpath.grid.selection import select

        if not self.goals:
            return select([] if volume.exits is None else volume.exits, volume.shape, "goal")
        return self._select(self.goals, volume, ground, "goal", allows_rock)

    def _select(
        self,
        places: list[Place],
        volume: Volume,
        ground: Ground,
        role: str,
        allows_rock: bool = False,
    ) -> Selection:
        from voxpath.formats.ends import EndFinder
        from voxpath.formats.faults import naming_file

        finder = EndFinder(volume, ground, self.world, self.snap, feedback.say, allows_rock)
        with naming_file(volume.place):
            return finder.select(places, role)


def _cell(text: str) -> Place:
    try:
        return tuple(slice(None) if at == ":" else int(at) for at in parts_of(text))
    except ValueError:
        advice = "; for world coordinates, add --world" if "." in text else ""
        wanted = "a cell of three whole numbers, or two in 2D, such as 2,0,7 or 0,:,:"
        raise click.BadParameter(f"{text!r} is not {wanted}{advice}") from None


def _point(text: str) -> Place:
    try:
        point = tuple(map(float, parts_of(text)))
        if all(map(math.isfinite, point)):
            return point
    except ValueError:
        pass
    wanted = "the x,y,z that --world needs, such as 3.2,17,-4.5, or x,y in 2D"
    raise click.BadParameter(f"{text!r} is not {wanted}")


def _places(context: click.Context, option: click.Parameter, texts: list[str]) -> list[Place]:
    # The flag is compared with True, since click may hold a stand-in for one that was not given.
    return list(map(_point if context.params["world"] is True else _cell, texts))


def _place_option(flag: str, name: str, help: str) -> Flag:
    help += " It may repeat, and : means every index."
    return click.option(flag, name, metavar="CELL", multiple=True, callback=_places, help=help)


_PLACING_FLAGS: list[Flag] = [
    click.option(
        "--world",
        is_flag=True,
        is_eager=True,  # so that it is known when the places are read
        help="Each CELL is x,y,z (x,y in 2D) in the file's unit; RAS for medical formats.",
    ),
    click.option(
        "--snap",
        metavar="LENGTH",
        type=float,
        callback=checked_length,
        help="Move an end to the nearest usable cell within this.",
    ),
]
_start_option = _place_option("--from", "starts", "The start; a dungeon's S by default.")
_goal_option = _place_option("--to", "goals", "The goal; a dungeon's E by default.")
_source_option = _place_option("--from", "starts", "A source; a dungeon's S by default.")

route_ends = flag_group("ends", Ends, [_start_option, _goal_option, *_PLACING_FLAGS])
field_sources = flag_group("ends", Ends, [_source_option, *_PLACING_FLAGS])
