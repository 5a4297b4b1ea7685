"""Stored numbers that stand for others, or for no data, by the attributes of netCDF's CF rules."""

import base64
import math
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault
from voxpath.formats.volume import Box, LazyValues


@dataclass(frozen=True)
class Packing:
    scale: float = 1
    offset: float = 0
    no_data: tuple[float, ...] = ()  # as stored
    is_unsigned: bool = False  # though stored as signed, for netCDF 3 has no other integers

    @classmethod
    def of(cls, attributes: Mapping[str, Any]) -> "Packing":
        return cls(
            _one_number(attributes, "scale_factor", 1),
            _one_number(attributes, "add_offset", 0),
            (*_numbers(attributes, "_FillValue"), *_numbers(attributes, "missing_value")),
            as_text(attributes.get("_Unsigned", "")).lower() == "true",
        )

    def applied_to(self, stored: LazyValues) -> LazyValues:
        if self == Packing():
            return stored
        dtype = self.unpacked(np.zeros(1, stored.dtype)).dtype
        read_box = partial(self._read, stored.read_box)
        return replace(stored, dtype=dtype, read_box=read_box, has_mask=bool(self.no_data))

    def _read(self, read_stored: Callable[[Box], NDArray[Any]], box: Box) -> NDArray[Any]:
        return self.unpacked(read_stored(box))

    def unpacked(self, stored: NDArray[Any]) -> NDArray[Any]:
        """Return the values, as a masked array if any cell has no data."""
        if stored.dtype == bool:  # as from a comparison, which keeps the numbers' attributes
            return stored
        values = stored
        if self.is_unsigned and stored.dtype.kind == "i":
            values = stored.astype(f"u{stored.dtype.itemsize}")
        if (self.scale, self.offset) != (1, 0):
            values = on_line(values, self.scale, self.offset)
        is_missing: Any = np.False_
        with np.errstate(over="ignore"):  # a number beyond the type's range
            for number in self.no_data:
                is_missing = is_missing | (
                    np.isnan(stored) if math.isnan(number) else stored == number
                )
        return np.ma.MaskedArray(values, is_missing) if is_missing.any() else values

    def without_noise(self, decoded: NDArray[Any]) -> NDArray[Any]:
        """Return what `unpacked` would give, for integers that another library has unpacked."""
        if (self.scale, self.offset) == (1, 0) or not self.scale:
            return decoded
        steps = (decoded.astype(float) - self.offset) / self.scale
        exact = on_line(steps.round(), self.scale, self.offset, is_whole=True)
        return np.where(np.isclose(steps, steps.round(), rtol=0, atol=0.01), exact, decoded)


def on_line(
    stored: NDArray[Any], slope: float, offset: float, is_whole: bool = False
) -> NDArray[np.float64]:
    """Scale the values. Whole ones are rounded to a millionth of a step, so 3 times 0.1 is 0.3."""
    values = stored.astype(np.float64) * slope + offset
    if stored.dtype.kind == "f" and not is_whole:
        return values
    return np.round(values, 6 - math.floor(math.log10(abs(slope) or 1)))


def as_text(given: Any) -> str:
    """HDF5 gives some text as bytes."""
    return given.decode(errors="replace") if isinstance(given, bytes) else str(given)


def _one_number(attributes: Mapping[str, Any], key: str, default: float) -> float:
    numbers = _numbers(attributes, key) or [default]
    if len(numbers) > 1 or not math.isfinite(numbers[0]):
        raise Fault(f"its attribute {key} must be one finite number")
    # A float32 0.1 stays 0.1, even where it has been saved as a float64.
    with np.errstate(over="ignore"):
        single = np.float32(numbers[0])
    return float(str(single)) if float(single) == numbers[0] and single % 1 else float(numbers[0])


def _numbers(attributes: Mapping[str, Any], key: str) -> list[float]:
    given = attributes.get(key)
    try:
        return [] if given is None else [_number(one) for one in np.ravel(given).tolist()]
    except (TypeError, ValueError, struct.error):
        raise Fault(f"its attribute {key} is not a number") from None


def _number(given: Any) -> float:
    if isinstance(given, int):  # so that 64 bits stay exact
        return given
    if isinstance(given, str) and given.endswith("="):  # as xarray writes a float in Zarr 3
        return float(struct.unpack("<d", base64.b64decode(given))[0])
    return float(given)
