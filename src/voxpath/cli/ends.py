"""The flags that name where a search begins and ends: --from, --to, --via, --world and --snap."""

from __future__ import annotations

import dataclasses
import math
from typing import TYPE_CHECKING, Any

import click

from voxpath._messages import with_unit, written
from voxpath.cli import feedback
from voxpath.cli.options import Flag, checked_length, flag_group, parts_of

if TYPE_CHECKING:
    from voxpath.scene.base import Scene

Position = tuple[Any, ...]  # a cell, a slice of cells, or a point in the world


@dataclasses.dataclass(frozen=True)
class Ends:
    world: bool
    snap: float | None
    starts: list[Position]
    goals: list[Position] = dataclasses.field(default_factory=list)
    vias: list[Position] = dataclasses.field(default_factory=list)
    are_centred: bool = False  # then one that is too near rock for the radius will do

    @property
    def needs_placing(self) -> bool:
        return self.world or self.snap is not None

    def start(self, scan: Scene, name: str = "start") -> list[Position] | None:
        if not self.starts and scan.start:  # the file's own is a cell, even with --world
            return dataclasses.replace(self, starts=[scan.start], world=False).start(scan, name)
        return [self._cell(scan, position, name) for position in self.starts] or None

    def goal(self, scan: Scene, allow_rock: bool) -> list[Position] | None:
        return [self._cell(scan, position, "goal", allow_rock) for position in self.goals] or None

    def via(self, scan: Scene) -> list[Position]:
        return [self._cell(scan, position, "via point") for position in self.vias]

    def _cell(self, scan: Scene, at: Position, name: str, allow_rock: bool = False) -> Position:
        if slice(None) in at:
            return at  # a slice leaves out its rock
        world = self.world
        if self.are_centred and scan.radius and not self.snap:
            cell = scan.cell_at(at, world=world, allow_rock=True, name=name)
            allow_rock = allow_rock or not scan.is_rock(cell)
        cell = scan.cell_at(at, snap=self.snap or 0, world=world, allow_rock=allow_rock, name=name)
        if self.snap and cell != (tuple((scan.to_index(at) + 0.5) // 1) if world else at):
            index = scan.to_index(at) if world else at
            distance = float(scan.metric.lengths([a - b for a, b in zip(cell, index, strict=True)]))
            feedback.say(
                f"moved the {name} {f'at {written(at)}' if world else at} "
                f"by {with_unit(distance, scan.unit, 4)}, "
                f"to cell {cell}{f', at {scan.frame.written_point(cell)}' if world else ''}"
            )
        return cell


def _cell(text: str) -> Position:
    try:
        return tuple(slice(None) if at == ":" else int(at) for at in parts_of(text))
    except ValueError:
        advice = "; for world coordinates, add --world" if "." in text else ""
        wanted = "a cell of three whole numbers, or two in 2D, such as 2,0,7 or 0,:,:"
        raise click.BadParameter(f"{text!r} is not {wanted}{advice}") from None


def _point(text: str) -> Position:
    try:
        point = tuple(map(float, parts_of(text)))
        if all(map(math.isfinite, point)):
            return point
    except ValueError:
        pass
    wanted = "the x,y,z that --world needs, such as 3.2,17,-4.5, or x,y in 2D"
    raise click.BadParameter(f"{text!r} is not {wanted}")


def _positions(context: click.Context, option: click.Parameter, texts: list[str]) -> list[Position]:
    # The flag is compared with True, since click may hold a stand-in for one that was not given.
    return list(map(_point if context.params["world"] is True else _cell, texts))


def _position_option(flag: str, name: str, help: str) -> Flag:
    help += " It may repeat, and : means every index."
    return click.option(flag, name, metavar="CELL", multiple=True, callback=_positions, help=help)


_PLACING_FLAGS: list[Flag] = [
    click.option(
        "--world",
        is_flag=True,
        is_eager=True,  # so that it is known when the positions are read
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
_start_option = _position_option("--from", "starts", "The start; a dungeon's S by default.")
_goal_option = _position_option("--to", "goals", "The goal; a dungeon's E by default.")
_via_option = _position_option("--via", "vias", "A centreline passes here, in the order given.")
_source_option = _position_option("--from", "starts", "A source; a dungeon's S by default.")

route_ends = flag_group("ends", Ends, [_start_option, _goal_option, _via_option, *_PLACING_FLAGS])
field_sources = flag_group("ends", Ends, [_source_option, *_PLACING_FLAGS])
