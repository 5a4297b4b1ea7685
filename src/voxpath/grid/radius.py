"""Which cells a ball can stand in: those whose clearance is more than its radius."""

import itertools
import math
from collections import defaultdict
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import brief
from voxpath.grid.clearance import clearance_of
from voxpath.grid.moves import Spacing

# Clearances are float32. One that equals the radius but for that rounding counts as equal.
_WIDENING = 1 + 2**-22
# Eroding takes a pass for each row of the ball. Past this many, a distance transform is quicker.
_MOST_ROWS = 400
# Eroding also pads the array. It may grow by half, and by this many cells more.
_SMALL_PADDING = 1 << 20


def checked_radius(radius: Any) -> float:
    if not isinstance(radius, Real) or not 0 <= radius < 1e300:  # type: ignore[operator]
        raise ValueError(f"radius must be a finite number, 0 or more, not {brief(radius)}")
    return float(radius)


def too_near(radius: float) -> str:
    return f"is too near rock for a radius of {radius:g}"


def margins(spacing: Spacing, radius: float) -> tuple[int, ...]:
    """Return how many cells from rock, along each axis, are too near it."""
    return tuple(int(min(radius * _WIDENING / side, 2**62)) for side in spacing)


def usable(is_open: NDArray[np.bool_], spacing: Spacing, radius: float) -> NDArray[np.bool_]:
    """Return the cells that are farther than the radius from all rock in the array."""
    if is_open.all() or not is_open.any():
        return is_open
    pairs = zip(margins(spacing, radius), is_open.shape, strict=True)
    spans = [min(margin, side - 1) for margin, side in pairs]
    rows = math.prod(2 * span + 1 for span in spans[1:])
    padded = math.prod(
        side + 2 * span for side, span in zip(is_open.shape[1:], spans[1:], strict=True)
    )
    if rows > _MOST_ROWS or padded * len(is_open) > 1.5 * is_open.size + _SMALL_PADDING:
        unit = min(spacing)
        sides = tuple(side / unit for side in spacing)
        return clearance_of(is_open, sides) > np.float64(radius * _WIDENING / unit)
    return _eroded(is_open, spacing, radius * _WIDENING, spans)


def _eroded(
    is_open: NDArray[np.bool_], spacing: Spacing, radius: float, spans: list[int]
) -> NDArray[np.bool_]:
    """Erode by a ball, taken as rows of cells along the first axis, the shortest rows first."""
    rows = defaultdict(list)
    for offset in itertools.product(*(range(-span, span + 1) for span in spans[1:])):
        across = math.hypot(
            *(cells * side for cells, side in zip(offset, spacing[1:], strict=True))
        )
        if across <= radius:
            along = math.sqrt(radius - across) * math.sqrt(radius + across)
            rows[int(min(along / spacing[0], spans[0]))].append(offset)

    # With a border of open cells, each shift is one slice of the flat array, which is quickest.
    borders = list(zip([0, *spans[1:]], is_open.shape, strict=True))
    inside = tuple(slice(border, border + side) for border, side in borders)
    padded = np.ones([side + 2 * border for border, side in borders], bool)
    padded[inside] = is_open
    kept = padded.copy()
    clear_rows, half_length = padded.ravel(), 0
    for wanted in sorted(rows):
        while half_length < wanted:
            step = min(wanted - half_length, half_length + 1)
            before = clear_rows.copy()
            _keep_where_shifted(clear_rows, before, step * padded.strides[0])
            _keep_where_shifted(clear_rows, before, -step * padded.strides[0])
            half_length += step
        for offset in rows[wanted]:
            shift = sum(
                cells * stride for cells, stride in zip(offset, padded.strides[1:], strict=True)
            )
            _keep_where_shifted(kept.ravel(), clear_rows, shift)
    return kept[inside]


def _keep_where_shifted(kept: NDArray[np.bool_], other: NDArray[np.bool_], shift: int) -> None:
    if shift >= 0:
        kept[: len(kept) - shift] &= other[shift:]
    else:
        kept[-shift:] &= other[:shift]
