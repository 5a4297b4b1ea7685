"""A field as NumPy's .npy file, which records no frame."""

from pathlib import Path

from numpy.lib import format as npy_format

from voxpath.formats.outputs.raster import Raster


def write(path: Path, raster: Raster) -> None:
    header = {
        "descr": raster.values.dtype.str,
        "fortran_order": False,
        "shape": raster.values.shape,
    }
    with path.open("wb") as file:  # np.save may not notice that the disk is full
        npy_format.write_array_header_1_0(file, header)
        file.writelines(raster.blocks())
