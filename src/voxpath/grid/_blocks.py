"""Moves arrays into the core, and out of it. A 2D grid is one level there.

They go a block at a time, which keeps them in the cache and lets Ctrl-C through.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape

BLOCK_CELLS = 1 << 20
COST_BLOCK_CELLS = 1 << 16
# Transposing is several times quicker in tiles that fit the cache.
_TRANSPOSED_TILE = (64, 32, 64)


def core_shape(shape: Shape) -> Shape:
    return shape if len(shape) == 3 else (1, *shape)


def core_cells(cells: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a list of cells as the core takes it: C-ordered, and with 2D ones on level 0."""
    if cells.shape[1] == 3:
        return np.ascontiguousarray(cells)
    lifted = np.zeros((len(cells), 3), np.int64)
    lifted[:, 1:] = cells
    return lifted


def own_cells(cells: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """Turn the core's cells, which have three indices, into those of a grid of this shape."""
    return cells if len(shape) == 3 else np.ascontiguousarray(cells[..., 1:])


def placed(box: Box, block: NDArray[Any]) -> tuple[Sequence[int], NDArray[Any]]:
    """Return a box's corner and its block, as the core takes them."""
    block = block.view(np.uint8) if block.dtype == bool else block
    return (boxes.corner(box), block) if len(box) == 3 else ([0, *boxes.corner(box)], block[None])


def read(lattice: _core.Lattice, shape: Shape, box: Box | None = None) -> NDArray[np.bool_]:
    """Return a new copy of the open cells, in one box or in all the grid."""
    is_open = np.empty(boxes.extent(box) if box else shape, bool)
    if box:
        lattice.get_open(*placed(box, is_open))
    else:
        for block in boxes.blocks(shape, BLOCK_CELLS):
            lattice.get_open(*placed(block, is_open[block]))
    return is_open


def read_parent_moves(predecessors: _core.PredecessorMap, box: Box) -> NDArray[np.uint8]:
    """Return, for each cell of a box, 1 + the move that led to it, or 0."""
    moves = np.empty(boxes.extent(box), np.uint8)
    predecessors.get_parent_moves(*placed(box, moves))
    return moves


def read_parents(predecessors: _core.PredecessorMap, box: Box) -> NDArray[np.int32]:
    """Return, for each cell of a box, the indices of the waypoint before it, or -1."""
    found = np.empty((*boxes.extent(box), 3), np.int32)
    predecessors.get_parents(*placed(box, found))
    return own_cells(found, boxes.extent(box))


def blocks_of(
    array: NDArray[Any], cells: int, in_order: bool = False
) -> Iterator[tuple[Box, NDArray[Any]]]:
    """Yield C-ordered blocks that cover an array, and in index order if that is asked for."""
    if array.size <= cells:  # small grids may come by the thousand
        yield boxes.whole(array.shape), np.require(array, requirements=["C", "A"])
    elif array.flags.f_contiguous and array.ndim == 3 and min(array.shape) > 1 and not in_order:
        for box in boxes.tiles(array.shape, _TRANSPOSED_TILE):
            yield box, np.ascontiguousarray(array[box].copy(order="F"))
    else:
        for box in boxes.blocks(array.shape, cells):
            yield box, np.require(array[box], requirements=["C", "A"])
