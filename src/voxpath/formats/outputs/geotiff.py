"""A field or labels as a GeoTIFF, which lies on the map that they came from."""

import warnings
from pathlib import Path

import numpy as np
from rasterio import Affine
from rasterio.crs import CRS
from rasterio.errors import NotGeoreferencedWarning
from rasterio.io import DatasetReader, MemoryFile
from rasterio.windows import Window

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.outputs.raster import Raster
from voxpath.formats.volumes.geotiff import crs_difference, quiet_gdal
from voxpath.frame import Frame
from voxpath.grid import boxes

_TILE_SIDE = 256
_LAYOUT = {
    "tiled": True,
    "blockxsize": _TILE_SIDE,
    "blockysize": _TILE_SIDE,
    "compress": "deflate",
    "zlevel": 1,
    "bigtiff": "if_safer",
}


def write(path: Path, raster: Raster) -> None:
    """GDAL may say nothing when the disk fills, so it makes the file in memory and we write it."""
    raster = raster.for_format("yx")
    values, frame = raster.values, raster.frame
    check_size(values.shape, values.dtype.itemsize)
    # With no side file, what GDAL reads back is what the TIFF itself holds.
    with quiet_gdal(GDAL_PAM_ENABLED="NO"), MemoryFile() as memory, warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)  # the input had no place either
        with memory.open(
            driver="GTiff",
            height=values.shape[0],
            width=values.shape[1],
            count=1,
            dtype=values.dtype,
            nodata=_no_data(raster),
            crs=CRS.from_wkt(frame.crs) if frame.crs else None,
            transform=_transform_of(frame) if frame.spacing else None,
            **_LAYOUT,
        ) as dataset:
            for box in boxes.tiles(values.shape, (_TILE_SIDE, 16 * _TILE_SIDE)):
                dataset.write(raster.filled(values[box]), 1, window=Window.from_slices(*box))
        with DatasetReader(memory.name, driver="GTiff") as saved:
            kept = saved.crs and saved.crs.to_wkt(version="WKT2_2019")
        if frame.crs and (not kept or crs_difference(kept, frame.crs)):
            raise Fault("a GeoTIFF cannot hold the map's coordinate system; write a .zarr")
        path.write_bytes(memory.getbuffer())


def _no_data(raster: Raster) -> float | None:
    """Return the value of the cells that were not reached, unless others have it too."""
    if raster.values.dtype.kind != "f":
        return 0  # which no label is
    fill = np.inf if raster.fill is None else float(np.float32(raster.fill))
    is_a_distance = 0 <= fill < np.inf and (raster.values == fill).any()
    return None if is_a_distance else fill


def _transform_of(frame: Frame) -> Affine:
    """GDAL goes from the column and row of a cell's corner, and we from the index of its centre."""
    terms = []
    for by_row, by_column, centre in frame.affine[:2].tolist():
        terms += [by_column, by_row, _corner(centre, (by_row + by_column) / 2)]
    return Affine(*terms)


def _corner(centre: float, half_cell: float) -> float:
    """Subtract, and drop the noise of rounding, so that the input's own number comes back.

    >>> 15.1 - 15, _corner(15.1, 15)
    (0.09999999999999964, 0.1)
    """
    corner = centre - half_cell
    rounded = (round(corner, decimals) for decimals in range(17))
    return next((short for short in rounded if short + half_cell == centre), corner)
