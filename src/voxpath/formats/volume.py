"""What every reader gives: a 2D or 3D array of values, and what the file says about it."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.picking import Choice
from voxpath.frame import Frame
from voxpath.grid import boxes
from voxpath.grid.boxes import Box as Box
from voxpath.grid.boxes import Cell as Cell
from voxpath.grid.boxes import Shape as Shape
from voxpath.grid.moves import Neighbours

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Any  # a FilePath, or an array or image in memory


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
    has_mask: bool = False  # its boxes may be masked arrays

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
    stated_frame: Frame | None = None  # the same, before any spacing that the user gave
    source: str = "the grid"  # its name in messages
    files: tuple[str, ...] = ()  # all that it is read from, which no output may replace
    choice: Choice = field(default_factory=Choice)
    open_needed: str | None = None  # why it is refused, unless the user says which values are open
    default_open: int | None = None  # the value of the open cells, if the format says which it is
    neighbours: Neighbours | None = None  # the format's default, unless that is faces
    dungeon: int | None = None
    start: Cell | None = None
    exits: NDArray[np.bool_] | None = None  # a mask

    @property
    def shape(self) -> Shape:
        return tuple(self.values.shape)

    @property
    def title(self) -> str:
        """Its name without the folder, if it is a file."""
        return os.path.basename(self.source) + self.name[len(self.source) :] if self.files else ""

    @property
    def name(self) -> str:
        return f"{self.source}, dungeon {self.dungeon}" if self.dungeon else self.source


def turned(values: Values, order: Sequence[int], flipped: Sequence[int]) -> Values:
    """Return the values with the axes in `flipped` reversed, and then transposed into `order`."""
    if not isinstance(values, LazyValues):
        return np.flip(values, tuple(flipped)).transpose(order)
    shape, chunks = (
        tuple(sides[axis] for axis in order) for sides in (values.shape, values.chunks)
    )
    read_box = partial(_read_turned, values, order, flipped)
    return replace(values, shape=shape, chunks=chunks, read_box=read_box)


def _read_turned(
    values: LazyValues, order: Sequence[int], flipped: Sequence[int], box: Box
) -> NDArray[Any]:
    own = [box[order.index(axis)] for axis in range(len(order))]
    for axis in flipped:
        own[axis] = slice(values.shape[axis] - own[axis].stop, values.shape[axis] - own[axis].start)
    return np.flip(values.read_box(tuple(own)), tuple(flipped)).transpose(order)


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
