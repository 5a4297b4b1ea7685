"""A grid as the kernels see it: numbered cells amid rock, one bit each.

Cell (a, b, c) has number origin + a * level + b * row + c. One cell of rock ends each row and
one row of rock each level, so a step is an offset and needs no bounds check. An axis of length
1 has no steps, and so no border.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from voxpath import _cells
from voxpath._kernels.jit import Array, helper, u
from voxpath._regions import Regions
from voxpath.moves import Cell


class Lattice(NamedTuple):
    bits: Array  # uint8: bit n % 8 of byte n // 8 is set if cell n is open
    shape: Cell
    level: int
    row: int
    origin: int
    size: int


def pack(passable: Array) -> Lattice:
    levels, height, width = passable.shape
    row = width + (width > 1)
    level = row * (height + (height > 1))
    origin = level * (levels > 1) + row * (height > 1) + 1
    size = levels * level + 2 * origin
    lattice = Lattice(np.empty(0), (levels, height, width), level, row, origin, size)
    cells = np.zeros(size + 64, bool)  # kernels read a few bytes at a time
    copy(passable, unpadded(lattice, cells))
    return lattice._replace(bits=np.packbits(cells, bitorder="little"))


def copy(source: Array, target: Array) -> None:
    if source.flags.f_contiguous and min(source.shape) > 1:
        # Transposing is several times quicker in tiles that fit the cache.
        for box in _cells.tiles(source.shape, [64, 32, 64]):
            target[box] = source[box].copy(order="K")
    else:
        for box in _cells.blocks(source.shape, 1 << 24):
            target[box] = source[box]


def unpadded(lattice: Lattice, values: Array) -> Array:
    """View an array with an entry for each cell number in the grid's own shape."""
    levels, height, width = lattice.shape
    body = values[lattice.origin : lattice.origin + levels * lattice.level]
    return body.reshape(levels, -1, lattice.row)[:, :height, :width]


def unpack(lattice: Lattice) -> Array:
    return unpadded(lattice, np.unpackbits(lattice.bits, bitorder="little").view(bool))


def count_open(lattice: Lattice) -> int:
    return int(np.bitwise_count(lattice.bits).sum())


def numbers_of(lattice: Lattice, cells: Array) -> Array:
    return np.asarray(cells @ (lattice.level, lattice.row, 1) + lattice.origin, np.uint32)


def cells_of(lattice: Lattice, numbers: Array) -> Array:
    levels, rest = np.divmod(numbers.astype(np.int64) - lattice.origin, lattice.level)
    return np.stack([levels, *np.divmod(rest, lattice.row)], axis=1)


def are_open(lattice: Lattice, numbers: Array) -> Array:
    return np.asarray((lattice.bits[numbers >> 3] >> (numbers & 7)) & 1, bool)


def open_numbers(lattice: Lattice, mask: Array, first: ArrayLike = (0, 0, 0)) -> Array:
    """Return the numbers of the open cells in a mask whose own first cell is `first`."""
    found = []
    for box in _cells.blocks(mask.shape, 1 << 16):
        cells = np.unravel_index(np.flatnonzero(mask[box]), mask[box].shape)
        numbers = numbers_of(lattice, np.stack(cells, axis=1) + _cells.corner(box) + first)
        found.append(numbers[are_open(lattice, numbers)])
    return np.concatenate(found)


def checked_numbers(lattice: Lattice, spec: ArrayLike | Regions, role: str) -> Array:
    """Return the numbers of a cell, a sequence of cells, or a mask's open cells."""
    if isinstance(spec, Regions):
        boxes = spec.boxes(_cells.whole(lattice.shape))
        faces = (
            open_numbers(lattice, np.broadcast_to(True, _cells.extent(box)), _cells.corner(box))
            for box in boxes
        )
        return np.concatenate([listed_numbers(lattice, spec.cells, role), *faces])
    mask = _cells.as_mask(spec, lattice.shape, role)
    return listed_numbers(lattice, spec, role) if mask is None else open_numbers(lattice, mask)


def listed_numbers(lattice: Lattice, spec: ArrayLike, role: str) -> Array:
    cells = _cells.listed(spec, lattice.shape, role)
    numbers = numbers_of(lattice, cells)
    _cells.refuse(cells, ~are_open(lattice, numbers), role, "is in rock")
    return numbers


@helper
def cell_of(lattice: Lattice, number: int) -> Cell:
    rest = np.uint32(number - lattice.origin)
    level = np.int64(rest // np.uint32(lattice.level))
    rest = np.uint32(rest - level * lattice.level)
    row = np.int64(rest // np.uint32(lattice.row))
    return level, row, rest - row * lattice.row  # type: ignore[return-value]


@helper
def bits_from(bits: Array, first: int) -> int:
    """Return 9 bits or more, beginning with that of cell `first`."""
    pair = np.int64(bits[u(first >> 3)]) | np.int64(bits[u((first >> 3) + 1)]) << 8
    return pair >> (first & 7)  # type: ignore[return-value]
