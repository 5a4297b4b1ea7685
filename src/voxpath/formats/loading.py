"""From a file to a `Grid`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from voxpath._limits import TooLargeError, check_size
from voxpath.formats.faults import ChoiceNeededError, FileError, blaming, sides
from voxpath.formats.openness import Open, passable
from voxpath.formats.reading import read_one
from voxpath.formats.volume import WHOLE, Cell, FilePath, Volume

if TYPE_CHECKING:
    from voxpath.grid import Grid


@dataclass(frozen=True)
class Loaded:
    """A grid, with the start and exits that its file marks. Only dungeons mark any."""

    grid: Grid
    start: Cell | None
    exits: tuple[Cell, ...]


def load(
    path: FilePath,
    *,
    open: Open = None,
    dungeon: int | None = None,
    array: str | int | None = None,
    neighbours: int | None = None,
    cut_corners: bool = False,
    spacing: Sequence[float] | None = None,
    cost: FilePath | NDArray[Any] | None = None,
) -> Loaded:
    """Return the grid in a file, with the start and exits that it marks.

    `open` names the open values of a numeric volume: `0`, `[0, 85]` or `"<90"`. `dungeon` picks
    a dungeon, from 1; `array` picks an array by name, or a voxel model from 1. `neighbours` and
    `spacing` default to the file's own, and `cost` is an array or a file. A file that cannot be
    used raises `ValueError`, with its name and the cause.
    """
    volume = read_one(path, dungeon=dungeon, array=array)
    grid = make_grid(
        volume,
        open=open,
        neighbours=neighbours,
        cut_corners=cut_corners,
        spacing=spacing,
        cost=cost,
    )
    return Loaded(grid, volume.start, volume.exits)


def make_grid(
    volume: Volume,
    *,
    open: Open = None,
    neighbours: int | None = None,
    cut_corners: bool = False,
    spacing: Sequence[float] | None = None,
    cost: FilePath | NDArray[Any] | None = None,
) -> Grid:
    """Return the grid of a volume's open cells."""
    from voxpath.grid import Grid  # reading alone should not pay for the engine

    is_open, source = passable(volume, open), volume.source
    if isinstance(cost, str | os.PathLike):
        costs = cost_volume(cost, is_open.shape)
        with blaming(costs.source):
            check_size(is_open.shape, costs.values.dtype.itemsize)
        cost, source = costs.values[WHOLE], f"{source} with {costs.source}"
    try:
        return Grid(
            is_open,
            neighbours=volume.neighbours if neighbours is None else neighbours,
            cut_corners=cut_corners,
            spacing=(volume.spacing or (1, 1, 1)) if spacing is None else spacing,
            cost=cost,
        )
    except TooLargeError as error:
        raise TooLargeError(f"{volume.source}: {error}") from None
    except ValueError as error:
        raise FileError(f"{source}: {error}") from None


def cost_volume(path: FilePath, shape: Sequence[int]) -> Volume:
    """Return the costs for a grid of this shape, left on disk where the format allows."""
    try:
        costs = read_one(path)
    except ChoiceNeededError:
        raise FileError(f"{path}: holds several arrays, but a cost file must hold one") from None
    if costs.values.shape != tuple(shape):
        raise FileError(
            f"{costs.source}: the costs have the shape {sides(costs.values.shape)}, "
            f"but the grid has {sides(shape)}"
        )
    if costs.values.dtype == bool:
        raise FileError(f"{costs.source}: holds open cells and rock, but costs must be numbers")
    return costs
