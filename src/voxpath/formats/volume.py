"""What every reader gives: a 3D array of values, and what the file says about it."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from voxpath.formats.faults import DAMAGED, Fault, naming_file, sides
from voxpath.grid import boxes
from voxpath.grid.boxes import Box as Box
from voxpath.grid.boxes import Cell as Cell
from voxpath.grid.boxes import Shape as Shape
from voxpath.grid.moves import Moves
from voxpath.grid.moves import Spacing as Spacing

FilePath: TypeAlias = str | os.PathLike[str]

WHOLE: Box = (slice(None),) * 3


@dataclass(frozen=True, eq=False)
class LazyValues:
    """An array that stays on disk. It holds no open file, so it pickles and threads share it."""

    source: str
    shape: Shape
    dtype: np.dtype[Any]
    chunks: Shape  # the box that is cheapest to read
    read_box: Callable[[Box], NDArray[Any]]  # takes slices that are in range and not empty

    def __getitem__(self, box: Box) -> NDArray[Any]:
        spans = [range(side)[part] for side, part in zip(self.shape, box, strict=True)]
        if not all(spans):
            return np.empty([len(span) for span in spans], self.dtype)
        ends = [sorted((span[0], span[-1])) for span in spans]
        with naming_file(self.source, DAMAGED):
            block = self.read_box(tuple(slice(first, last + 1) for first, last in ends))
        steps = tuple(slice(None, None, span.step) for span in spans)
        return block[steps].astype(self.dtype, copy=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[WHOLE], dtype)


Values: TypeAlias = NDArray[Any] | LazyValues


@dataclass(frozen=True, eq=False)
class Volume:
    """The values in a file. Bool values mean open where True; `spacing` is in index order."""

    values: Values
    spacing: Spacing | None = None
    unit: str | None = None
    affine: NDArray[np.float64] | None = None
    neighbours: int = 6
    start: Cell | None = None
    exits: tuple[Cell, ...] = ()
    dungeon: int | None = None
    source: str = "the grid"
    axes: tuple[str, ...] | None = ("i", "j", "k")  # for directions; a dungeon uses the compass

    @property
    def shape(self) -> Shape:
        a, b, c = self.values.shape
        return a, b, c

    @property
    def place(self) -> str:
        return f"{self.source}, dungeon {self.dungeon}" if self.dungeon else self.source

    def moves(
        self, neighbours: int | None, cut_corners: bool, spacing: Sequence[float] | None
    ) -> Moves:
        """Return the rules of movement, taking the file's own for any that is None."""
        with naming_file(self.source):
            return Moves.checked(
                self.neighbours if neighbours is None else neighbours,
                cut_corners,
                (self.spacing or (1, 1, 1)) if spacing is None else spacing,
            )


def checked_shape(shape: Sequence[int], dtype: np.dtype[Any]) -> Shape:
    """Return the shape, unless this is something other than a 3D array of real numbers."""
    if len(shape) != 3:
        raise Fault(f"the image is {len(shape)}D ({sides(shape) or 'one value'}); it must be 3D")
    if min(shape) < 1:
        raise Fault(f"the array has no cells ({sides(shape)})")
    if dtype.kind not in "biuf":
        raise Fault(f"the values are of type {dtype}; they must be bool, integer or float")
    return int(shape[0]), int(shape[1]), int(shape[2])


def usable_spacing(lengths: object) -> Spacing | None:
    """Return three lengths above 0, or None if the file's metadata are anything else."""
    match lengths:
        case [int() | float() as first, int() | float() as second, int() | float() as third]:
            if all(0 < length < math.inf for length in (first, second, third)):
                return float(first), float(second), float(third)
    return None


def slabs(values: Values, cells: int) -> list[Box]:
    """Tile the array with boxes of about this many cells, made of whole chunks."""
    extent = list(values.chunks if isinstance(values, LazyValues) else (1, 1, 1))
    for axis in (2, 1, 0):
        extent[axis] = min(extent[axis] * max(cells // math.prod(extent), 1), values.shape[axis])
    return list(boxes.tiles(values.shape, extent))
