"""A field as an ImageJ stack."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath.formats.faults import Fault
from voxpath.formats.outputs.raster import Raster
from voxpath.formats.table import GEOTIFF_OUTPUT
from voxpath.frame import Frame

_IMAGEJ_TYPES = ("uint8", "uint16", "int16", "float32")
_LARGEST_TERM = 2**32 - 1  # of a TIFF rational
# Releases of tifffile differ in whether they escape text, so a unit is written in plain ASCII.
_IN_ASCII = str.maketrans({"\u00c5": "angstrom", "\u00b5": "u", "\u03bc": "u"})


def write(path: Path, raster: Raster) -> None:
    if raster.frame.crs is not None:
        GEOTIFF_OUTPUT.load().write(path, raster)
        return
    raster = raster.for_format("zyx")
    values, frame = raster.values, raster.frame
    if frame.is_flat:  # a stack of one page is a 2D image
        values, frame = values[np.newaxis], frame.with_depth(0)
    shape = (*values.shape, 1)  # or tifffile would take a width of 1 for the samples
    dtype, options = _type_for(values), _imagej_options(frame)
    if dtype.name not in _IMAGEJ_TYPES:  # then tifffile keeps the same keys, in its own way
        shape = values.shape[1:] if len(values) == 1 else values.shape
        metadata = {key: value for key, value in options["metadata"].items() if key != "axes"}
        options |= {"imagej": False, "metadata": metadata, "photometric": "minisblack"}
    # Page by page, so that a transposed field is never copied whole. Past 4 GB, tifffile
    # describes the first page only, as ImageJ itself does. It gets bytes, since NumPy's own
    # writing may not notice that the disk is full.
    pages = (np.asarray(raster.filled(page), dtype).tobytes() for page in values)
    tifffile.imwrite(path, pages, shape=shape, dtype=dtype, ome=False, **options)


def _type_for(values: NDArray[Any]) -> np.dtype[Any]:
    """ImageJ has no integers of more than 16 bits, so narrow those that need no more."""
    if values.dtype.kind in "iu" and values.dtype.name not in _IMAGEJ_TYPES:
        for narrow in map(np.iinfo, (np.uint16, np.int16)):
            if narrow.min <= int(values.min()) and int(values.max()) <= narrow.max:
                return narrow.dtype
    return values.dtype


def _imagej_options(frame: Frame) -> dict[str, Any]:
    """Return the arguments with which tifffile records this frame for ImageJ."""
    depth, height, width = frame.sides
    unit = (frame.unit or "pixel").translate(_IN_ASCII)
    metadata = {"axes": "ZYXS", "spacing": depth, "unit": re.sub(r"[^ -\[\]-~]", "?", unit)}
    origin = frame.affine[:3, 3]
    # ImageJ has no flips or turns, and counts the origin in pixels.
    if origin.any() and frame.is_unturned and not frame.place_needed:
        for axis, at, side in zip("xyz", origin, (width, height, depth), strict=True):
            metadata[f"{axis}origin"] = float(-at / side)
    resolution = (_resolution(width), _resolution(height))
    return {"imagej": True, "resolution": resolution, "metadata": metadata}


def _resolution(length: float) -> tuple[int, int]:
    """Return pixels per unit as the nearest fraction that a TIFF can hold."""
    if not 1 / _LARGEST_TERM <= length <= _LARGEST_TERM:
        raise Fault(f"a TIFF cannot record a spacing of {length:g}; give it in another unit")
    small = Fraction(min(length, 1 / length)).limit_denominator(_LARGEST_TERM)
    resolution = small if length > 1 else 1 / small
    return resolution.numerator, resolution.denominator
