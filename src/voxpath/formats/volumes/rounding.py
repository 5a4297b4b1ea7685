"""Recovering round numbers, such as a length of 0.5 or the label 1, that a file has blurred."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_DIGITS = 13  # beyond these, a float64 holds the noise of our own arithmetic
_FLOAT32_ERROR = 1.2e-7
_MOST_DECIMALS = 4


def last_place(numbers: Iterable[float]) -> float:
    """Return what the last digit is worth in the largest of some numbers that were written alike.

    That suits both a fixed number of decimals and a fixed number of digits.

    >>> last_place([30.48, 30.5]), last_place([9.8765, 10.377])
    (0.01, 0.001)
    """
    written = [Decimal(f"{number:.{_MOST_DIGITS}g}") for number in numbers]
    digits = max(len(number.as_tuple().digits) for number in written)
    return 10.0 ** (max(map(abs, written)).adjusted() + 1 - digits)


def roundest(length: float, error: float, stated: Iterable[float] = ()) -> float:
    """Return a stated length that is less than `error` away, or else the one with fewest digits.

    >>> roundest(0.5000003, 1e-6), roundest(0.624, 0.002, stated=[1, 0.625])
    (0.5, 0.625)
    """
    rounded = (float(f"{length:.{digits}g}") for digits in range(1, _MOST_DIGITS))
    # The margin keeps out a length that is exactly `error` away, such as 0.6 for 0.61.
    near = (one for one in (*stated, *rounded) if abs(one - length) < 0.999 * error)
    return next(near, length)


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
