"""Which cells a ball can stand in: those whose clearance is at least its radius."""

import itertools
import math
from collections import defaultdict
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import brief
from voxpath.grid.clearance import clearance_of, distances_to_centres
from voxpath.grid.faces import NO_FACES, Faces, all_faces, cells_by, walls_of
from voxpath.grid.metric import Metric, Spacing

# Clearances are float32. One that equals the radius but for that rounding counts as equal.
_ROUNDING = 2**-22
# Too small to close any cell. A grid with this radius has a ball's rules of movement, and no more.
ALREADY_ERODED = 1e-300
# Eroding takes a pass for each row of the ball. Past this many, a distance transform is quicker.
_MOST_ROWS = 400
# So it is in a small array, since starting a pass takes as long as transforming this many cells.
_CELLS_PER_PASS = 300
# Eroding also pads the array. It may grow by half, and by this many cells more.
_SMALL_PADDING = 1 << 20


def checked_radius(radius: Any) -> float:
    if not isinstance(radius, Real) or not 0 <= radius < 1e300:  # type: ignore[operator]
        raise ValueError(f"radius must be a finite number, 0 or more, not {brief(radius)}")
    return float(radius)


def unusable_for(radius: float) -> str:
    """Say what is wrong with an open cell. With no radius, it is a walker's or a box's fault."""
    return f"is too near rock for a radius of {radius:g}" if radius else "is no place for the agent"


def margins(metric: Metric, radius: float) -> tuple[int, ...]:
    """Return how many cells from rock, along each axis, are too near it."""
    least = radius * (1 - _ROUNDING)
    return tuple(_cells_within(least, side) for side in metric.heights.tolist())


def _cells_within(length: float, side: float) -> int:
    """Return how many cells in a row have their centres less than this far from its end."""
    return math.ceil(min(length / side, 2**62) - 0.5)


def usable(
    is_open: NDArray[np.bool_], metric: Metric, radius: float, open_faces: Faces = NO_FACES
) -> NDArray[np.bool_]:
    """Return the cells whose clearance is at least the radius. That may be `is_open` itself."""
    reaches = margins(metric, radius)
    if not any(reaches) or not is_open.any():
        return is_open
    kept = is_open.copy() if is_open.all() else _clear_of_rock(is_open, metric, radius)
    for axis, end in walls_of(is_open.shape, open_faces):
        kept[cells_by((axis, end), is_open.shape, reaches[axis])] = False
    return kept


def usable_by_centres(
    is_open: NDArray[np.bool_], metric: Metric, radius: float
) -> NDArray[np.bool_]:
    """Return the cells that are farther than the radius from the centres of all rock cells.

    This was the rule of stores of formats 1 and 2. The grid's edge is no wall in it.
    """
    return distances_to_centres(is_open, _in_radii(metric, radius)) > 1 + _ROUNDING


def _in_radii(metric: Metric, radius: float) -> Metric:
    # Sides beyond these act as these do, and could take a distance transform out of its range.
    return Metric(
        tuple(min(max(side / radius, 1e-9), 1e4) for side in metric.spacing), metric.shear
    )


def _clear_of_rock(is_open: NDArray[np.bool_], metric: Metric, radius: float) -> NDArray[np.bool_]:
    pairs = zip(margins(metric, radius), is_open.shape, strict=True)
    spans = [min(margin, side - 1) for margin, side in pairs]
    rows = math.prod(2 * span + 1 for span in spans[1:])
    padded = math.prod(
        side + 2 * span for side, span in zip(is_open.shape[1:], spans[1:], strict=True)
    )
    is_large = rows > _MOST_ROWS or padded * len(is_open) > 1.5 * is_open.size + _SMALL_PADDING
    if is_large or metric.shear or is_open.size <= rows * _CELLS_PER_PASS:
        in_radii = clearance_of(is_open, _in_radii(metric, radius), all_faces(is_open.ndim))
        return in_radii >= 1 - _ROUNDING
    return _eroded(is_open, metric.spacing, radius * (1 - _ROUNDING), spans)


def _eroded(
    is_open: NDArray[np.bool_], spacing: Spacing, radius: float, spans: list[int]
) -> NDArray[np.bool_]:
    """Erode by a ball, taken as rows of cells along the first axis, the shortest rows first."""
    rows = defaultdict(list)
    for offset in itertools.product(*(range(-span, span + 1) for span in spans[1:])):
        across = math.hypot(
            *(max(abs(at) - 0.5, 0) * side for at, side in zip(offset, spacing[1:], strict=True))
        )
        if across < radius:
            along = math.sqrt(radius - across) * math.sqrt(radius + across)
            rows[min(_cells_within(along, spacing[0]), spans[0])].append(offset)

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
