"""Boxes of cells, as tuples of slices, and ways to cover an array with them."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, ...]
Shape = tuple[int, ...]
Box = tuple[slice, ...]
CellsIn = Callable[[Box], NDArray[np.bool_]]  # reads a box of a mask


def blocks(shape: Sequence[int], cells: int) -> Iterator[Box]:
    """Cover an array, in index order, with boxes of about `cells` cells."""
    return blocks_in(whole(shape), cells)


def blocks_in(box: Box, cells: int) -> Iterator[Box]:
    """Cover a box, in index order, with boxes of about `cells` cells."""
    shape = extent(box)
    sides = [max(cells // math.prod(shape[axis + 1 :]), 1) for axis in range(len(shape))]
    return tiles_in(box, sides)


def tiles(shape: Sequence[int], sides: Sequence[int]) -> Iterator[Box]:
    """Cover an array with boxes of these sides, or less at its far ends."""
    return tiles_in(whole(shape), sides)


def tiles_in(box: Box, sides: Sequence[int]) -> Iterator[Box]:
    """Cover a box with boxes of these sides, or less at its far ends."""
    return product(
        *(
            [slice(at, min(at + side, part.stop)) for at in range(part.start, part.stop, side)]
            for part, side in zip(box, sides, strict=True)
        )
    )


def box_at(corner: Sequence[int], shape: Sequence[int]) -> Box:
    return tuple(slice(first, first + side) for first, side in zip(corner, shape, strict=True))


def spanning(first: Sequence[int], last: Sequence[int]) -> Box:
    """Return the box from one cell to another, with both."""
    return tuple(slice(low, high + 1) for low, high in zip(first, last, strict=True))


def bounds_of(mask: NDArray[np.bool_]) -> tuple[list[int], list[int]]:
    """Return the first and last cell of the smallest box that holds a mask, which is not empty."""
    axes = set(range(mask.ndim))
    spans = [np.flatnonzero(mask.any(axis=tuple(axes - {axis}))) for axis in range(mask.ndim)]
    return [int(span[0]) for span in spans], [int(span[-1]) for span in spans]


def whole(shape: Sequence[int]) -> Box:
    return tuple(slice(0, side) for side in shape)


def corner(box: Box) -> list[int]:
    return [part.start for part in box]


def extent(box: Box) -> Shape:
    return tuple(part.stop - part.start for part in box)


def widened(box: Box, margins: Sequence[int], shape: Shape) -> Box:
    """Return a box with this many more cells on each side, as far as the array goes."""
    return tuple(
        slice(max(part.start - margin, 0), min(part.stop + margin, side))
        for part, margin, side in zip(box, margins, shape, strict=True)
    )


def holds(box: Box, cells: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Tell which of a list of cells lie in a box."""
    is_inside = np.ones(len(cells), bool)
    for part, indices in zip(box, cells.T, strict=True):
        is_inside &= (indices >= part.start) & (indices < part.stop)
    return is_inside


def around(point: NDArray[np.number], reaches: NDArray[np.float64], shape: Shape) -> Box:
    """Return a box that goes at least this far each way from a point, as far as the array goes."""
    last = np.subtract(shape, 1)
    low, high = np.floor(point - reaches).clip(0, last), np.ceil(point + reaches).clip(0, last)
    return spanning(low.astype(int).tolist(), high.astype(int).tolist())


def around_groups(
    cells: NDArray[np.integer], reaches: NDArray[np.float64], shape: Shape
) -> Iterator[tuple[NDArray[np.intp], Box]]:
    """Yield the rows of cells that lie together, and a box that goes this far past each of them.

    If such boxes would cover much of the array, there is one group, and its box is all the array.
    """
    margins = np.ceil(np.minimum(reaches, shape)).astype(int)
    sides = 4 * margins
    groups, group_of = np.unique(cells // sides, axis=0, return_inverse=True)
    each = math.prod(np.minimum(sides + 2 * margins, shape).tolist())
    if 2 * len(groups) * each > math.prod(shape):
        yield np.arange(len(cells)), whole(shape)
        return
    group_of = group_of.ravel()
    for rows in np.split(group_of.argsort(), np.bincount(group_of).cumsum()[:-1]):
        inner = spanning(cells[rows].min(0).tolist(), cells[rows].max(0).tolist())
        yield rows, widened(inner, margins.tolist(), shape)


def overlap(first: Box, second: Box) -> Box:
    pairs = zip(first, second, strict=True)
    return tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs)


def counted_from(origin: Sequence[int], box: Box) -> Box:
    pairs = zip(origin, box, strict=True)
    return tuple(slice(part.start - first, part.stop - first) for first, part in pairs)
