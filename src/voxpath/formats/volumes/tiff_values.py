"""What a TIFF's numbers stand for: ImageJ's calibration, and the shades that they show as."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from voxpath._messages import option
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Box, LazyValues
from voxpath.formats.volumes.packing import on_line

# Codes for `cf`, from ImageJ's class Calibration.
_STRAIGHT_LINE, _NO_FUNCTION, _OPTICAL_DENSITY = 0, 20, 21
# The curves that ImageJ reads from a file, with the special cases that its CurveFitter gives them.
_CURVES: dict[int, Callable[..., Any]] = {
    1: lambda x, a, b, c: a + b * x + c * x**2,
    2: lambda x, a, b, c, d: a + b * x + c * x**2 + d * x**3,
    3: lambda x, a, b, c, d, e: a + b * x + c * x**2 + d * x**3 + e * x**4,
    4: lambda x, a, b: a * np.exp(b * x),
    5: lambda x, a, b: a * x**b,
    6: lambda x, a, b: np.where(x == 0, -1000 * a, a * np.log(b * x)),
    7: lambda x, a, b, c, d: d + (a - d) / (1 + (x / c) ** b),  # Rodbard
    8: lambda x, a, b, c, d: np.where(x > a, b * (x - a) ** c * np.exp((a - x) / d), 0),
    9: lambda x, a, b, c: np.where(x > c, a + b * np.log(x - c), np.nan),
    10: lambda x, a, b, c, d: np.where((a <= x) & (x < d), c * ((x - a) / (d - x)) ** (1 / b), 0),
    11: lambda x, a, b, c: a * np.exp(-b * x) + c,
    12: lambda x, a, b, c, d: a + (b - a) * np.exp(-((x - c) ** 2) / (2 * d * d)),
    13: lambda x, a, b, c: a * (1 - np.exp(-b * x)) + c,
}


@dataclass(frozen=True)
class Calibration:
    """A function from stored integers to values, such as Hounsfield units."""

    function: int = _NO_FUNCTION
    coefficients: tuple[float, ...] = ()
    clips_at_zero: bool = False
    is_inverted: bool = False  # 0 shows as white, which only optical density heeds

    @classmethod
    def of(cls, tiff: tifffile.TiffFile) -> "Calibration":
        imagej, page = tiff.imagej_metadata or {}, tiff.pages.first
        function, dtype = imagej.get("cf", _NO_FUNCTION), np.dtype(page.dtype)
        if function == _NO_FUNCTION or dtype.kind not in "iu" or dtype.itemsize > 2:
            return cls()  # ImageJ calibrates only 8 and 16 bits
        if function == _OPTICAL_DENSITY:  # and this only for 8
            return cls(function, is_inverted=_is_inverted(page)) if dtype == np.uint8 else cls()
        keys = itertools.takewhile(imagej.__contains__, (f"c{at}" for at in range(5)))
        coefficients = tuple(float(imagej[key]) for key in keys)
        needed = _CURVES[function].__code__.co_argcount - 1 if function in _CURVES else 2
        if function not in (_STRAIGHT_LINE, *_CURVES) or len(coefficients) < needed:
            raise Fault(
                f"its calibration (cf={function}) is unknown or incomplete; in ImageJ, set it "
                "again or convert the image to 32 bits"
            )
        return cls(function, coefficients[:needed], bool(imagej.get("zeroclip")))

    def applied_to(self, stored: LazyValues) -> LazyValues:
        if self.function == _NO_FUNCTION:
            return stored
        dtype = self._table(stored.dtype).dtype
        return replace(stored, dtype=dtype, read_box=partial(self._read, stored.read_box))

    def _read(self, read_stored: Callable[[Box], NDArray[Any]], box: Box) -> NDArray[Any]:
        stored = read_stored(box)
        return np.asarray(self._table(stored.dtype)[stored])

    def _table(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        """Return the value of each stored number. Negative ones index it from the end."""
        numbers = np.arange(256**dtype.itemsize, dtype=np.int32)
        if dtype.kind == "i":  # ImageJ first makes signed values of 16 bits unsigned
            numbers = numbers.astype(dtype) + np.int32(32768 * (dtype == np.int16))
        values: NDArray[Any]
        if self.function == _OPTICAL_DENSITY:
            values = np.log10(255 / np.maximum(255 - numbers if self.is_inverted else numbers, 0.5))
        elif self.function != _STRAIGHT_LINE:
            with np.errstate(all="ignore"):
                values = _CURVES[self.function](numbers.astype(float), *self.coefficients)
        else:
            offset, slope = self.coefficients
            is_whole = slope == 1 and offset.is_integer() and abs(offset) < 2**30
            values = numbers + np.int32(offset) if is_whole else on_line(numbers, slope, offset)
        return np.where(values < 0, 0, values) if self.clips_at_zero else values


def _is_inverted(page: tifffile.TiffPage) -> bool:
    if page.colormap is None:
        return page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
    return bool((np.diff(page.colormap.astype(int)) <= 0).all())


def open_needed(page: tifffile.TiffPage) -> str | None:
    """Return the refusal of a 1-bit image in which 1 is not white, so that either may be open."""
    if page.dtype != bool or page.photometric == tifffile.PHOTOMETRIC.MINISBLACK:
        return None
    shade = "black" if page.colormap is None else "the second colour of its palette"
    return (
        f"the image has 1 bit, and 1 is {shade} here; "
        f"say which is open with {option('open', '1')} or {option('open', '0')}"
    )
