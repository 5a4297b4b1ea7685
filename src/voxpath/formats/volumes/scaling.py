"""Integers that stand for other numbers, by a slope and an offset."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_FLOAT32_ERROR = 1.2e-7
_MOST_DECIMALS = 4


def scaled(stored: NDArray[Any], slope: float, offset: float) -> NDArray[np.float64]:
    """Return slope * stored + offset, as the round numbers that were saved if they were round.

    Writers spread any values over the whole range of the integer type, and so label 1 comes back
    as 1.000015. If every value is that near to a round number, each is taken for that number.
    """
    values = stored.astype(np.float64)
    values *= slope
    values += offset
    if stored.dtype.kind == "f":
        return values
    products = np.unique(stored) * np.float64(slope)
    distinct, error = products + offset, _FLOAT32_ERROR * (np.abs(products) + abs(offset))
    fills_range = stored.max() >= np.iinfo(stored.dtype).max - 1
    for decimals in range(_MOST_DECIMALS + 1):
        # Where steps are coarse, every value is within half a step of some round number.
        is_fine = (1 if fills_range else 4) * abs(slope) < 10**-decimals
        half_step = abs(slope) / 2 if is_fine else 0
        rounded = distinct.round(decimals)
        if (np.abs(distinct - rounded) <= half_step + error).all():
            is_lossless = len(np.unique(rounded)) == len(distinct)
            return np.round(values, decimals, out=values) if is_lossless else values
    return values
