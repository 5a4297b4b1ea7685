"""Checks on the numbers that callers pass: costs, limits and axes. Each error names the culprit."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import boxes, selection
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.moves import Moves

BEYOND_FLOAT32 = (
    "the distances do not fit a float32 field, from 1e-38 to 3e38; "
    "rescale the spacing or costs, and make walls rock"
)


def cost_type_for(given: np.dtype[Any]) -> np.dtype[Any]:
    """Return the type in which a grid keeps costs: float32 if that holds them exactly."""
    return np.dtype(np.float32 if np.can_cast(given, np.float32) else np.float64)


def open_cells_and_cost_range(
    cost: NDArray[Any], is_open: NDArray[np.bool_], box: Box
) -> tuple[NDArray[np.bool_], float, float]:
    """Return the cells of a box that stay open, since a cost of inf is rock.

    With them come their least and greatest cost, or inf and 0 if there are none.
    """
    if cost.dtype.kind not in "iuf":
        raise ValueError(f"cost must hold real numbers, not {cost.dtype}")
    if not cost.min() > 0 or not cost.max() < math.inf:
        if (faulty := is_open & ~(cost > 0)).any():
            cell = np.argwhere(faulty)[0]
            raise ValueError(
                f"the cost of open cell {selection.name(cell + boxes.corner(box))} is "
                f"{cost[tuple(cell)]}; it must be above 0, or inf for rock"
            )
        is_open = is_open & (cost < math.inf)
        cost = np.where(is_open, cost, 1)
    # Dividing or multiplying by False hides the rock, far quicker than a mask does.
    with np.errstate(divide="ignore"):
        return is_open, float((cost / is_open).min()), float((cost * is_open).max())


def check_step_range(moves: Moves, least_cost: float = 1, greatest_cost: float = 1) -> None:
    """Refuse steps so unequal that sums or ratios of them would leave float64."""
    shortest, longest = min(moves.spacing) * least_cost, max(moves.lengths) * greatest_cost
    ends = (least_cost, greatest_cost, *moves.spacing, shortest, longest)
    if not all(1e-100 <= end <= 1e100 for end in ends):
        raise ValueError("spacing, cost and their products must lie between 1e-100 and 1e100")


def as_float32(distances: NDArray[Any]) -> NDArray[np.float32]:
    """Narrow a field's distances. One that overflowed would pass for trapped."""
    try:
        with np.errstate(over="raise", under="raise"):
            return distances.astype(np.float32)
    except FloatingPointError:
        raise ValueError(BEYOND_FLOAT32) from None


def checked_limit(limit: Any) -> float:
    """Return the limit, widened so that rounding never drops a cell that lies exactly on it."""
    if limit is None:
        return math.inf
    try:
        if isinstance(limit, Real) and float(limit) >= 0:
            return float(limit) * (1 + 1e-11)
    except OverflowError:
        raise ValueError("limit is too large for a float; leave it out") from None
    raise ValueError(f"limit must be a number, 0 or more, not {limit!r}")


def checked_axis(axis: Any, shape: Shape) -> int:
    if not isinstance(axis, int | np.integer) or axis not in (0, 1, 2):
        raise ValueError(f"axis must be 0, 1 or 2, not {axis!r}")
    if shape[axis] < 2:
        raise ValueError(f"tortuosity needs 2 cells or more along axis {axis}, and there is 1")
    return int(axis)
