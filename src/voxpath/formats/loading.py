"""From a file to a `Grid`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath._limits import check_size, grid_bytes, search_bytes
from voxpath.formats.costs import cost_volume
from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.frame import Frame
from voxpath.formats.openness import Open, passable
from voxpath.formats.picking import Pick, Raw
from voxpath.formats.reading import read_one
from voxpath.formats.volume import WHOLE, Cell, FilePath, Volume
from voxpath.grid import Grid
from voxpath.grid.moves import Moves, Neighbours


@dataclass(frozen=True)
class Loaded:
    """A grid, and what its file says about it. Only dungeons mark a start and exits."""

    grid: Grid
    start: Cell | None
    exits: tuple[Cell, ...]
    _file_frame: Frame = field(default=Frame(), repr=False, compare=False, kw_only=True)

    @property
    def _frame(self) -> Frame:
        return self._file_frame.with_spacing(self.grid.spacing)

    @property
    def axes(self) -> tuple[str, ...]:
        """The name of each index."""
        return self._frame.axes

    @property
    def unit(self) -> str | None:
        """The unit of the spacing, and so of lengths and world coordinates, if it is known."""
        return self._frame.unit

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix that takes a cell's indices to the world's x, y and z."""
        return self._frame.affine

    def to_world(self, cells: ArrayLike) -> NDArray[np.float64]:
        """Return the x, y and z of the centre of one cell, or of each of many."""
        return self._frame.to_world(cells)

    def to_index(self, points: ArrayLike) -> NDArray[np.float64]:
        """Undo `to_world`. The indices may have fractions, and may lie outside the grid."""
        return self._frame.to_index(points)


def load(
    path: FilePath,
    *,
    open: Open = None,
    dungeon: int | None = None,
    array: str | int | None = None,
    pick: Pick = None,
    raw: Raw = None,
    neighbours: Neighbours | None = None,
    cut_corners: bool = False,
    spacing: Sequence[float] | None = None,
    cost: FilePath | NDArray[Any] | None = None,
) -> Loaded:
    """Return the grid in a file, with what the file says about it.

    `open` names the open values of a numeric volume: `0`, `[0, 85]` or `"<90"`. `dungeon` picks
    a dungeon, from 1; `array` an array by name, a DICOM series by number, or a voxel model from 1;
    and `pick` a channel or time point from 0, as in `{"c": 1, "t": 0}`. `raw` gives the shape and
    type of a file with no header: `"200,300,400:uint16"` or `((200, 300, 400), np.uint16)`.
    `neighbours` and `spacing` default to the file's own, and `cost` is an array or a file.

    A file that cannot be used raises `ValueError`, with its name and the cause. One that allows
    two readings raises a warning.
    """
    volume = read_one(path, dungeon=dungeon, array=array, pick=pick, raw=raw, spacing=spacing)
    grid = make_grid(volume, open, volume.moves(neighbours, cut_corners), cost)
    exits = () if volume.exits is None else np.argwhere(volume.exits).T.tolist()
    return Loaded(grid, volume.start, tuple(zip(*exits, strict=True)), _file_frame=volume.frame)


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
        search = search_bytes(
            volume.shape, moves.has_equal_steps(has_costs), for_field, moves.is_any_angle
        )
        check_size(volume.shape, grid_bytes(volume.shape, 4 * has_costs) + search)
    is_open = passable(volume, open)
    if isinstance(cost, str | os.PathLike):
        costs = cost_volume(cost, volume)
        with naming_file(costs.source, DAMAGED):
            check_size(is_open.shape, costs.values.dtype.itemsize)
        cost, source = costs.values[WHOLE], f"{source} with {costs.source}"

    with naming_file(source):
        return Grid(is_open, **vars(moves), cost=cost)
