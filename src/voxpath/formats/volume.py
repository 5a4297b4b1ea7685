"""What every reader gives: a 2D or 3D array of values, and what the file says about it."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.frame import Frame
from voxpath.formats.picking import Choice
from voxpath.grid import boxes
from voxpath.grid.boxes import Box as Box
from voxpath.grid.boxes import Cell as Cell
from voxpath.grid.boxes import Shape as Shape
from voxpath.grid.moves import Moves, Neighbours

FilePath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class LazyValues:
    """An array that is read box by box. It holds no open file, so threads can share it."""

    source: str
    shape: Shape
    dtype: np.dtype[Any]
    chunks: Shape  # the box that is cheapest to read
    read_box: Callable[[Box], NDArray[Any]]  # takes slices that are in range and not empty
    decodes_whole_chunks: bool = False  # so that a part of one costs as much as all of it
    is_on_disk: bool = True  # or else it pickles with all that it is made from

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
        return np.asarray(self[boxes.whole(self.shape)], dtype)


Values: TypeAlias = NDArray[Any] | LazyValues


@dataclass(frozen=True, eq=False)
class Volume:
    """The values in a file. Bool values mean open where True."""

    values: Values
    frame: Frame = field(default_factory=Frame)
    source: str = "the grid"
    choice: Choice = field(default_factory=Choice)
    doubts: tuple[str, ...] = ()  # warnings about how the file was read
    bool_doubt: str | None = None  # one more, unless the user says which values are open
    neighbours: int | None = None  # if the format has a rule of its own
    dungeon: int | None = None
    start: Cell | None = None
    exits: NDArray[np.bool_] | None = None  # a mask

    @property
    def shape(self) -> Shape:
        return tuple(self.values.shape)

    @property
    def place(self) -> str:
        return f"{self.source}, dungeon {self.dungeon}" if self.dungeon else self.source

    def moves(
        self, neighbours: Neighbours | None, cut_corners: bool, neighbors: Neighbours | None = None
    ) -> Moves:
        """Return the rules of movement, taking the file's own neighbours for None."""
        with naming_file(self.source):
            if neighbours is None and neighbors is None:
                neighbours = self.neighbours
            spacing, axes = self.frame.sides, len(self.shape)
            return Moves.checked(neighbours, cut_corners, spacing, axes, neighbors)

    def turned_like(self, frame: Frame) -> "Volume":
        """Swap the axes of a 2D image, if it and the frame name x and y in opposite orders."""
        if not (self.frame.is_flat and frame.is_flat and frame.is_xyz_stated):
            return self
        order, turned = self.frame.for_format(frame.runs_along)
        if order == [0, 1]:
            return self
        return replace(self, values=_transposed(self.values), frame=turned)


def _transposed(values: Values) -> Values:
    if not isinstance(values, LazyValues):
        return values.T
    read_box = partial(read_transposed, values.read_box)
    return replace(values, shape=values.shape[::-1], chunks=values.chunks[::-1], read_box=read_box)


def read_transposed(read_box: Callable[[Box], NDArray[Any]], box: Box) -> NDArray[Any]:
    return read_box(box[::-1]).T


def read_flat(read_box: Callable[[Box], NDArray[Any]], box: Box) -> NDArray[Any]:
    """Read a 2D box from what reads volumes, and holds only one plane."""
    return np.asarray(read_box((slice(0, 1), *box))[0])


def slabs(values: Values, cells: int) -> list[Box]:
    """Tile the array with boxes of about this many cells, made of whole chunks."""
    extent = list(values.chunks if isinstance(values, LazyValues) else [1] * values.ndim)
    for axis in reversed(range(len(extent))):
        extent[axis] = min(extent[axis] * max(cells // math.prod(extent), 1), values.shape[axis])
    return list(boxes.tiles(values.shape, extent))
