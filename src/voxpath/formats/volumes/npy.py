"""NumPy's .npy file, read lazily and never unpickled."""

from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from voxpath.formats.volume import Shape, Volume, checked_shape
from voxpath.formats.volumes.raw import raw_values


def read(path: Path) -> Volume:
    with path.open("rb") as file:
        shape, dtype, fortran_order = read_header(file)
        offset = file.tell()
    return Volume(raw_values(path, offset, shape, dtype, fortran_order), source=str(path))


def read_header(file: IO[bytes]) -> tuple[Shape, np.dtype[Any], bool]:
    """Return the shape, the type and whether the array is in Fortran order."""
    if npy_format.read_magic(file) == (1, 0):
        shape, fortran_order, dtype = npy_format.read_array_header_1_0(file)
    else:  # version 3 differs from 2 only in the names of fields, which no grid has
        shape, fortran_order, dtype = npy_format.read_array_header_2_0(file)
    return checked_shape(shape, dtype), dtype, fortran_order
