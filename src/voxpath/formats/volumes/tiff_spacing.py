"""The size of a voxel, as ImageJ and OME record it in a TIFF."""

import re
from xml.etree import ElementTree

import tifffile

from voxpath.formats.volume import Spacing, usable_spacing

Calibration = tuple[Spacing | None, str | None]

_NANOMETRES = {"m": 1e9, "cm": 1e7, "mm": 1e6, "um": 1e3, "nm": 1, "Å": 0.1, "inch": 2.54e7}
_SPELLINGS = {"micron": "um", "microns": "um", "\u00b5m": "um", "\u03bcm": "um", "meter": "m"}
_NO_UNIT = ("", "pixel", "pixels")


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
