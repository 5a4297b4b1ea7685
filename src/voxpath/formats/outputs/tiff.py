"""A field as an ImageJ stack."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from voxpath.formats.faults import Fault
from voxpath.formats.volume import Spacing, Volume
from voxpath.grid import Field

_LARGEST_TERM = 2**32 - 1  # of a TIFF rational


def write(path: Path, field: Field, spacing: Spacing, like: Volume) -> None:
    samples = field.distances[..., np.newaxis]  # or a width of 1 would be taken for this axis
    # Past 4 GB, tifffile describes the first page only, as ImageJ itself does.
    tifffile.imwrite(path, samples, ome=False, **_imagej_options(spacing, like.unit))


def _imagej_options(spacing: Spacing, unit: str | None) -> dict[str, Any]:
    """Return the arguments with which tifffile records this spacing for ImageJ."""
    escaped = re.sub(r"[^ -~]", lambda letter: f"\\u{ord(letter[0]):04X}", unit or "pixel")
    return {
        "imagej": True,
        "resolution": (_resolution(spacing[2]), _resolution(spacing[1])),
        "metadata": {"axes": "ZYXS", "spacing": spacing[0], "unit": escaped},
    }


def _resolution(length: float) -> tuple[int, int]:
    """Return pixels per unit as the nearest fraction that a TIFF can hold."""
    if not 1 / _LARGEST_TERM <= length <= _LARGEST_TERM:
        raise Fault(f"a TIFF cannot record a spacing of {length:g}; give it in another unit")
    small = Fraction(min(length, 1 / length)).limit_denominator(_LARGEST_TERM)
    resolution = small if length > 1 else 1 / small
    return resolution.numerator, resolution.denominator
