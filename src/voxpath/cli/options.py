"""The flags that every command which reads a grid shares, and how flags are grouped."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

import voxpath
from voxpath._messages import written

if TYPE_CHECKING:
    from voxpath.scene.base import Scene

Command = Callable[..., int]
Flag = Callable[[Command], Command]  # a decorator that adds a flag, or a group of them


def flag_group(name: str, holder: type, flags: Sequence[Flag]) -> Flag:
    """Return a decorator that adds `flags`, and passes them on as one argument called `name`.

    That argument is a `holder`: a dataclass with a field for each of the flags.
    """
    fields = {field.name for field in dataclasses.fields(holder)}

    def add_flags(command: Command) -> Command:
        @functools.wraps(command)
        def gathering(**arguments: Any) -> int:
            values = {field: arguments.pop(field) for field in fields & arguments.keys()}
            return command(**{name: holder(**values)}, **arguments)

        with_flags: Command = gathering
        for add in reversed(flags):  # as when they are stacked above a function
            with_flags = add(with_flags)
        return with_flags

    return add_flags


def parts_of(text: str) -> list[str]:
    """Split what has one part for each axis, of which there may be two or three."""
    parts = re.split(r"\s*[,;]\s*|\s+", text.strip("()[] "))
    if len(parts) not in (2, 3):
        raise ValueError
    return parts


def checked_length(context: click.Context, option: click.Parameter, length: float | None) -> Any:
    if length is not None and not length >= 0:
        raise click.BadParameter(f"{length:g} is not a length of 0 or more")
    return length


def _spacing(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError):
        return tuple(map(float, parts_of(text)))
    raise click.BadParameter(f"{text!r} is not one length, or one for each axis as in 2,0.5,0.5")


def _counts(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    """Read up to three whole numbers. One size serves for every axis."""
    if text is None:
        return None
    with suppress(ValueError):
        if len(counts := tuple(map(int, text.split(",")))) <= 3:
            return counts[0] if len(counts) == 1 and option.name == "size" else counts
    example = "2,1,3" if option.name == "walk" else "2 or 2,2,3"
    raise click.BadParameter(f"{text!r} is not up to three whole numbers, as in {example}")


def _axes(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    return None if text is None else [part.strip() for part in text.split(",")]


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


@dataclasses.dataclass(frozen=True)
class GridFile:
    """A file, and the options of `voxpath.load` for it."""

    file: str
    open: str | None
    array: str | None
    dungeon: int | None
    pick: str | None
    raw: str | None
    neighbours: int | str | None
    cut_corners: bool
    spacing: float | tuple[float, ...] | None
    cost: str | None
    region: str | None
    radius: float
    walk: tuple[int, ...] | None
    links: str | None
    wrap: list[str] | None
    size: int | tuple[int, ...] | None
    cost_rule: str | None

    @property
    def flags(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "file"}

    @property
    def options(self) -> dict[str, Any]:
        options = {name: value for name, value in self.flags.items() if value is not None}
        walk = options.pop("walk", None)
        return options | {"moves": voxpath.Walk(*walk)} if walk else options

    @property
    def inputs(self) -> list[str]:
        return [path for path in (self.file, self.cost, self.region, self.links) if path]

    @property
    def is_stored_field(self) -> bool:
        """With --open, a field is read as a grid like any other array."""
        return self.open is None and voxpath.formats.is_stored_field(self.file)

    def load(self) -> voxpath.Loaded:
        return voxpath.load(self.file, **self.options)

    def load_all(self) -> Iterator[voxpath.Loaded]:
        return voxpath.load_all(self.file, **self.options)

    def spacing_note(self, scan: Scene) -> str:
        origin = "from the file" if scan.frame.spacing else "default"
        words = ["spacing", written(scan.frame.sides), scan.unit]
        return " ".join(filter(None, [*words, f"({'from --spacing' if self.spacing else origin})"]))


_GRID_FLAGS: list[Flag] = [
    click.argument("file"),
    click.option(
        "--open", metavar="VALUES", help="The open values: 0 or 0,85 or '<90' or '>=128'."
    ),
    click.option(
        "--neighbours",
        "--neighbors",
        type=click.Choice([4, 8, 6, 18, 26, "any"]),
        help="4 or 8 in 2D, and 6, 18 or 26 in 3D; or any cell in sight. By default any, for "
        "tortuosity and in images and maps of the real world; 8 for a .map, 26 for a .3dmap, and "
        "otherwise faces.",
    ),
    click.option("--cut-corners", is_flag=True, help="A diagonal step needs only its ends open."),
    click.option(
        "--spacing",
        metavar="A,B,C",
        callback=_spacing,
        help="A cell's sides, or one length for all; overrides the file's.",
    ),
    click.option("--cost", metavar="FILE", help="Each cell's cost per unit of length."),
    click.option("--region", metavar="FILE", help="Cells that are 0 here lie outside the sample."),
    click.option(
        "--radius",
        metavar="R",
        default=0.0,
        callback=checked_length,
        help="Move a ball of this radius, which never overlaps rock or the grid's edge.",
    ),
    click.option(
        "--walk",
        metavar="H,C,D",
        callback=_counts,
        help="Go on foot: a walker's height, and the most that it climbs and drops, as in 2,1,3.",
    ),
    click.option("--size", metavar="N", callback=_counts, help="Move a box of this many cells."),
    click.option("--links", metavar="FILE", help="One-way portals: queries with a length column."),
    click.option("--wrap", metavar="AXES", callback=_axes, help="Join these axes' two faces."),
    click.option(
        "--cost-rule",
        type=click.Choice(["cross", "enter"]),
        help="Charge for the distance inside each cell (the default), or for the cell entered.",
    ),
    click.option("--dungeon", metavar="N", type=int, help="Pick a dungeon, from 1."),
    click.option(
        "--array",
        metavar="NAME",
        help="Pick an array in .npz, HDF5 or Zarr, a DICOM series, or a .vox model from 1.",
    ),
    click.option(
        "--pick",
        metavar="c=N,t=N",
        help="Pick a channel or time point, from 0. t=: keeps that axis as the depth.",
    ),
    click.option(
        "--raw",
        metavar="SIDES:TYPE",
        help="A file with no header: its sides and type, as in x=400,y=300,z=200:uint16, with x "
        "running fastest.",
    ),
]


reads_grid = flag_group("given", GridFile, _GRID_FLAGS)
