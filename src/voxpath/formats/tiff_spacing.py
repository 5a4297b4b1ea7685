"""The size of a voxel, as ImageJ and OME record it in a TIFF."""

import re
from fractions import Fraction
from typing import Any
from xml.etree import ElementTree

import tifffile

from voxpath.formats.faults import Fault
from voxpath.formats.volume import Spacing, usable_spacing

Calibration = tuple[Spacing | None, str | None]

_NANOMETRES = {"m": 1e9, "cm": 1e7, "mm": 1e6, "um": 1e3, "nm": 1, "Å": 0.1, "inch": 2.54e7}
_SPELLINGS = {"micron": "um", "microns": "um", "\u00b5m": "um", "\u03bcm": "um", "meter": "m"}
_NO_UNIT = ("", "pixel", "pixels")
_LARGEST_TERM = 2**32 - 1  # of a TIFF rational


def read_calibration(tiff: tifffile.TiffFile, is_slice: bool = False) -> Calibration:
    """Return the spacing (page, row, column) and its unit, if all three sides are known."""
    if description := tiff.ome_metadata:
        pixels = ElementTree.fromstring(description).find(".//{*}Pixels")
        sizes = {} if pixels is None else pixels.attrib
        return _in_one_unit(
            [float(sizes.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"],
            [sizes.get(f"PhysicalSize{axis}Unit", "um") for axis in "ZYX"],
        )
    imagej = tiff.imagej_metadata or {}
    unit = str(imagej.get("unit", ""))
    # ImageJ leaves out a depth of 1. But it saves no depth with a single slice, and takes
    # inches and centimetres from a resolution for printing, which says nothing of depth.
    if "spacing" not in imagej and (is_slice or unit in (*_NO_UNIT, "inch", "cm")):
        return None, None
    lengths = [abs(float(imagej.get("spacing", 1)))]
    for tag in ("YResolution", "XResolution"):
        pixels_across, span = tiff.pages.first.tags.valueof(tag, (1, 1))
        lengths.append(span / pixels_across if pixels_across else 0)
    return _in_one_unit(lengths, [str(imagej.get(key, unit)) for key in ("zunit", "yunit", "unit")])


def _in_one_unit(lengths: list[float], spellings: list[str]) -> Calibration:
    units = [re.sub(r"\\u(\w{4})", lambda code: chr(int(code[1], 16)), unit) for unit in spellings]
    units = [_SPELLINGS.get(unit, unit) for unit in units]
    if len(set(units)) > 1:
        if not set(units) <= _NANOMETRES.keys():
            return None, None
        lengths = [
            length * _NANOMETRES[unit] / _NANOMETRES[units[-1]]
            for length, unit in zip(lengths, units, strict=True)
        ]
    spacing = usable_spacing(lengths)
    return spacing, units[-1] if spacing and units[-1] not in _NO_UNIT else None


def imagej_options(spacing: Spacing, unit: str | None) -> dict[str, Any]:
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
