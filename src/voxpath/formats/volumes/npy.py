"""NumPy's .npy file, read lazily and never unpickled."""

from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from voxpath.formats.picking import View, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.raw import raw_values
from voxpath.frame import Frame


def read(path: Path) -> Volume:
    with path.open("rb") as file:
        view, dtype, fortran_order = read_header(file)
        offset = file.tell()
    values = raw_values(path, offset, view, dtype, fortran_order)
    return Volume(values, Frame.unnamed(len(view.shape)))


def read_header(file: IO[bytes]) -> tuple[View, np.dtype[Any], bool]:
    """Return the volume's axes, the type and whether the array is in Fortran order."""
    if npy_format.read_magic(file) == (1, 0):
        shape, fortran_order, dtype = npy_format.read_array_header_1_0(file)
    else:  # version 3 differs from 2 only in the names of fields, which no grid has
        shape, fortran_order, dtype = npy_format.read_array_header_2_0(file)
    return view_of(shape, dtype), dtype, fortran_order
