"""Boxes out of an array that lies uncompressed in a file, as in .npy and many TIFFs.

Plain reads, not a memory map: mapped pages would count against a worker's memory limit.
"""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault, sides
from voxpath.formats.volume import Box, LazyValues, Shape


def raw_values(
    path: Path, offset: int, shape: Shape, dtype: np.dtype[Any], fortran_order: bool = False
) -> LazyValues:
    """Return the array that begins `offset` bytes into the file."""
    if offset + math.prod(shape) * dtype.itemsize > path.stat().st_size:
        raise Fault(f"cut short: the file is too small for the {sides(shape)} cells it claims")
    stored = _RawArray(path.absolute(), offset, shape[::-1] if fortran_order else shape, dtype)
    return LazyValues(
        str(path),
        shape,
        dtype.newbyteorder("="),
        chunks=(shape[0], shape[1], 1) if fortran_order else (1, shape[1], shape[2]),
        read_box=stored.read_transposed if fortran_order else stored.read,
    )


@dataclass(frozen=True)
class _RawArray:
    path: Path
    offset: int
    shape: Shape
    dtype: np.dtype[Any]

    def read(self, box: Box) -> NDArray[Any]:
        planes, rows, columns = box
        _, height, width = self.shape
        block = np.empty([part.stop - part.start for part in box], self.dtype.newbyteorder("="))
        band = np.empty((rows.stop - rows.start, width), self.dtype)
        with self.path.open("rb") as file:
            for plane in range(planes.start, planes.stop):
                file.seek(self.offset + (plane * height + rows.start) * width * band.itemsize)
                if file.readinto(band.view(np.uint8).data) != band.nbytes:
                    raise Fault("cut short while it was being read")
                block[plane - planes.start] = band[:, columns]
        return block

    def read_transposed(self, box: Box) -> NDArray[Any]:
        return self.read(box[::-1]).T
