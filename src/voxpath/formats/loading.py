"""From a file to a `Grid`."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import NDArray

from voxpath._limits import check_size, grid_bytes, search_bytes
from voxpath.formats.faults import DAMAGED, ChoiceNeededError, FileError, naming_file, sides
from voxpath.formats.openness import Open, passable
from voxpath.formats.reading import read_one
from voxpath.formats.volume import WHOLE, Cell, FilePath, Volume
from voxpath.grid import Grid
from voxpath.grid.moves import Moves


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
    grid = make_grid(volume, open, volume.moves(neighbours, cut_corners, spacing), cost)
    return Loaded(grid, volume.start, volume.exits)


def make_grid(
    volume: Volume,
    open: Open,
    moves: Moves,
    cost: FilePath | NDArray[Any] | None,
    for_field: bool = False,
) -> Grid:
    """Return the grid of a volume's open cells, unless it is too large to search."""
    source, has_costs = volume.source, cost is not None
    with naming_file(source):
        search = search_bytes(volume.shape, moves.has_equal_steps(has_costs), for_field)
        check_size(volume.shape, grid_bytes(volume.shape, 4 * has_costs) + search)
    is_open = passable(volume, open)
    if isinstance(cost, str | os.PathLike):
        costs = cost_volume(cost, is_open.shape)
        with naming_file(costs.source, DAMAGED):
            check_size(is_open.shape, costs.values.dtype.itemsize)
        cost, source = costs.values[WHOLE], f"{source} with {costs.source}"

    with naming_file(source):
        return Grid(is_open, **asdict(moves), cost=cost)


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
