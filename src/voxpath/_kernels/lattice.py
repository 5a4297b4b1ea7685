"""A grid as the kernels see it: numbered cells amid rock, one bit each.

Cell (a, b, c) has number origin + a * level + b * row + c. One cell of rock ends each row and
one row of rock each level, so a step is an offset and needs no bounds check. An axis of length
1 has no steps, and so no border.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from voxpath import _cells
from voxpath._kernels.jit import Array, helper, u, whole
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
    origin = (level * (levels > 1) + row * (height > 1) + 8) // 8 * 8
    size = (levels * level + 2 * origin + 16) // 8 * 8  # kernels read a little past a cell
    bits = np.zeros(size // 8 + 1, np.uint8)
    # A few levels at a time, which stay in the cache. Eight of them fill whole bytes.
    depth = min(8 * max((1 << 17) // level, 1), levels) if passable.flags.c_contiguous else levels
    slab = np.zeros((depth, level // row, row), bool)
    for first in range(0, levels, depth):
        part = slab[: levels - first]
        copy(passable[first : first + depth], part[:, :height, :width])
        packed, at = np.packbits(part, bitorder="little"), (origin + first * level) // 8
        bits[at : at + len(packed)] = packed
    return Lattice(bits, (levels, height, width), level, row, origin, size)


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


def open_numbers(lattice: Lattice, mask: Array, first: Any = (0, 0, 0)) -> Array:
    """Return the numbers of the open cells in a mask whose own first cell is `first`."""
    found, count = np.empty(np.count_nonzero(mask), np.uint32), 0
    for box in _cells.blocks(mask.shape, 1 << 16):
        cells = np.unravel_index(np.flatnonzero(mask[box]), mask[box].shape)
        numbers = numbers_of(lattice, np.stack(cells, axis=1) + _cells.corner(box) + first)
        numbers = numbers[are_open(lattice, numbers)]
        found[count : count + len(numbers)] = numbers
        count += len(numbers)
    return found[:count]


def checked_numbers(lattice: Lattice, spec: Any, role: str) -> Array:
    """Return the numbers of a cell, a sequence of cells, or a mask's open cells."""
    if type(spec) is tuple and list(map(type, spec)) == [int] * 3:  # the usual case, made quick
        (a, b, c), (levels, height, width) = spec, lattice.shape
        if 0 <= a < levels and 0 <= b < height and 0 <= c < width:
            number = lattice.origin + a * lattice.level + b * lattice.row + c
            if lattice.bits[number >> 3] & 1 << (number & 7):
                return np.array([number], np.uint32)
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
    level = whole(rest // np.uint32(lattice.level))
    rest = np.uint32(rest - level * lattice.level)
    row = whole(rest // np.uint32(lattice.row))
    return level, row, whole(rest) - row * lattice.row


@helper
def bits_from(bits: Array, first: int) -> int:
    """Return 9 bits or more, beginning with that of cell `first`."""
    pair = whole(bits[u(first >> 3)]) | whole(bits[u((first >> 3) + 1)]) << 8
    return pair >> (first & 7)
