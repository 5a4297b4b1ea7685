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
from voxpath.formats.volume import Cell, FilePath, Volume
from voxpath.grid import Grid
from voxpath.grid.moves import Moves, Neighbours
from voxpath.grid.radius import checked_radius


@dataclass(frozen=True)
class Loaded:
    """A grid, and what its file says about it. Only dungeons mark a start and exits."""

    grid: Grid
    start: Cell | None
    exits: tuple[Cell, ...]
    _file_frame: Frame = field(default=Frame(), repr=False, compare=False, kw_only=True)

    @property
    def _frame(self) -> Frame:
        frame, count = self._file_frame, len(self.grid.shape)
        # One that was made by hand has no file.
        frame = frame if len(frame.axes) == count else Frame.unnamed(count)
        return frame.with_spacing(self.grid.spacing)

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
        """The 4 x 4 matrix that takes a cell's indices to the world's x, y and z; in 2D, 3 x 3."""
        return self._frame.affine

    def to_world(self, cells: ArrayLike) -> NDArray[np.float64]:
        """Return the x, y and z of the centre of one cell, or of each of many. 2D has no z."""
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
    spacing: float | Sequence[float] | None = None,
    cost: FilePath | NDArray[Any] | None = None,
    radius: float = 0,
    neighbors: Neighbours | None = None,
) -> Loaded:
    """Return the grid in a file, with what the file says about it.

    `open` names the open values of a numeric volume: `0`, `[0, 85]` or `"<90"`. `dungeon` picks
    a dungeon, from 1; `array` an array by name, a DICOM series by number, or a voxel model from 1;
    and `pick` a channel or time point from 0, as in `{"c": 1, "t": 0}`. `raw` gives the shape and
    type of a file with no header: `"200,300,400:uint16"` or `((200, 300, 400), np.uint16)`.
    `neighbours` and `spacing` default to the file's own, and `cost` is an array or a file. The
    other options are those of `Grid`.

    A file that cannot be used raises `ValueError`, with its name and the cause. One that allows
    two readings raises a warning.
    """
    volume = read_one(path, dungeon=dungeon, array=array, pick=pick, raw=raw, spacing=spacing)
    moves = volume.moves(neighbours, cut_corners, neighbors)
    grid = make_grid(volume, open, moves, cost, radius=radius)
    exits = () if volume.exits is None else np.argwhere(volume.exits).T.tolist()
    return Loaded(grid, volume.start, tuple(zip(*exits, strict=True)), _file_frame=volume.frame)


def make_grid(
    volume: Volume,
    open: Open,
    moves: Moves,
    cost: FilePath | NDArray[Any] | None,
    for_field: bool = False,
    radius: float = 0,
) -> Grid:
    """Return the grid of a volume's open cells, unless it is too large to search."""
    source, has_costs = volume.source, cost is not None
    with naming_file(source):
        radius = checked_radius(radius)
        shape = (1, *volume.shape)[-3:]  # a 2D grid takes as much as one level
        search = search_bytes(
            shape, moves.has_equal_steps(has_costs), for_field, moves.is_any_angle
        )
        check_size(volume.shape, grid_bytes(shape, 4 * has_costs) + search)
    is_open = passable(volume, open)
    if isinstance(cost, str | os.PathLike):
        costs = cost_volume(cost, volume)
        with naming_file(costs.source, DAMAGED):
            check_size(is_open.shape, costs.values.dtype.itemsize)
        cost, source = np.asarray(costs.values), f"{source} with {costs.source}"

    with naming_file(source):
        return Grid(is_open, **vars(moves), cost=cost, radius=radius)
