"""The size and place of a TIFF's cells, as ImageJ and OME record them."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import tifffile

from voxpath._messages import written
from voxpath.formats.volumes.shades import picture_frame
from voxpath.frame import (
    Frame,
    ask_for_spacing,
    in_one_unit,
    placed_at,
    usable_spacing,
    usual_unit,
)

_TAG_UNITS = {2: "inch", 3: "cm"}  # by the tag ResolutionUnit
_PER_INCH = {"inch": 1, "cm": 2.54}
# Programs that know nothing of a pixel's size write one of these dots per inch.
_PRINT_RESOLUTIONS = (1, 3, 25, 72, 75, 90, 96, 100, 120, 144, 150, 200, 240, 300, 400, 600, 1200)


def read_frame(
    tiff: tifffile.TiffFile, is_slice: bool = False, is_flat: bool = False, image: int = 0
) -> Frame:
    """`is_slice` says that the file was saved with no depth, and `is_flat` that the grid is 2D."""
    letters = "yx" if is_flat else "zyx"
    if tiff.ome_metadata:
        return _ome_frame(ome_sizes(tiff, image), letters)
    return _imagej_frame(tiff, letters, is_slice)


def ome_sizes(tiff: tifffile.TiffFile, image: int = 0) -> dict[str, str]:
    """Return the attributes of an OME image's element Pixels, if there is one."""
    found = ElementTree.fromstring(tiff.ome_metadata or "<OME/>").findall(".//{*}Pixels")
    return found[image].attrib if image < len(found) else {}


def _ome_frame(sizes: dict[str, str], letters: str) -> Frame:
    return _sized(
        [float(sizes.get(f"PhysicalSize{axis}", 0)) for axis in letters.upper()],
        [sizes.get(f"PhysicalSize{axis}Unit", "um") for axis in letters.upper()],
    )


def _imagej_frame(tiff: tifffile.TiffFile, letters: str, is_slice: bool) -> Frame:
    """Read the resolution as ImageJ does, with its own keys if the file has them."""
    is_flat = "z" not in letters
    imagej, tags = tiff.imagej_metadata or {}, tiff.pages.first.tags
    fractions = (tags.valueof(tag, (1, 1)) for tag in ("YResolution", "XResolution"))
    pixel = [span / pixels_across if pixels_across else 0 for pixels_across, span in fractions]
    tag_unit = _TAG_UNITS.get(tags.valueof("ResolutionUnit"), "")
    own = (tiff.shaped_metadata or [{}])[0]
    if "unit" in own and isinstance(own.get("spacing"), int | float):
        imagej, tag_unit = own, ""  # ImageJ's keys, given to tifffile without imagej=True
    spelling = str(imagej.get("unit", tag_unit))
    if (tag_unit, spelling) == ("cm", "um"):  # the one pair of units that ImageJ converts
        pixel, tag_unit = [float(f"{side * 10_000:.12g}") for side in pixel], ""
    spellings = [_unescaped(imagej.get(key, spelling)) for key in ("zunit", "yunit", "unit")]
    spellings = spellings[-len(letters) :]
    unit = usual_unit(spellings[-1])

    # ImageJ leaves out a depth of 1. But it saves no depth with a single slice, and takes
    # inches and centimetres from a resolution for printing, which says nothing of depth.
    if "spacing" not in imagej and (is_slice or unit in ("", *_PER_INCH)):
        if unit in _PER_INCH and imagej.get("unit") != "cm" and _is_for_printing(pixel[1], unit):
            return picture_frame(len(letters))
        if not is_flat:
            frame = _sized([0, *pixel], spellings)
            return frame if "unit" in imagej else replace(frame, unit=None)
        if not unit and "unit" not in imagej:
            return picture_frame(len(letters))
    depth = [] if is_flat else [abs(float(imagej.get("spacing", 1)))]
    frame = _sized([*depth, *pixel], spellings)
    if frame.spacing and tag_unit and unit not in ("", tag_unit):
        cause = f"the resolution is per {tag_unit}, but the unit is {unit}"
        cause += f", which ImageJ would take for a spacing of {written(frame.spacing)}"
        return replace(frame, spacing=None, spacing_needed=ask_for_spacing(cause))
    origin = [float(imagej.get(f"{axis}origin", 0)) for axis in letters[::-1]]  # in pixels
    return placed_at(-np.multiply(origin, frame.sides[::-1]), frame) if any(origin) else frame


def _is_for_printing(side: float, unit: str) -> bool:
    return not side or round(_PER_INCH[unit] / side) in _PRINT_RESOLUTIONS


def _unescaped(text: object) -> str:
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), str(text))


def _sized(lengths: Sequence[float], spellings: Sequence[str]) -> Frame:
    """Return the frame with these sides, each in its own unit. 0 stands for unknown."""
    uncalibrated, names = picture_frame(len(lengths)), ("depth", "height", "width")[-len(lengths) :]
    if (converted := in_one_unit(spellings)) is None:
        cause = f"the units {', '.join(spellings)} do not fit together"
        return replace(uncalibrated, spacing_needed=ask_for_spacing(cause))
    factors, unit = converted
    sides = [length * factor for length, factor in zip(lengths, factors, strict=True)]
    if spacing := usable_spacing(sides):
        return replace(uncalibrated, spacing=spacing, unit=unit)
    known = {
        name: written([side])
        for name, side in zip(names, sides, strict=True)
        if 0 < side < math.inf
    }
    if not known or not unit:
        return uncalibrated
    parts = [known.get(name, name.upper()) for name in names]
    missing = " and ".join(part.lower() for part in parts if part.isalpha())
    sizes = " and ".join(f"a {name} of {side} {unit}" for name, side in known.items())
    refusal = ask_for_spacing(f"cells have {sizes}, but an unknown {missing}", parts)
    return replace(uncalibrated, unit=unit, spacing_needed=refusal)
