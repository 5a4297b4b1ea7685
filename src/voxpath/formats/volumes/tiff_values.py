"""What a TIFF's numbers stand for: ImageJ's calibration, and the shades that they show as."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath._messages import option
from voxpath.formats.volume import Box, LazyValues

# Codes for `cf`, from ImageJ's class Calibration.
_STRAIGHT_LINE, _NO_FUNCTION = 0, 20


@dataclass(frozen=True)
class Calibration:
    """A function from stored integers to values, such as Hounsfield units."""

    function: int = _NO_FUNCTION
    offset: float = 0
    slope: float = 1
    clips_at_zero: bool = False

    @classmethod
    def of(cls, tiff: tifffile.TiffFile) -> "Calibration":
        imagej, dtype = tiff.imagej_metadata or {}, np.dtype(tiff.pages.first.dtype)
        if "cf" not in imagej or dtype.kind not in "iu" or dtype.itemsize > 2:
            return cls()  # ImageJ calibrates only 8 and 16 bits
        if imagej["cf"] != _STRAIGHT_LINE:
            return cls(int(imagej["cf"]))
        offset, slope = float(imagej.get("c0", 0)), float(imagej.get("c1", 1))
        offset += slope * 32768 * (dtype == np.int16)  # ImageJ first makes signed values unsigned
        return cls(_STRAIGHT_LINE, offset, slope, bool(imagej.get("zeroclip")))

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.function in (_STRAIGHT_LINE, _NO_FUNCTION):
            return ()
        return (
            f"ImageJ's calibration (cf={self.function}) is not a straight line, and is not "
            "applied; the values are the stored ones, and not those that ImageJ shows",
        )

    def applied_to(self, stored: LazyValues) -> LazyValues:
        if self.function != _STRAIGHT_LINE:
            return stored
        dtype = self._convert(np.zeros(1, stored.dtype)).dtype
        return replace(stored, dtype=dtype, read_box=partial(self._read, stored.read_box))

    def _read(self, read_stored: Callable[[Box], NDArray[Any]], box: Box) -> NDArray[Any]:
        return self._convert(read_stored(box))

    def _convert(self, stored: NDArray[Any]) -> NDArray[Any]:
        values: NDArray[Any]
        if self.slope == 1 and self.offset.is_integer() and abs(self.offset) < 2**30:
            values = stored + np.int32(self.offset)
        else:  # rounded to a millionth of a step, so that 3 times 0.1 is 0.3
            decimals = 6 - math.floor(math.log10(abs(self.slope) or 1))
            values = np.round(stored * self.slope + self.offset, decimals)
        return np.where(values < 0, 0, values) if self.clips_at_zero else values


def palette_warnings(page: tifffile.TiffPage) -> list[str]:
    """Warn of a picture that shows other shades than its values, as a PNG never does."""
    if page.photometric != tifffile.PHOTOMETRIC.PALETTE or page.colormap is None:
        return []
    shades = page.colormap >> 8  # a TIFF's palette has 16 bits
    if page.dtype == bool or (shades == np.arange(shades.shape[1])).all():
        return []
    return ["the values are places in the image's palette, and not the shades that it shows"]


def reversal_warnings(page: tifffile.TiffPage) -> tuple[str, ...]:
    """Warn of an image that shows as the negative of its values. `open_needed` covers 1 bit."""
    # Where the tag is missing, `page.photometric` would say the same.
    stated = page.tags.valueof("PhotometricInterpretation")
    if stated != tifffile.PHOTOMETRIC.MINISWHITE or page.dtype == bool:
        return ()
    return ("0 is white here (WhiteIsZero); the values are the stored ones, so high ones are dark",)


def open_needed(page: tifffile.TiffPage) -> str | None:
    """Return the warning for a 1-bit image, in which either value may stand for the pores."""
    if page.dtype != bool:
        return None
    shades = {tifffile.PHOTOMETRIC.MINISWHITE: "black", tifffile.PHOTOMETRIC.MINISBLACK: "white"}
    shade = shades.get(tifffile.PHOTOMETRIC(page.photometric), "the second colour")
    return (
        f"the image has 1 bit, and 1 is taken as open, which is {shade} here; "
        f"say which is open with {option('open', '1')} or {option('open', '0')}"
    )
