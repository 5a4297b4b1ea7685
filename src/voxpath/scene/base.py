"""What a grid in memory, a volume in chunks and a stored field share: their place in the world."""

import math
from abc import ABC, abstractmethod
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath._messages import IN_WORDS, brief, option, with_unit, worded, written
from voxpath.formats.faults import naming_file
from voxpath.formats.volume import Cell, FilePath, Source, Volume
from voxpath.grid import selection
from voxpath.grid.metric import Metric
from voxpath.grid.selection import IN_ROCK, Cells, Selection, select
from voxpath.grid.wrapping import Wrap, shorter_offsets
from voxpath.scene import saving
from voxpath.scene.overlay import overlaid_volume

_FARTHEST_INDEX = 1e14  # Grid.nearest_open goes no farther than 1e15


class Scene(ABC):
    def __init__(
        self, volume: Volume, files: tuple[str, ...], metric: Metric, radius: float, wrap: Wrap
    ) -> None:
        self.volume, self.frame, self.name = volume, volume.frame, volume.name
        self.start, self.dungeon = volume.start, volume.dungeon
        self.files, self.metric, self.radius, self.wrap = files, metric, radius, wrap

    @property
    def axes(self) -> tuple[str, ...]:
        """The name of each index."""
        return self.frame.axes

    @property
    def unit(self) -> str | None:
        """The unit of the spacing, and so of lengths and world coordinates, if it is known."""
        return self.frame.unit

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix that takes a cell's indices to the world's x, y and z; in 2D, 3 x 3."""
        self.frame.check_place()
        return self.frame.affine

    def to_world(self, cells: ArrayLike) -> NDArray[np.float64]:
        """Return the x, y and z of the centre of one cell, or of each of many. 2D has no z."""
        return self.frame.to_world(cells)

    def to_index(self, points: ArrayLike) -> NDArray[np.float64]:
        """Undo `to_world`. The indices may have fractions, and may lie outside the grid."""
        return self.frame.to_index(points)

    def cell_at(
        self,
        point: ArrayLike,
        *,
        snap: float = 0,
        world: bool = True,
        allow_rock: bool = False,
        name: str = "the point",
    ) -> Cell:
        """Return the usable cell at a point of the world, or the nearest within `snap`.

        Raises ValueError if there is none, and there the point is called `name`. Without `world`,
        the point is given as indices. With `allow_rock`, one that cannot leave rock stays in it.
        """
        with naming_file(self.name):
            if not isinstance(snap, Real) or not float(snap) >= 0:
                raise ValueError(f"{option('snap')} takes a length of 0 or more, not {brief(snap)}")
            index, subject = _checked_point(self.volume, point, world, name)
            # On a face between two cells the higher one wins, as in ITK.
            cell, reach = tuple(math.floor(at + 0.5) for at in index), float(snap)
            is_inside = _fits(cell, self.volume)
            may_stay = is_inside and allow_rock
            if may_stay and not reach:
                return cell
            if is_inside and self.nearest_usable(np.array(cell, float), 0) == cell:
                return cell
            nearest = self.nearest_usable(index, reach)
            distance = math.inf
            if nearest is not None:
                offset = shorter_offsets(nearest - index, self.volume.shape, self.wrap)
                distance = float(self.metric.lengths(offset))
            # The margin keeps rounding from refusing a cell that lies exactly so far away.
            if nearest is not None and distance <= reach * (1 + 1e-6):
                return nearest
            if may_stay:
                return cell
            fault = self._why_unusable(cell, world)
            kind = "usable cell" if self.radius or (is_inside and fault != IN_ROCK) else "open cell"
            raise ValueError(
                f"{subject} {fault}{self._advice(kind, nearest, distance, reach, world)}"
            )

    def _why_unusable(self, cell: Cell, is_world: bool) -> str:
        if not _fits(cell, self.volume):
            return f"is outside the grid{_hint_for_outside(cell, self.volume, is_world)}"
        return self.fault_at(cell)

    def _advice(
        self, kind: str, nearest: Cell | None, distance: float, reach: float, is_world: bool
    ) -> str:
        if nearest is None:
            return f", and no {kind} is near"
        place = selection.name(nearest)
        place += f", at {self.frame.written_point(nearest)}" if is_world else ""
        given = option("snap", f"{reach:g}" if reach else "LENGTH")
        advice = f"that is beyond {given}" if reach else f"{given} moves an end"
        far = with_unit(distance, self.unit, digits=4)
        return f"; the nearest {kind} is {place}, {far} away; {advice}"

    def save(
        self,
        result: Any,
        path: FilePath,
        *,
        fill: float | None = None,
        nearest: FilePath | None = None,
    ) -> None:
        """Write a line, a field, rows of tortuosity or a batch. The suffix picks the format.

        In a field, `fill` is written in place of inf; in a NIfTI, -1 by default. `nearest` is a
        second file, for the label or the number of each cell's nearest source.
        """
        saving.save(self, result, path, fill, nearest)

    def sources(self, cells: Cells | None, seeds: Source | None) -> Selection | Volume:
        """Return a field's sources: these cells, an image of seeds, or else the file's start."""
        choice = worded("--from or --seeds", "sources or seeds")
        if seeds is not None and cells is not None:
            raise ValueError(f"give {choice}, not both")
        if seeds is not None:
            return overlaid_volume(seeds, self.volume, "seed")
        if cells is None and self.start is None:
            raise ValueError(f"marks no start; give {choice}")
        return select(self.start if cells is None else cells, self.volume.shape, "source")

    def is_rock(self, cell: Cell) -> bool:
        """Tell real rock from a cell that is only too near it."""
        return self.fault_at(cell) == IN_ROCK

    @abstractmethod
    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None:
        """As `Grid.nearest_open`, but it need not find a cell that is farther than `reach`."""

    @abstractmethod
    def fault_at(self, cell: Cell) -> str:
        """Say why a cell is not usable, if it is not."""


def _checked_point(
    volume: Volume, point: Any, is_world: bool, role: str
) -> tuple[NDArray[np.float64], str]:
    """Return a point's indices, and what to call it."""
    parts, count = np.array(point, object), len(volume.shape)
    if parts.ndim != 1 or not all(isinstance(part, Real) and part == part for part in parts):
        raise ValueError(f"{role} must be {IN_WORDS[count]} numbers, not {brief(point)}")
    if len(parts) != count:
        wanted = f"{IN_WORDS[count]} {'coordinates' if is_world else 'indices'}"
        names = ", ".join("xyz"[:count] if is_world else volume.frame.axes)
        subject = f"{role} {selection.name(parts)}"
        raise ValueError(f"the grid is {count}D, so {subject} needs {wanted}: {names}")
    numbers = parts.clip(-1e300, 1e300).astype(float)
    subject = f"{role} at {written(numbers)}" if is_world else f"{role} {selection.name(parts)}"
    with np.errstate(all="ignore"):
        index = volume.frame.to_index(numbers) if is_world else numbers
    if not (np.abs(index) <= _FARTHEST_INDEX).all():
        raise ValueError(f"{subject} is far outside the grid")
    return index, subject


def _fits(cell: Cell, volume: Volume) -> bool:
    return all(0 <= at < side for at, side in zip(cell, volume.shape, strict=True))


def _hint_for_outside(cell: Cell, volume: Volume, is_world: bool) -> str:
    frame = volume.frame
    if is_world:
        return " (x, y, z are read as RAS; from LPS, negate x and y)" * frame.is_anatomical
    if not (frame.is_flat and _fits(cell[::-1], volume)):
        return f", of shape {volume.shape}"
    order = ", ".join(frame.axes) if frame.is_xyz_stated else "row, column"
    return f", of shape {volume.shape} (cells are {order}, so {cell[::-1]} may be meant)"
