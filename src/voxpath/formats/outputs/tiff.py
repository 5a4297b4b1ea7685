"""A field as an ImageJ stack."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath.formats.faults import Fault
from voxpath.formats.frame import Frame

_LARGEST_TERM = 2**32 - 1  # of a TIFF rational
# Releases of tifffile differ in whether they escape text, so a unit is written in plain ASCII.
_IN_ASCII = str.maketrans({"\u00c5": "angstrom", "\u00b5": "u", "\u03bc": "u"})


def write(path: Path, distances: NDArray[np.float32], frame: Frame) -> None:
    order, frame = frame.for_format("zyx")
    samples = distances.transpose(order)[..., np.newaxis]  # or a width of 1 would be this axis
    # Page by page, so that a transposed field is never copied whole. Past 4 GB, tifffile
    # describes the first page only, as ImageJ itself does.
    pages = map(np.ascontiguousarray, samples)
    layout: dict[str, Any] = {"shape": samples.shape, "dtype": samples.dtype, "ome": False}
    tifffile.imwrite(path, pages, **layout, **_imagej_options(frame))


def _imagej_options(frame: Frame) -> dict[str, Any]:
    """Return the arguments with which tifffile records this frame for ImageJ."""
    depth, height, width = frame.sides
    unit = (frame.unit or "pixel").translate(_IN_ASCII)
    metadata = {"axes": "ZYXS", "spacing": depth, "unit": re.sub(r"[^ -\[\]-~]", "?", unit)}
    origin = frame.affine[:3, 3]
    # ImageJ has no flips or turns, and counts the origin in pixels.
    if origin.any() and np.allclose(frame.affine[:3, :3], frame.plain_affine[:3, :3]):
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
