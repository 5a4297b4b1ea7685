"""Boxes out of an array that lies uncompressed in a file, as in .npy and many TIFFs.

Plain reads, not a memory map: mapped pages would count against a worker's memory limit.
"""

import itertools
import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import shape_text
from voxpath.formats.faults import Fault
from voxpath.formats.picking import View
from voxpath.formats.volume import Box, LazyValues, read_flat, read_transposed
from voxpath.grid import boxes

# Past this many unwanted bytes between two rows, seeking is quicker than reading on.
_WIDEST_GAP = 4096


def raw_values(
    path: Path, offset: int, view: View, dtype: np.dtype[Any], fortran_order: bool = False
) -> LazyValues:
    """Return a view of the array that begins `offset` bytes into the file."""
    stored = view.stored_shape
    if offset + math.prod(stored) * dtype.itemsize > path.stat().st_size:
        raise Fault(
            f"cut short: the file is too small for the {shape_text(stored)} cells it claims"
        )
    strides = [
        dtype.itemsize * math.prod(stored[:axis] if fortran_order else stored[axis + 1 :])
        for axis in range(len(stored))
    ]
    offset += sum(stride * (at or 0) for stride, at in zip(strides, view.held, strict=True))
    order = slice(None, None, -1 if fortran_order else 1)  # so that the slowest axis is first
    strides, shape = view.kept(strides)[order], view.shape
    is_flat = len(shape) == 2
    array = _RawArray(path.absolute(), offset, [0, *strides] if is_flat else strides, dtype)
    read_box = partial(read_flat, array.read) if is_flat else array.read
    return LazyValues(
        str(path),
        shape,
        dtype.newbyteorder("="),
        chunks=(1, *shape[order][1:])[order],
        read_box=partial(read_transposed, read_box) if fortran_order else read_box,
    )


@dataclass(frozen=True)
class _RawArray:
    path: Path
    offset: int
    strides: list[int]  # in bytes, largest first
    dtype: np.dtype[Any]

    def read(self, box: Box) -> NDArray[Any]:
        planes, rows, columns = boxes.extent(box)
        plane_stride, row_stride, cell_stride = self.strides
        row_bytes = (columns - 1) * cell_stride + self.dtype.itemsize
        rows_at_once = rows if row_stride - row_bytes <= _WIDEST_GAP else 1
        content = np.empty((rows_at_once - 1) * row_stride + row_bytes, np.uint8)
        band = np.ndarray((rows_at_once, columns), self.dtype, content, 0, self.strides[1:])
        block = np.empty((planes, rows, columns), self.dtype.newbyteorder("="))
        first = self.offset + int(np.dot(boxes.corner(box), self.strides))
        with self.path.open("rb") as file:
            for plane, row in itertools.product(range(planes), range(0, rows, rows_at_once)):
                file.seek(first + plane * plane_stride + row * row_stride)
                if file.readinto(content.data) != len(content):
                    raise Fault("cut short while it was being read")
                block[plane, row : row + rows_at_once] = band
        return block
