"""A set of cells as blocks, made coarser until a browser can turn it, and the faces of those."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from voxpath.grid.boxes import bounds_of
from voxpath.pictures._stage import Indices

Mask = NDArray[np.bool_]

MAX_RECTANGLES = 100_000
ALWAYS_EXACT_CELLS = 30**3
MAX_BLOCKS = 2_000_000
SHADES = 100  # the eye tells no more apart, and faces of one shade can be joined


class Blocks(NamedTuple):
    """The cells in a box. Only the box is made coarser, so a small pocket stays exact."""

    shades: NDArray[np.uint8]  # 0 for an empty block, and otherwise from 1 to SHADES
    first: Indices  # the box's first cell
    last: Indices
    side: int  # cells along the side of each block

    @property
    def layers(self) -> float:
        """How many faces a line of sight crosses, on average."""
        kept = self.shades > 0
        faces = sum(
            np.diff(kept, axis=axis, prepend=False, append=False).sum() for axis in range(3)
        )
        return float(faces / sum(kept.any(axis).sum() for axis in range(3)))


class Surface(NamedTuple):
    corners: NDArray[np.float32]  # (n, 3), where whole numbers are the centres of cells
    triangles: NDArray[np.uint32]  # (m, 3) rows of `corners`
    shades: NDArray[np.uint8]  # of each triangle


def blocks_of(mask: Mask, distances: NDArray[np.float32] | None = None, top: float = 1) -> Blocks:
    """Return a mask that is not empty as blocks, shaded by any distances from 0 to `top`.

    With distances, any one cell fills its block, so that what is in reach stays in one piece.
    """
    first, last = np.array(bounds_of(mask))
    box = tuple(map(slice, first, last + 1))
    mask, side = mask[box], math.ceil((mask[box].size / MAX_BLOCKS) ** (1 / 3))
    while True:
        sides = (side,) * 3
        kept = _coarsen(mask, side) if distances is None else by_block(np.maximum, mask, sides)
        shades = kept.astype(np.uint8)
        if distances is not None:
            shares = by_block(np.minimum, distances[box], sides)[kept] / top
            shades[kept] = 1 + (shares * (SHADES - 1)).round()
        if mask.size <= ALWAYS_EXACT_CELLS or _count_rectangles(shades) <= MAX_RECTANGLES:
            return Blocks(shades, first, last, side)
        side += 1 + side // 4


def surface(blocks: Blocks, axis: int) -> Surface:
    """Return the faces across an axis."""
    parts = [_rectangles(blocks.shades, axis, way) for way in (0, 1)]
    rectangles, shades = (np.concatenate(part) for part in zip(*parts, strict=True))
    points, quads = np.unique(rectangles.reshape(-1, 3), axis=0, return_inverse=True)
    triangles = quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    corners = np.minimum(blocks.first + points * blocks.side, blocks.last + 1) - 0.5
    return Surface(corners.astype(np.float32), triangles.astype(np.uint32), shades.repeat(2))


def _coarsen(mask: Mask, side: int) -> Mask:
    """Keep the fullest blocks, enough for the same volume: a majority vote loses thin walls."""
    if side == 1:
        return mask
    sides = (np.diff(np.arange(0, cells, side), append=cells) for cells in mask.shape)
    levels, rows, columns = np.ix_(*sides)  # the last block along an axis may be short
    fullness = by_block(np.add, mask, (side,) * 3, np.float32) / (levels * rows * columns)
    kept: Mask = (fullness > 0) & (fullness >= np.quantile(fullness, 1 - fullness.mean()))
    return kept


def by_block(
    combine: np.ufunc, values: NDArray[Any], sides: Sequence[int], dtype: DTypeLike | None = None
) -> NDArray[Any]:
    """Combine the values in each block. Whole slices at a time are quicker than `reduceat`."""
    for axis, side in enumerate(sides):
        slices = np.moveaxis(values, axis, 0)
        combined = slices[::side].astype(dtype or values.dtype)
        for offset in range(1, side):
            more = slices[offset::side]
            combine(combined[: len(more)], more, out=combined[: len(more)])
        values = np.moveaxis(combined, 0, axis)
    return values


def _runs(shades: NDArray[np.uint8], axis: int, way: int) -> tuple[NDArray[np.uint8], Mask, Mask]:
    """Return the shades of the bare faces on one side, and where runs of one shade begin and end.

    `way` is 0 for the side towards lower indices, and 1 for the other. `axis` comes first.
    """
    turned = np.moveaxis(shades, axis, 0)
    neighbours = np.pad(turned, [(1, 1), (0, 0), (0, 0)])[2 * way :][: len(turned)]
    faces = turned * (neighbours == 0)
    changes = np.diff(np.pad(faces, [(0, 0), (0, 0), (1, 1)])) != 0
    return faces, changes[..., :-1] & (faces > 0), changes[..., 1:] & (faces > 0)


def _count_rectangles(shades: NDArray[np.uint8]) -> int:
    return sum(int(_runs(shades, axis, way)[1].sum()) for axis in range(3) for way in (0, 1))


def _rectangles(
    shades: NDArray[np.uint8], axis: int, way: int
) -> tuple[Indices, NDArray[np.uint8]]:
    """Return the (n, 4, 3) corners of each run of faces, and its shade."""
    faces, begins, ends = _runs(shades, axis, way)
    first, last = np.argwhere(begins), np.argwhere(ends) + np.array([0, 0, 1])
    aside, outwards = np.array([0, 1, 0]), np.array([way, 0, 0])
    corners = np.stack([first, last, last + aside, first + aside], axis=1) + outwards
    return corners[..., np.insert([1, 2], axis, 0)], faces[begins]
