"""A field as NRRD, the one format in which ITK and 3D Slicer take sheared axes as they are."""

from pathlib import Path
from typing import Any

import nrrd

from voxpath.formats.outputs.raster import Raster


def write(path: Path, raster: Raster) -> None:
    raster = raster.for_format("xyz")
    frame, count = raster.frame, raster.values.ndim
    frame.check_place()
    header: dict[str, Any] = {
        # ITK takes the x and y of a picture or an array for LPS.
        "space": "right-anterior-superior" if frame.is_anatomical else "left-posterior-superior",
        "space directions": frame.with_depth(2).affine[:3, :count].T,
        "space origin": frame.with_depth(2).affine[:3, 3],
        "encoding": "gzip",
    }
    if frame.unit and frame.unit.isascii() and frame.unit.isalpha():
        header["space units"] = [frame.unit] * 3
    with path.open("wb") as file:
        nrrd.write(file, raster.filled(raster.values), header, compression_level=1)
