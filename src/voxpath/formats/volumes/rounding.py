"""Recovering a length, such as 0.5, from the rounded coordinates that a header gives for it."""

from collections.abc import Iterable
from decimal import Decimal

_MOST_DIGITS = 13  # beyond these, a float64 holds the noise of our own arithmetic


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
